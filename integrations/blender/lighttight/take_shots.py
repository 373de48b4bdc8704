"""Renders the cameras of a shots.json with the scene's own engine:

    blender --background house.blend --python take_shots.py -- FOLDER

It changes the scene freely, so it runs in a Blender of its own, and needs nothing else of the add-on.
"""

import json
import math
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy
from mathutils import Vector

_ENGINES = {"CYCLES": "blender-cycles", "BLENDER_EEVEE": "blender-eevee", "BLENDER_EEVEE_NEXT": "blender-eevee"}
_MAX_SAMPLES = 256  # the check averages over patches, so more would only take longer
_CLIP = 0.02, 2000  # metres
_PANORAMA = 1024, 512  # so that the sun's disc is wider than a pixel
_SUN_CONTRAST = 100  # no cloud is that many times as bright as the mean sky
_GREY = 0.5, 0.5, 0.5, 1  # what the reference gives a surface with no material


def take_shots(scene: bpy.types.Scene, folder: Path) -> None:
    path = folder / "shots.json"
    plan = json.loads(path.read_bytes())
    if scene.render.engine not in _ENGINES:
        raise ValueError("The scene's render engine is neither Cycles nor EEVEE.")
    metres_per_unit = 1 if scene.unit_settings.system == "NONE" else scene.unit_settings.scale_length
    plan["engine"] = _ENGINES[scene.render.engine]
    if scene.render.engine != "CYCLES":
        if spacing := _probe_spacing(scene):
            plan["cellSize"] = spacing * metres_per_unit
        if getattr(scene.eevee, "use_raytracing", False):
            plan["shows"] = "final"  # its rays read the screen, and would bounce off the white

    _switch_off_effects(scene)
    plan["worldSun"] = find_sun_in_world(scene)
    _fill_empty_slots()
    if plan.get("shows", "light") == "light":
        for material in bpy.data.materials:
            _whiten(material)
    scene.camera = bpy.data.objects.new("Shot", bpy.data.cameras.new("Shot"))
    scene.collection.objects.link(scene.camera)
    for done, shot in enumerate(plan["shots"]):
        _say(stage="taking the shots", fraction=done / len(plan["shots"]))
        _aim(scene, shot, metres_per_unit)
        bpy.ops.render.render()
        bpy.data.images["Render Result"].save_render(str(folder / f"{shot['name']}.exr"))
    path.write_text(json.dumps(plan, indent=1))


def _say(**fields: object) -> None:
    """As the program does with --progress json."""
    print(json.dumps(fields), file=sys.stderr, flush=True)


def _probe_spacing(scene: bpy.types.Scene) -> float:
    """The longest step between two probes of a volume; 0 if there is none."""
    prefix = "resolution_" if bpy.app.version >= (4, 2) else "grid_resolution_"
    steps = [
        2 * abs(half) / getattr(obj.data, prefix + axis)
        for obj in scene.objects
        if obj.type == "LIGHT_PROBE" and obj.data.type in ("GRID", "VOLUME")
        for axis, half in zip("xyz", obj.matrix_world.to_scale(), strict=True)
    ]
    return float(max(steps, default=0))


def _switch_off_effects(scene: bpy.types.Scene) -> None:
    """Leaves the linear light at each pixel's centre, in the pose that the export has."""
    scene.timeline_markers.clear()  # which would choose the camera
    scene.frame_set(0)
    render = scene.render
    render.use_compositing = render.use_sequencer = render.use_freestyle = render.use_stamp = False
    render.use_border = render.use_motion_blur = render.use_multiview = render.film_transparent = False
    render.use_single_layer = render.use_persistent_data = True
    render.resolution_percentage, render.pixel_aspect_x, render.pixel_aspect_y = 100, 1, 1
    render.filter_size = 0
    if bpy.app.version >= (5, 0):
        render.image_settings.media_type = "IMAGE"
    render.image_settings.file_format = "OPEN_EXR"
    render.image_settings.color_mode, render.image_settings.color_depth = "RGB", "32"
    render.image_settings.exr_codec = "ZIP"
    if render.engine == "CYCLES":
        scene.cycles.filter_width = 0.01
        scene.cycles.samples = min(scene.cycles.samples, _MAX_SAMPLES)
        scene.cycles.use_denoising = False  # which spreads light over edges
    elif bpy.app.version < (4, 2):
        scene.eevee.use_bloom = scene.eevee.use_motion_blur = False
    for obj in scene.objects:
        if obj.name.startswith(("VIS_", "PORTAL_", "SCENEBOX_")):
            obj.hide_render = True
    for owner in [scene.world, *bpy.data.materials]:
        if output := _output_of(owner):
            for fog in output.inputs["Volume"].links:
                owner.node_tree.links.remove(fog)


def _output_of(owner: bpy.types.Material | bpy.types.World | None) -> bpy.types.Node | None:
    if not owner or not owner.node_tree or (bpy.app.version < (5, 0) and not owner.use_nodes):
        return None
    return owner.node_tree.get_output_node("CYCLES" if bpy.context.scene.render.engine == "CYCLES" else "EEVEE")


