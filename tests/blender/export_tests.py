"""The export against Cycles, in a Blender with no window. Each test lights a white floor, and compares some points."""

import json
import math
import subprocess
import sys
import time
import warnings
from pathlib import Path

import bpy
import numpy
from mathutils import Vector

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parents[2] / "integrations/blender"))
from lighttight import export, take_shots  # noqa: E402

warnings.filterwarnings("ignore", ".*use_nodes", DeprecationWarning)  # which Blender 3 needs
WORK = Path(bpy.app.tempdir)
LEVEL = WORK / "level.glb"
TOLERANCE = 0.03  # Cycles' noise is under 1% here


def add(name, data, location=(0, 0, 0), collection=None):
    obj = bpy.data.objects.new(name, data)
    obj.location = location
    (collection or bpy.context.scene.collection).objects.link(obj)
    return obj


def square(half, color):
    mesh = bpy.data.meshes.new("square")
    mesh.from_pydata([(-half, -half, 0), (half, -half, 0), (half, half, 0), (-half, half, 0)], [], [(0, 1, 2, 3)])
    material = bpy.data.materials.new("matt")
    material.use_nodes = True
    surface = material.node_tree.nodes["Principled BSDF"]
    surface.inputs["Base Color"].default_value = (color, color, color, 1)
    surface.inputs["Specular IOR Level" if bpy.app.version >= (4, 0) else "Specular"].default_value = 0
    mesh.materials.append(material)
    return mesh


def lamp(kind, watts, height=2.0, collection=None):
    data = bpy.data.lights.new(kind, kind)
    data.energy, data.shadow_soft_size = watts, 0
    return add(kind, data, (0, 0, height), collection)


def instance_of(collection, location=(0, 0, 0)):
    obj = add("instance", None, location)
    obj.instance_type, obj.instance_collection = "COLLECTION", collection
    return obj


def start():
    scene = bpy.context.scene
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections, *bpy.data.lights])
    scene.unit_settings.scale_length = 1
    scene.world = None
    scene.render.engine = "CYCLES"
    scene.render.resolution_x = scene.render.resolution_y = 4
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.use_denoising = 512, 0, False
    add("floor", square(8, 1))
    scene.camera = add("camera", bpy.data.cameras.new("camera"))
    scene.camera.data.type, scene.camera.data.ortho_scale, scene.camera.data.clip_start = "ORTHO", 0.001, 0.001


def in_cycles(x, y):
    bpy.context.scene.camera.location = x, y, 0.01
    bpy.context.scene.render.filepath = str(WORK / "pixel.exr")
    bpy.ops.render.render(write_still=True)
    image = bpy.data.images.load(str(WORK / "pixel.exr"))
    color = numpy.array(image.pixels).reshape(-1, 4).mean(axis=0)[:3]
    bpy.data.images.remove(image)
    return color


def in_export(points):
    scale = export.metres_per_unit(bpy.context.scene)
    probes = [{"position": [x * scale, 0, -y * scale], "normal": [0, 1, 0]} for x, y in points]
    (WORK / "points.json").write_text(json.dumps(probes))
    settings = [f"scene.scale={scale}", "scene.infer=false", "render.skyIntensity=0", "bake.maxAlbedo=0.01"]
    settings += [] if any(light.type == "SUN" for light in bpy.data.lights) else ["render.sunIntensity=0"]
    command = ["lighttight", "probe", LEVEL, "--reference=physical", f"--points={WORK / 'points.json'}", "--quiet"]
    answer = subprocess.run(command + [f"--set={each}" for each in settings], capture_output=True, text=True)
    assert answer.returncode == 0, answer.stderr
    return numpy.array([probe["light"] for probe in json.loads(answer.stdout)])


def compare(*points, tolerance=TOLERANCE):
    """Gives Cycles' green at each point."""
    losses = export.export_level(bpy.context, LEVEL)
    assert not losses, losses
    truth, ours = numpy.array([in_cycles(*point) for point in points]), in_export(points)
    worst = (abs(ours - truth) / numpy.maximum(truth, 0.01 * truth.max())).max()
    print(f"at worst {100 * worst:.1f}% from Cycles")
    assert worst < tolerance, f"Cycles has {truth}, and the export {ours}"
    return truth[:, 1]


def test_geometry_nodes_instances_cast_shadows():
    lamp("POINT", 100)
    tile = add("tile", square(0.3, 0))
    tile.hide_render = True
    points = bpy.data.meshes.new("points")
    points.from_pydata([(0, 0, 1), (1, 0, 1)], [], [])
    group = bpy.data.node_groups.new("scatter", "GeometryNodeTree")
    if bpy.app.version >= (4, 0):
        for side in ("INPUT", "OUTPUT"):
            group.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    else:
        for sockets in (group.inputs, group.outputs):
            sockets.new("NodeSocketGeometry", "Geometry")
    kinds = "NodeGroupInput", "GeometryNodeObjectInfo", "GeometryNodeInstanceOnPoints", "NodeGroupOutput"
    first, source, scatter, last = map(group.nodes.new, kinds)
    source.inputs["Object"].default_value = tile
    group.links.new(first.outputs[0], scatter.inputs["Points"])
    group.links.new(source.outputs["Geometry"], scatter.inputs["Instance"])
    group.links.new(scatter.outputs[0], last.inputs[0])
    kit = bpy.data.collections.new("kit")
    for owner in (add("roof", points), add("roof in a kit", points, collection=kit)):
        owner.modifiers.new("scatter", "NODES").node_group = group
    instance_of(kit, (0, 1, 0))
    groups = len(bpy.data.node_groups)
    *shaded, lit = compare((0, 0), (2, 0), (0, 2), (2, 2), (1, 0))
    assert max(shaded) == 0 < lit
    assert len(bpy.data.objects["roof"].modifiers) == 1 and len(bpy.data.node_groups) == groups


