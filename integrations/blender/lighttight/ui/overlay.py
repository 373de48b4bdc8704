"""Draws the findings over the 3D viewport, through whatever stands before them."""

import math
from collections.abc import Sequence

import bpy
import gpu
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

from .. import results
from ..report import Segment

Color = tuple[float, float, float, float]

GAP_COLOR = (1.0, 0.0, 1.0, 1.0)  # Blender's own overlays have no magenta, and its selection is orange
_TRAIL_COLOR = (1.0, 0.9, 0.3, 0.9)
_EDGE_COLOR = (0.0, 0.0, 0.0, 0.7)
_RING_COLORS = {"error": (1.0, 0.2, 0.15, 1.0), "warning": (1.0, 0.75, 0.1, 1.0), "accepted": (0.6, 0.6, 0.6, 1.0)}
_RING_RADIUS = 9  # pixels
_RING = [Vector((math.cos(i * math.tau / 16), math.sin(i * math.tau / 16), 0)) for i in range(16)]
_MAX_RINGS = 200  # more would hide the level, and slow the viewport

_handlers: list[object] = []


def _draw() -> None:
    context = bpy.context
    found = results.current(context)
    if not found or not context.window_manager.lighttight_marks or not context.space_data.overlay.show_overlays:
        return
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("NONE")
    finding, place = results.selected(context), results.selected_place(context)
    marks = [(other.standing, other.places[0]) for other in found.findings]
    if finding and place:
        marks = [(finding.standing, other) for other in (place, *finding.places[:_MAX_RINGS])]
        _draw_lines(place.trail, _TRAIL_COLOR, 1.5)
        _draw_lines(place.outline, GAP_COLOR, 3)
    for standing, color in _RING_COLORS.items():
        centres = [mark.position for own, mark in marks[:_MAX_RINGS] if own == standing]
        _draw_lines([line for centre in centres for line in _ring(centre)], color, 2)
    gpu.state.blend_set("NONE")


def _ring(centre: Vector) -> list[Segment]:
    """It faces the view, and is as large on the screen at any distance."""
    view = bpy.context.region_data
    depth = (view.perspective_matrix @ centre.to_4d()).w
    pixel = 2 * depth / (view.window_matrix[0][0] * bpy.context.region.width)
    world_from_view = view.view_matrix.to_3x3().inverted()
    radius = _RING_RADIUS * bpy.context.preferences.system.ui_scale * pixel
    points = [centre + world_from_view @ point * radius for point in _RING]
    return list(zip(points, points[1:] + points[:1], strict=True)) if depth > 0 else []


def _draw_lines(lines: Sequence[Segment], color: Color, width: float) -> None:
    """With a dark edge, so that they show on any wall."""
    if not lines:
        return
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    batch = batch_for_shader(shader, "LINES", {"pos": [end for line in lines for end in line]})
    shader.bind()
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    for pass_color, pass_width in ((_EDGE_COLOR, width + 2), (color, width)):
        shader.uniform_float("color", pass_color)
        shader.uniform_float("lineWidth", pass_width * bpy.context.preferences.system.ui_scale)
        batch.draw(shader)


def _redraw(_manager: bpy.types.WindowManager, context: bpy.types.Context) -> None:
    for area in context.screen.areas if context.screen else []:
        area.tag_redraw()


def register() -> None:
    bpy.types.WindowManager.lighttight_marks = bpy.props.BoolProperty(
        name="Marks", description="Draw the findings in the viewport", default=True, update=_redraw
    )
    _handlers.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
    del bpy.types.WindowManager.lighttight_marks
