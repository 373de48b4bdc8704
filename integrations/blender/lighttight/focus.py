"""Takes the user to a place: selects its objects and aims the viewports at it."""

import math

import bpy
from mathutils import Matrix, Vector

from .report import Place

_VIEW_DISTANCE = 2.5  # metres, for a place that has no viewpoint


def focus_on(context: bpy.types.Context, place: Place) -> list[str]:
    """Gives the names of the nodes that cannot be selected, as they are hidden, locked or gone."""
    if context.mode != "OBJECT" and bpy.ops.object.mode_set.poll():
        bpy.ops.object.mode_set(mode="OBJECT")
    for obj in list(context.view_layer.objects.selected):
        obj.select_set(False)
    owners = _owners(context, place)
    missing = []
    for name in reversed(place.nodes):  # so that the first ends up active
        owner = owners.get(name)
        if owner and owner.visible_get() and not owner.hide_select:
            owner.select_set(True)
            context.view_layer.objects.active = owner
        elif name:
            missing.append(name)
    if bpy.ops.ed.undo_push.poll():  # or undoing the fix that follows would also undo the selection
        bpy.ops.ed.undo_push(message="Select Finding")
    for area in context.screen.areas if context.screen else []:
        if area.type == "VIEW_3D":
            _aim(area.spaces.active.region_3d, place, _VIEW_DISTANCE / context.scene.unit_settings.scale_length)
    return missing


def _owners(context: bpy.types.Context, place: Place) -> dict[str, bpy.types.Object]:
    """By a node's name, its object; or, for a piece of an instanced collection, the Empty that puts it nearest."""
    nearest: dict[str, tuple[tuple[float, float], bpy.types.Object]] = {}
    for instance in context.evaluated_depsgraph_get().object_instances:
        name = instance.object.original.name
        if name in place.nodes:
            distance = _distances(place.position, instance.object, instance.matrix_world)
            if name not in nearest or distance < nearest[name][0]:
                nearest[name] = distance, (instance.parent if instance.is_instance else instance.object).original
    return {name: owner for name, (_, owner) in nearest.items()}


def _distances(point: Vector, obj: bpy.types.Object, world_from_object: Matrix) -> tuple[float, float]:
    """To the object's box, and to settle a tie, to its middle."""
    corners = [world_from_object @ Vector(corner) for corner in obj.bound_box]
    closest = [min(max(point[i], min(c[i] for c in corners)), max(c[i] for c in corners)) for i in range(3)]
    return math.dist(point, closest), math.dist(point, sum(corners, Vector()) / len(corners))


def _aim(view: bpy.types.RegionView3D, place: Place, default_distance: float) -> None:
    view.view_perspective = "PERSP"
    if place.viewpoint:
        eye, target = place.viewpoint
        view.view_rotation = (eye - target).to_track_quat("Z", "Y")
        view.view_location, view.view_distance = target, (eye - target).length
    else:
        view.view_location, view.view_distance = place.position, default_distance