def test_sub_collections_of_an_instance_are_there_once():
    kit, part, detail = (bpy.data.collections.new(name) for name in ("kit", "part", "detail"))
    kit.children.link(part)
    part.children.link(detail)
    lamp("POINT", 100, collection=part)
    lamp("POINT", 50, 3, collection=detail)
    add("shelf", square(0.1, 0), (0, 0, 1), part)
    instance_of(kit, (1, 0, 0))
    compare((0, 0), (1, 0), (3, 1))
    info = subprocess.run(["lighttight", "info", "--json", LEVEL], capture_output=True, check=True).stdout
    assert json.loads(info)["triangles"] == 4


def test_an_instance_heeds_its_offset_and_has_its_children():
    kit = bpy.data.collections.new("kit")
    kit.instance_offset = 2, 0, 0
    lamp("POINT", 100, collection=kit)
    holder = instance_of(kit, (1, 0, 0))
    add("shelf", square(0.2, 0), (-2, 0, 1)).parent = holder
    shaded, *lit = compare((-1, 0), (1, 0), (-2, 1))
    assert shaded == 0 < min(lit)


def test_a_hidden_lamp_in_an_instance_is_dark():
    kit = bpy.data.collections.new("kit")
    lamp("POINT", 10, collection=kit)
    hidden = lamp("POINT", 100, collection=kit)
    instance_of(kit)
    hidden.hide_render = True
    (dim,) = compare((0, 0))
    hidden.hide_render = False
    assert compare((0, 0))[0] > 10 * dim, "the control"


def test_area_lamps_shine():
    panel = lamp("AREA", 100)
    panel.data.size = 0.3
    # Two spots stand in for the cosine, and are within 6% of it up to 55 degrees from the axis.
    compare((0, 0), (1, 0), (2, 0), (2, 2), tolerance=0.06)
    panel.data.shape, panel.data.size, panel.data.size_y = "RECTANGLE", 3, 0.5
    panel.location.z, panel.rotation_euler = 1.5, (0.3, 0, 0.5)
    compare((0, 0), (1.3, 0.8), (-0.7, 1.3), tolerance=0.06)
    assert (panel.data.type, panel.data.size, panel.data.size_y) == ("AREA", 3, 0.5)


def test_the_emission_node_of_a_lamp_counts():
    for kind, watts in (("POINT", 20), ("SPOT", 30), ("SUN", 0.5)):
        start()
        data = lamp(kind, watts).data
        data.use_nodes, data.color = True, (1, 0.8, 0.5)
        data.node_tree.nodes["Emission"].inputs["Strength"].default_value = 5
        data.node_tree.nodes["Emission"].inputs["Color"].default_value = 0.5, 1, 1, 1
        compare((0, 0), (0.3, 0))


def test_the_emission_node_of_a_material_counts():
    panel = add("panel", square(0.5, 0), (0, 0, 1))
    tree = panel.data.materials[0].node_tree
    emission = tree.nodes.new("ShaderNodeEmission")
    emission.inputs["Strength"].default_value, emission.inputs["Color"].default_value = 7, (1, 0.5, 0.25, 1)
    tree.links.new(emission.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
    compare((0, 0), (1, 0))


def test_a_unit_scale_leaves_the_light_as_it_renders():
    bpy.context.scene.unit_settings.scale_length = 0.01
    bpy.data.objects["floor"].scale = Vector((100, 100, 100))
    lamp("POINT", 1e6, 200)
    (under, _) = compare((0, 0), (100, 0))
    assert math.isclose(under, 1e6 / (4 * math.pi**2 * 200**2), rel_tol=TOLERANCE)


def test_what_is_lost_is_named():
    add("smoke", bpy.data.volumes.new("smoke"))
    lamp("AREA", 10).data.spread = 1
    data = lamp("POINT", 10).data
    data.use_nodes = True
    for tree, node, socket in (
        (data.node_tree, "Emission", "Color"),
        (bpy.data.objects["floor"].data.materials[0].node_tree, "Principled BSDF", "Base Color"),
    ):
        tree.links.new(tree.nodes.new("ShaderNodeTexChecker").outputs[0], tree.nodes[node].inputs[socket])
    losses = export.export_level(bpy.context, LEVEL)
    words = "'smoke' is a volume", "'AREA' has a Spread", "'POINT' has nodes", "procedural Base Color"
    assert [sum(part in loss for loss in losses) for part in words] == [1, 1, 1, 1], losses


def test_the_sun_of_a_sky_texture_is_found():
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("sky")
    scene.world.use_nodes = True
    tree = scene.world.node_tree
    sky = tree.nodes.new("ShaderNodeTexSky")
    tree.links.new(sky.outputs[0], tree.nodes["Background"].inputs["Color"])
    sky.sun_rotation, sky.sun_elevation = math.radians(70), math.radians(25)
    sun = take_shots.find_sun_in_world(scene)
    assert abs(sun["sunAzimuth"] - 70) < 0.5 and abs(sun["sunElevation"] - 25) < 0.5, sun
    sky.sun_disc = False
    assert take_shots.find_sun_in_world(scene) == {}


failures = 0
for name, test in list(globals().items()):
    if name.startswith("test_"):
        started = time.monotonic()
        start()
        try:
            test()
            print(f"passed in {time.monotonic() - started:.1f} s: {name}", flush=True)
        except AssertionError as error:
            failures += 1
            print(f"FAILED: {name}: {error}", flush=True)
sys.exit(failures)
