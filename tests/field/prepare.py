"""In Blender: gives a level the one form that every engine is handed, as level.glb and level.blend in a folder.

Glass goes, as each engine would treat it in another way, and so does all motion. It gets an even sky and a sun.
"""

import math
import sys
from pathlib import Path

import bmesh
import bpy
from mathutils import Vector

SUN_AZIMUTH, SUN_ELEVATION, SUN_LIGHT = math.radians(145), math.radians(38), 1.5  # the program's own


def is_glass(material):
    alpha = material.node_tree.nodes["Principled BSDF"].inputs["Alpha"]
    return alpha.default_value < 1 and not alpha.links


def remove_glass(mesh):
    panes = {slot for slot, material in enumerate(mesh.materials) if material and is_glass(material)}
    if panes:
        editable = bmesh.new()
        editable.from_mesh(mesh)
        bmesh.ops.delete(editable, geom=[f for f in editable.faces if f.material_index in panes], context="FACES")
        editable.to_mesh(mesh)


def add_sun(scene):
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy = SUN_LIGHT * math.pi
    towards = Vector((math.sin(SUN_AZIMUTH), math.cos(SUN_AZIMUTH), math.tan(SUN_ELEVATION)))
    sun.rotation_euler = towards.to_track_quat("Z", "Y").to_euler()
    scene.collection.objects.link(sun)


source, folder, sky = sys.argv[sys.argv.index("--") + 1 :]
scene = bpy.context.scene
bpy.data.batch_remove(list(bpy.data.objects))
bpy.ops.import_scene.gltf(filepath=source)
scene.frame_set(0)
for obj in scene.objects:
    obj.animation_data_clear()
for mesh in bpy.data.meshes:
    remove_glass(mesh)
bpy.data.batch_remove([o for o in scene.objects if o.type == "CAMERA" or (o.type == "MESH" and not o.data.polygons)])
add_sun(scene)
scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (*[float(sky)] * 3, 1)
bpy.ops.export_scene.gltf(filepath=str(Path(folder) / "level.glb"), export_lights=True)
bpy.ops.wm.save_as_mainfile(filepath=str(Path(folder) / "level.blend"))
