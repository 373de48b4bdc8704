"""In Blender: bakes one EEVEE volume over the rooms of the open level, and takes the shots of a folder."""

import json
import runpy
import sys
import time
from pathlib import Path

import bpy
from mathutils import Vector

TAKER = Path(__file__).parents[2] / "integrations/blender/lighttight/take_shots.py"
FADE = Vector((1, 1, 1))  # over a volume's outermost cell, EEVEE dithers towards the world's light


def saved_size():
    path = Path(bpy.app.tempdir) / "level.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=False)
    return path.stat().st_size


folder = Path(sys.argv[-1])
question = json.loads((folder / "question.json").read_text())
(x0, y0, z0), (x1, y1, z1) = question["min"], question["max"]
low, high = Vector((x0, -z1, y0)) - FADE, Vector((x1, -z0, y1)) + FADE
scene = bpy.context.scene
scene.render.engine = "BLENDER_EEVEE"
scene.eevee.taa_render_samples = 4  # the light is baked, and the shots have no antialiasing

probe = bpy.data.lightprobes.new("Volume", "VOLUME")
counts = [round(side) for side in high - low]
probe.resolution_x, probe.resolution_y, probe.resolution_z = counts
probe.surfel_density = 2 * max(counts)
probe.capture_world = True
volume = bpy.data.objects.new("Volume", probe)
volume.location, volume.scale = (low + high) / 2, (high - low) / 2
scene.collection.objects.link(volume)

unbaked, started = saved_size(), time.process_time()
bpy.ops.object.lightprobe_cache_bake(subset="ALL")
answer = {"seconds": time.process_time() - started, "bytes": saved_size() - unbaked}
runpy.run_path(str(TAKER))["take_shots"](scene, folder)
(folder / "answer.json").write_text(json.dumps(answer))
