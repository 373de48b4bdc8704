"""The plugs that the program has written, as Blender objects."""

import base64
import struct
from pathlib import Path

import bpy
from mathutils import Vector

from . import glb
from .axes import BLENDER_FROM_GLTF
from .volumes import own_collection


def add_plugs(scene: bpy.types.Scene, path: Path) -> list[bpy.types.Object]:
    """Reads a file that `plug --only-plugs` wrote. Blender's importer would change the mode and the selection."""
    root, _ = glb.read(path)
    added = []
    for node in root.get("nodes", []):
        plug = bpy.data.objects.new(node["name"], _mesh_of(root["meshes"][node["mesh"]], root))
        plug.location = BLENDER_FROM_GLTF @ Vector(node["translation"])
        own_collection(scene.collection, "Plugs").objects.link(plug)
        added.append(plug)
    return added


def _mesh_of(source: glb.Json, root: glb.Json) -> bpy.types.Mesh:
    mesh = bpy.data.meshes.new(source["name"])
    data = base64.b64decode(root["buffers"][0]["uri"].partition(",")[2])
    corners: list[tuple[float, ...]] = []
    slots = []
    for slot, cap in enumerate(source["primitives"]):
        view = root["bufferViews"][root["accessors"][cap["attributes"]["POSITION"]]["bufferView"]]
        own = list(struct.iter_unpack("<3f", data[view["byteOffset"] : view["byteOffset"] + view["byteLength"]]))
        corners += own
        slots += [slot] * (len(own) // 3)
        mesh.materials.append(_material_of(root["materials"][cap["material"]]))
    mesh.from_pydata(corners, [], [(i, i + 1, i + 2) for i in range(0, len(corners), 3)])
    mesh.polygons.foreach_set("material_index", slots)
    mesh.transform(BLENDER_FROM_GLTF)
    return mesh


def _material_of(source: glb.Json) -> bpy.types.Material:
    look = source["pbrMetallicRoughness"]
    material = bpy.data.materials.new(source["name"])
    material.diffuse_color = look["baseColorFactor"]
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    surface = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    for socket, key in (("Base Color", "baseColor"), ("Roughness", "roughness"), ("Metallic", "metallic")):
        surface.inputs[socket].default_value = look[f"{key}Factor"]
    return material
