"""What the add-on's tests do in Blender, as a user would."""

import json
import subprocess
from pathlib import Path

import bpy
import lighttight
import numpy

state = lighttight.tasks.state

# Cracks are found by rays and not in the bake, so a rough one will do.
QUICK_BAKE = {"version": 1, "settings": {"bake.lines": 128, "bake.cellSize": 2}}


def open_level(blend, glb=None):
    """Empties the scene, imports the file into it, and saves it with a side file."""
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections])
    if glb:
        # With its default shading, the importer of Blender 3.4 needs an older NumPy than Debian 12 has.
        bpy.ops.import_scene.gltf(filepath=str(glb), import_shading="FLAT")
    bpy.ops.wm.save_as_mainfile(filepath=str(blend))
    blend.with_suffix(".lighttight.json").write_text(json.dumps(QUICK_BAKE))


def finish():
    """Lets Blender run until the task has ended, and gives the stages that it showed."""
    stages = set()
    while state.task:
        stages.add(state.task.process.stage)
        yield
    return stages - {""}


def check():
    """Gives the errors."""
    bpy.ops.lighttight.check()
    yield from finish()
    assert not state.failed, state.message
    return [finding for finding in findings() if finding.standing == "error"]


def findings():
    return lighttight.results.current(bpy.context).findings


def click(finding):
    bpy.context.window_manager.lighttight_row = findings().index(finding)


def selection():
    return {obj.name for obj in bpy.context.view_layer.objects.selected}


def refusal(operator, **properties):
    try:
        operator(**properties)
    except RuntimeError as error:
        return str(error)
    raise AssertionError(f"{operator} did not refuse")


def info(level):
    return json.loads(subprocess.run(["lighttight", "info", "--json", level], capture_output=True, check=True).stdout)


def viewport():
    area = next(area for area in bpy.context.window.screen.areas if area.type == "VIEW_3D")
    return area, next(region for region in area.regions if region.type == "WINDOW")


def show_panels():
    """Blender 3.4 lets no script choose a tab of the sidebar, so the panels move to the one that is open."""
    for panel in lighttight.panels.Sidebar.__subclasses__():
        bpy.utils.unregister_class(panel)
        panel.bl_category, panel.bl_options = "Item", set()
        bpy.utils.register_class(panel)
    viewport()[0].spaces.active.show_region_ui = True


def redraw():
    viewport()[0].tag_redraw()
    yield
    yield


def gap_pixels():
    """Where the screen has the gap's colour, as x and y in the viewport."""
    yield from redraw()
    # Under Xvfb, Blender 4's own screenshots are black.
    picture = subprocess.run(
        ["import", "-silent", "-window", "root", "-depth", "8", "ppm:-"], capture_output=True, check=True
    )
    _, size, _, data = picture.stdout.split(b"\n", 3)
    width, height = map(int, size.split())
    pixels = numpy.frombuffer(data, numpy.uint8).reshape(height, width, 3)[::-1] / 255
    region = viewport()[1]
    is_gap = (abs(pixels - lighttight.overlay.GAP_COLOR[:3]) < 0.2).all(axis=2)
    return numpy.argwhere(is_gap)[:, ::-1] - (region.x, region.y)


def add_box(name, low, high, collection=None):
    bpy.ops.mesh.primitive_cube_add(size=1, location=[(a + b) / 2 for a, b in zip(low, high, strict=True)])
    box = bpy.context.view_layer.objects.active
    box.name, box.scale = name, [b - a for a, b in zip(low, high, strict=True)]
    if collection:
        box.users_collection[0].objects.unlink(box)
        collection.objects.link(box)
    return box


def fake_program(path, script):
    Path(path).write_text(f"#!/bin/sh\n{script}\n")
    Path(path).chmod(0o755)
    return str(path)
