"""Areas, portals and scene boxes as Blender objects, which their names make volumes."""

import re
from pathlib import Path
from typing import NamedTuple

import bmesh
import bpy
from mathutils import Matrix, Quaternion

from . import glb
from .axes import BLENDER_FROM_GLTF


class Kind(NamedTuple):
    prefix: str
    title: str
    info_key: str  # its list in `info --json`
    collection: str


AREA = Kind("VIS_", "Area", "areas", "Areas")
PORTAL = Kind("PORTAL_", "Portal", "portals", "Portals")
SCENE_BOX = Kind("SCENEBOX_", "Scene box", "sceneBoxes", "Scene boxes")

_COLLECTION_MARK = "lighttight_collection"  # a custom property, by which a collection is found after a rename
_FLAT = 1e-4  # radians; two triangles that meet at less are one face


def kind_of(name: str) -> Kind | None:
    return next((kind for kind in (AREA, PORTAL, SCENE_BOX) if name.startswith(kind.prefix)), None)


def add_inferred(scene: bpy.types.Scene, tagged: Path, first_node: int, info: glb.Json) -> list[Kind]:
    """Makes an object of each node from `first_node` on, in a file that `infer --named` wrote, and gives their kinds.

    The side file's volumes are among those nodes. `info` names them, and they are left out, or each would count twice.
    """
    root, rest = glb.read(tagged)
    added = []
    for node in root["nodes"][first_node:]:
        kind = kind_of(node["name"])
        if not kind or "mesh" not in node:
            continue
        name = node["name"].removeprefix(kind.prefix)
        if {name, re.sub(r"\.\d{3}$", "", name)} & {known["name"] for known in info[kind.info_key]}:
            continue
        collection = own_collection(own_collection(scene.collection, "Lighttight"), kind.collection)
        collection.objects.link(_object_of(node, root, rest))
        added.append(kind)
    return added


def own_collection(parent: bpy.types.Collection, name: str) -> bpy.types.Collection:
    """The add-on's collection of that name, which is made if there is none."""
    for child in parent.children_recursive:
        if child.get(_COLLECTION_MARK) == name and not child.library:
            return child
    child = bpy.data.collections.new(name)
    child[_COLLECTION_MARK] = name
    parent.children.link(child)
    return child


def _object_of(node: glb.Json, root: glb.Json, rest: bytes) -> bpy.types.Object:
    primitive = root["meshes"][node["mesh"]]["primitives"][0]
    corners = glb.triples(root, rest, primitive["attributes"]["POSITION"], "f")
    mesh = bpy.data.meshes.new(node["name"])
    mesh.from_pydata(corners, [], glb.triples(root, rest, primitive["indices"], "I"))
    mesh.transform(BLENDER_FROM_GLTF)
    _join_triangles(mesh)

    volume = bpy.data.objects.new(node["name"], mesh)
    x, y, z, w = node.get("rotation", (0, 0, 0, 1))
    gltf_from_node = Matrix.LocRotScale(node.get("translation"), Quaternion((w, x, y, z)), node.get("scale"))
    volume.matrix_world = BLENDER_FROM_GLTF @ gltf_from_node @ BLENDER_FROM_GLTF.inverted()
    volume.display_type = "WIRE"
    volume.hide_render = True
    for key, value in node.get("extras", {}).items():
        volume[key] = value
    return volume


def _join_triangles(mesh: bpy.types.Mesh) -> None:
    """A box with no diagonals is easier to read as a wireframe, and to edit."""
    editable = bmesh.new()
    editable.from_mesh(mesh)
    editable.normal_update()
    bmesh.ops.join_triangles(editable, faces=editable.faces, angle_face_threshold=_FLAT, angle_shape_threshold=3.14)
    editable.to_mesh(mesh)
    editable.free()
