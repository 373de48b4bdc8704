"""Names what a render shows and the export cannot hold."""

import math
from collections.abc import Iterable, Iterator

import bpy

from .lamps import emission_of

_NOT_SURFACES = {
    "VOLUME": "a volume",
    "POINTCLOUD": "a point cloud",
    "CURVES": "hair",
    "GPENCIL": "a Grease Pencil drawing",
    "GREASEPENCIL": "a Grease Pencil drawing",
}
# The exporter follows these to an image, a colour attribute or a constant.
_PLAIN_NODES = {"TEX_IMAGE", "VERTEX_COLOR", "ATTRIBUTE", "RGB", "VALUE", "MIX", "MIX_RGB", "MATH", "REROUTE", "GROUP"}


def find_losses(context: bpy.types.Context, rendered: Iterable[bpy.types.Object]) -> list[str]:
    """`rendered` holds the objects of instanced collections too."""
    losses = set()
    materials: set[bpy.types.Material] = set()
    for obj in rendered:
        if obj.type in _NOT_SURFACES:
            losses.add(f"'{obj.name}' is {_NOT_SURFACES[obj.type]}, which is left out")
        if obj.type == "LIGHT":
            losses.update(f"The lamp '{obj.name}' {loss}" for loss in _losses_of_lamp(obj.data))
        materials.update(slot.material for slot in obj.material_slots if slot.material)
    for material in materials:
        losses.update(f"The material '{material.name}' {loss}" for loss in _losses_of_material(material))
    for instance in context.evaluated_depsgraph_get().object_instances:
        if instance.is_instance and instance.object.type == "LIGHT" and not instance.parent.original.is_instancer:
            losses.add(f"The lamps that Geometry Nodes place on '{instance.parent.name}' are left out")
    return sorted(losses)


def _losses_of_lamp(lamp: bpy.types.Light) -> Iterator[str]:
    emission = emission_of(lamp)
    sources = {link.from_node.type for socket in emission.inputs for link in socket.links} if emission else set()
    if emission and (emission.type != "EMISSION" or sources - {"LIGHT_FALLOFF"}):
        yield "has nodes, such as a texture, which are left out"
    if lamp.type == "AREA" and lamp.spread < math.radians(179):
        yield "has a Spread, and is exported without it"


def _losses_of_material(material: bpy.types.Material) -> Iterator[str]:
    for node in material.node_tree.nodes if material.node_tree else []:
        for socket in node.inputs if node.type in ("BSDF_PRINCIPLED", "EMISSION") else []:
            is_baked = socket.name in ("Base Color", "Color", "Alpha", "Strength") or socket.name.startswith("Emission")
            if is_baked and any(link.from_node.type not in _PLAIN_NODES for link in socket.links):
                yield f"has a procedural {socket.name}, which is left out; bake it to an image"
