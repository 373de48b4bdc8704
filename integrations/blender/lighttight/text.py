"""Words for the panels."""

import blf
import bpy

_MARGIN = 44  # that a panel, a box and a label leave of the region's width, in pixels at a scale of 1
_ICON_WIDTH = 22


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + ("" if count == 1 else "es" if noun.endswith("x") else "s")


def paragraph(context: bpy.types.Context, layout: bpy.types.UILayout, text: str, icon: str = "NONE") -> None:
    """Blender's labels do not wrap, so this draws one for each line."""
    scale = context.preferences.system.ui_scale
    blf.size(0, context.preferences.ui_styles[0].widget.points * scale)
    width = context.region.width - scale * (_MARGIN + _ICON_WIDTH * (1 if icon == "NONE" else 2))
    column = layout.column(align=True)
    column.scale_y = 0.8
    for index, line in enumerate(_wrap(text, width)):
        column.label(text=line, icon=icon if index == 0 or icon == "NONE" else "BLANK1", translate=False)


def _wrap(text: str, width: float) -> list[str]:
    lines = [""]
    for word in text.split():
        if lines[-1] and blf.dimensions(0, f"{lines[-1]} {word}")[0] > width:
            lines.append("")
        for letter in f" {word}" if lines[-1] else word:  # a path may be longer than a line
            if lines[-1] and blf.dimensions(0, lines[-1] + letter)[0] > width:
                lines.append("")
            lines[-1] += letter
    return lines
