"""Runs Blender's exporter, and leaves out of its file what does not render."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

import bpy

from .. import glb
from ..errors import LighttightError
from ..volumes import kind_of
from . import instances, lamps
from .losses import find_losses

_MARK = "lighttightSource"  # in the asset's extras; it tells our own exports from files that must not be replaced


def is_foreign(path: Path, scene: bpy.types.Scene) -> bool:
    """Whether a file is there that is not an earlier export of this scene by the add-on."""
    try:
        return bool(glb.read(path)[0]["asset"]["extras"][_MARK] != _source(scene))
    except (OSError, ValueError, KeyError, TypeError):
        return path.exists()


def metres_per_unit(scene: bpy.types.Scene) -> float:
    units = scene.unit_settings
    return 1 if units.system == "NONE" else float(units.scale_length)


def export_level(context: bpy.types.Context, path: Path) -> list[str]:
    """Gives what it cannot hold. The file is renamed into place, so that an open viewer never reads half of it."""
    path = path.resolve()  # a link stays a link
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".lighttight-", dir=path.parent) as folder:
            draft = Path(folder) / "level.glb"
            area_lamps, members = _run_exporter(context, draft)
            root, rest = glb.read(draft)
            root["asset"].setdefault("extras", {})[_MARK] = _source(context.scene)
            _drop_switched_off(root, context)
            instances.drop_repeats(root, members)
            _drop_unrendered_in_instances(root)
            lamps.put_right(root, area_lamps, metres_per_unit(context.scene))
            glb.write(draft, root, rest)
            draft.replace(path)
    except OSError as error:
        raise LighttightError(f"Cannot write {path}: {error.strerror}.") from error
    return find_losses(context, _rendered_objects(context))


def _source(scene: bpy.types.Scene) -> list[str]:
    return [Path(bpy.data.filepath).name, scene.name]


def _run_exporter(context: bpy.types.Context, path: Path) -> tuple[dict[str, lamps.AreaLamp], dict[str, set[str]]]:
    """Gives the area lamps, and the members of the instances, as the exporter saw them."""
    if "io_scene_gltf2" not in context.preferences.addons:
        raise LighttightError("Blender's glTF 2.0 add-on is turned off. Turn it on in Edit > Preferences > Add-ons.")
    with contextlib.ExitStack() as restore:
        if context.object and context.object.mode != "OBJECT":
            restore.callback(bpy.ops.object.mode_set, mode=context.object.mode)
            bpy.ops.object.mode_set(mode="OBJECT")
        _make_volumes_render(context.scene, restore)
        instances.evaluate_as_rendered(restore)
        instances.realize_geometry_nodes(restore)
        instances.free_children_of_instances(restore)
        area_lamps = lamps.disguise_area_lamps(restore)
        try:
            bpy.ops.export_scene.gltf(
                filepath=str(path),
                export_format="GLB",
                export_apply=True,
                export_extras=True,
                export_cameras=True,
                export_lights=True,
                use_renderable=True,
                use_active_scene=True,
            )
        except RuntimeError as error:
            lines = [line for line in str(error).splitlines() if line and not line.startswith("Location:")]
            raise LighttightError(f"Blender's glTF exporter failed: {lines[-1]}") from error
        members = instances.members_of_instances()
    return area_lamps, members


def _make_volumes_render(scene: bpy.types.Scene, restore: contextlib.ExitStack) -> None:
    """The exporter leaves out what does not render, which is right for cutters and wrong for volumes."""
    for volume in [obj for obj in bpy.data.objects if kind_of(obj.name)]:
        if volume.hide_render:
            restore.callback(setattr, volume, "hide_render", True)
            volume.hide_render = False
    for volume in _objects_in(bpy.context.view_layer.layer_collection, only_rendered=False):
        if kind_of(volume.name) and all(collection.hide_render for collection in volume.users_collection):
            scene.collection.objects.link(volume)
            restore.callback(scene.collection.objects.unlink, volume)


def _objects_in(layer: bpy.types.LayerCollection, *, only_rendered: bool) -> set[bpy.types.Object]:
    def walk(layer: bpy.types.LayerCollection) -> Iterator[bpy.types.Object]:
        if only_rendered and layer.collection.hide_render:
            return
        if not layer.exclude:
            yield from layer.collection.objects
        for child in layer.children:
            yield from walk(child)

    return set(walk(layer))


def _rendered_objects(context: bpy.types.Context) -> set[bpy.types.Object]:
    """Those of instanced collections too."""
    found = {obj for obj in _objects_in(context.view_layer.layer_collection, only_rendered=True) if not obj.hide_render}
    seen = set()
    waiting = [obj.instance_collection for obj in found if obj.instance_type == "COLLECTION"]
    while waiting:
        collection = waiting.pop()
        if collection and collection not in seen:
            seen.add(collection)
            own = {obj for obj in collection.objects if not obj.hide_render}
            found |= own
            waiting += [child for child in collection.children if not child.hide_render]
            waiting += [obj.instance_collection for obj in own if obj.instance_type == "COLLECTION"]
    return found


def _drop_switched_off(root: glb.Json, context: bpy.types.Context) -> None:
    """The exporter heeds neither a collection's tick box nor its parents, so a kit's spare pieces would come along."""
    top = context.view_layer.layer_collection
    kept = _objects_in(top, only_rendered=True)
    kept |= {obj for obj in _objects_in(top, only_rendered=False) if kind_of(obj.name)}
    for obj in list(kept):
        while obj := obj.parent:
            kept.add(obj)
    dropped = {obj.name for obj in context.scene.objects if obj not in kept} - {obj.name for obj in kept}
    for scene in root.get("scenes", []):
        if "nodes" in scene:
            scene["nodes"] = [node for node in scene["nodes"] if root["nodes"][node].get("name") not in dropped]


def _drop_unrendered_in_instances(root: glb.Json) -> None:
    """Inside an instanced collection, the exporter also keeps the objects that do not render."""
    # An object's `users_collection` searches all collections, which is too slow to ask of every object.
    holders = [*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)]
    rendered = {
        obj.name for holder in holders if not holder.hide_render for obj in holder.objects if not obj.hide_render
    }
    dropped = {obj.name for obj in bpy.data.objects if not kind_of(obj.name)} - rendered
    for node in root.get("nodes", []):
        # Blender 3 puts a lamp on a child of its object.
        if node.get("name", "").removesuffix("_Orientation") in dropped:
            for key in ("mesh", "skin", "weights", "extensions"):
                node.pop(key, None)