def find_sun_in_world(scene: bpy.types.Scene) -> dict[str, float]:
    """The angles of the sun in a sky texture or image, by their settings' names; none if a lamp is the sun."""
    lamps = [obj.data for obj in scene.objects if obj.type == "LIGHT" and not obj.hide_render]
    nodes = scene.world.node_tree.nodes if _output_of(scene.world) else []
    has_texture = any(node.type in ("TEX_ENVIRONMENT", "TEX_SKY", "GROUP") for node in nodes)
    if not has_texture or any(lamp.type == "SUN" for lamp in lamps):
        return {}
    empty = bpy.data.scenes.new("Sky")
    empty.world, empty.render.engine = scene.world, "CYCLES"
    empty.cycles.samples, empty.cycles.use_denoising = 2, False
    empty.render.resolution_x, empty.render.resolution_y = _PANORAMA
    empty.render.image_settings.file_format = "OPEN_EXR"
    empty.render.filepath = str(Path(bpy.app.tempdir) / "sky.exr")
    lens = bpy.data.cameras.new("Sky")
    lens.type = "PANO"
    (lens if bpy.app.version >= (4, 0) else lens.cycles).panorama_type = "EQUIRECTANGULAR"
    empty.camera = bpy.data.objects.new("Sky", lens)
    empty.camera.rotation_euler = math.pi / 2, 0, 0  # towards +Y, which is an azimuth of 0
    empty.collection.objects.link(empty.camera)
    bpy.ops.render.render(write_still=True, scene=empty.name)
    light = numpy.array(bpy.data.images.load(empty.render.filepath).pixels[:]).reshape(-1, 4)[:, 1]
    if light.max() <= _SUN_CONTRAST * light.mean():
        return {}
    width, height = _PANORAMA
    row, column = divmod(int(light.argmax()), width)
    return {"sunAzimuth": 360 * (column + 0.5) / width - 180, "sunElevation": max(180 * (row + 0.5) / height - 90, 0)}


def _fill_empty_slots() -> None:
    grey = bpy.data.materials.new("Grey")
    grey.diffuse_color = _GREY
    if bpy.app.version >= (5, 0):
        _principled_of(grey).inputs["Base Color"].default_value = _GREY
    for mesh in bpy.data.meshes:
        if not mesh.materials:
            mesh.materials.append(grey)
        for slot, material in enumerate(mesh.materials):
            mesh.materials[slot] = material or grey


def _principled_of(material: bpy.types.Material) -> bpy.types.Node:
    return next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")


def _whiten(material: bpy.types.Material) -> None:
    """Makes it white and diffuse to the camera alone, so it bounces as before. It keeps its holes, and glass stays."""
    if bpy.app.version < (5, 0) and not material.use_nodes:
        is_new, material.use_nodes = not material.node_tree, True
        if is_new:
            _principled_of(material).inputs["Base Color"].default_value = material.diffuse_color
    output = _output_of(material)
    if not output or not output.inputs["Surface"].links or _is_glass(material):
        return
    nodes, links = material.node_tree.nodes, material.node_tree.links

    def mix(factor: bpy.types.NodeSocket, low: bpy.types.NodeSocket, high: bpy.types.NodeSocket) -> Any:
        node = nodes.new("ShaderNodeMixShader")
        for source, target in zip((factor, low, high), node.inputs, strict=False):
            links.new(source, target)
        return node.outputs[0]

    own = output.inputs["Surface"].links[0].from_socket
    diffuse = nodes.new("ShaderNodeBsdfDiffuse")
    diffuse.inputs["Color"].default_value = 1, 1, 1, 1
    white = diffuse.outputs[0]
    if own.node.type == "BSDF_PRINCIPLED" and own.node.inputs["Alpha"].links:
        alpha = own.node.inputs["Alpha"].links[0].from_socket
        white = mix(alpha, nodes.new("ShaderNodeBsdfTransparent").outputs[0], white)
    links.new(mix(nodes.new("ShaderNodeLightPath").outputs["Is Camera Ray"], own, white), output.inputs["Surface"])


def _is_glass(material: bpy.types.Material) -> bool:
    for node in material.node_tree.nodes:
        if node.type in ("BSDF_GLASS", "BSDF_REFRACTION", "BSDF_TRANSPARENT"):
            return True
        if node.type == "BSDF_PRINCIPLED":
            alpha = node.inputs["Alpha"]
            transmission = node.inputs["Transmission Weight" if bpy.app.version >= (4, 0) else "Transmission"]
            if transmission.default_value > 0 or (alpha.default_value < 1 and not alpha.links):
                return True
    return False


def _aim(scene: bpy.types.Scene, shot: dict[str, Any], metres_per_unit: float) -> None:
    eye, target = (Vector((x, -z, y)) / metres_per_unit for x, y, z in (shot["eye"], shot["target"]))
    scene.camera.location = eye
    scene.camera.rotation_euler = (eye - target).to_track_quat("Z", "Y").to_euler()
    lens = scene.camera.data
    lens.sensor_fit = "VERTICAL"
    lens.angle_y = math.radians(shot["fov"])
    lens.clip_start, lens.clip_end = (metres / metres_per_unit for metres in _CLIP)
    scene.render.resolution_x, scene.render.resolution_y = shot["size"]


if __name__ == "__main__":
    try:
        take_shots(bpy.context.scene, Path(sys.argv[sys.argv.index("--") + 1]).resolve())
    except (OSError, RuntimeError, ValueError) as error:
        _say(error=f"The shots could not be taken: {error}")
        sys.exit(2)
