"""The sidebar's buttons, findings and settings."""

from collections import Counter

import bpy

from .. import results, tasks
from ..errors import LighttightError
from ..preferences import find_program, level_path, preferences
from ..report import Finding
from ..text import counted, paragraph

_ICONS = {"error": "CANCEL", "warning": "ERROR", "accepted": "CHECKMARK"}


class Sidebar:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Lighttight"


class LIGHTTIGHT_UL_findings(bpy.types.UIList):
    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        _data: object,
        _item: object,
        _icon: int,
        _active_data: object,
        _active_property: str,
        index: int,
    ) -> None:
        if found := results.current(context):
            finding = found.findings[index]
            places = f" ({len(finding.places)} places)" if len(finding.places) > 1 else ""
            layout.label(text=finding.title + places, icon=_ICONS[finding.standing], translate=False)


class LIGHTTIGHT_PT_level(Sidebar, bpy.types.Panel):
    bl_label = "Level"

    def draw(self, context: bpy.types.Context) -> None:
        layout, state = self.layout, tasks.state
        try:
            find_program()
        except LighttightError as error:
            paragraph(context, layout.box(), str(error), "ERROR")
            layout.prop(preferences(), "program")
            return
        row = layout.row(align=True)
        row.scale_y = 1.4
        if state.task:
            process = state.task.process
            stage = f"{process.stage.capitalize()} {process.percent}%" if process.stage else f"{state.task.title}..."
            row.label(text=stage, icon="TIME")
            row.operator("lighttight.cancel", text="", icon="X")
        else:
            row.operator("lighttight.check", icon="VIEWZOOM")
        column = layout.column(align=True)
        column.operator("lighttight.check_light", icon="RENDER_STILL")
        column.operator("lighttight.infer", icon="MOD_WIREFRAME")
        column.operator("lighttight.view", icon="WINDOW")
        if state.message:
            paragraph(context, layout.box(), state.message, "ERROR" if state.failed else "INFO")


class LIGHTTIGHT_PT_findings(Sidebar, bpy.types.Panel):
    bl_label = "Findings"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return results.current(context) is not None

    def draw_header(self, context: bpy.types.Context) -> None:
        self.layout.prop(context.window_manager, "lighttight_marks", text="")

    def draw(self, context: bpy.types.Context) -> None:
        found, layout, manager = results.current(context), self.layout, context.window_manager
        if not found:
            return
        if found.findings:
            counts = Counter(finding.standing for finding in found.findings)
            accepted = f", {counts['accepted']} accepted" if counts["accepted"] else ""
            layout.label(text=f"{counted(counts['error'], 'error')}, {counted(counts['warning'], 'warning')}{accepted}")
            layout.template_list(
                "LIGHTTIGHT_UL_findings", "", manager, "lighttight_rows", manager, "lighttight_row", rows=4
            )
        else:
            layout.label(text="No leaks were found.", icon="CHECKMARK")
        if found.page:
            layout.operator("wm.path_open", text="Open Report", icon="URL").filepath = str(found.page)
        if finding := results.selected(context):
            self.draw_finding(context, found, finding)

    def draw_finding(self, context: bpy.types.Context, found: results.Results, finding: Finding) -> None:
        box = self.layout.box()
        paragraph(context, box, finding.message)
        if len(finding.places) > 1:
            row = box.row(align=True)
            row.label(text=f"Place {found.place + 1} of {len(finding.places)}")
            row.operator("lighttight.step", text="", icon="TRIA_LEFT").by = -1
            row.operator("lighttight.step", text="", icon="TRIA_RIGHT").by = 1
        if found.unselectable:
            paragraph(context, box, f"Hidden, locked or gone: {', '.join(found.unselectable)}", "HIDE_ON")
        if finding.can_be_plugged:
            box.operator("lighttight.plug", icon="MESH_PLANE")
        if finding.accepted is None:
            box.operator("lighttight.accept", text="Accept...", icon="CHECKMARK")
        else:
            paragraph(context, box, f"Accepted: {finding.accepted}", "CHECKMARK")


class LIGHTTIGHT_PT_warnings(Sidebar, bpy.types.Panel):
    bl_label = "Warnings About the File"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        found = results.current(context)
        return bool(found and found.warnings)

    def draw(self, context: bpy.types.Context) -> None:
        found = results.current(context)
        for warning in found.warnings if found else []:
            paragraph(context, self.layout, warning, "ERROR")


class LIGHTTIGHT_PT_settings(Sidebar, bpy.types.Panel):
    bl_label = "Settings"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 1

    def draw(self, context: bpy.types.Context) -> None:
        column = self.layout.column()
        column.label(text="Program")
        column.prop(preferences(), "program", text="")
        column.label(text="Export to")
        column.prop(context.scene, "lighttight_level", text="")
        try:
            paragraph(context, column, str(level_path(context.scene)))
        except LighttightError as error:
            paragraph(context, column, str(error), "ERROR")


register, unregister = bpy.utils.register_classes_factory(
    (
        LIGHTTIGHT_UL_findings,
        LIGHTTIGHT_PT_level,
        LIGHTTIGHT_PT_findings,
        LIGHTTIGHT_PT_warnings,
        LIGHTTIGHT_PT_settings,
    )
)
