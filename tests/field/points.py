"""In Blender: writes points.json beside a shots.json, with the level's points that a lattice of pixels see."""

import json
import math
import sys
from pathlib import Path

import bpy
from mathutils import Vector

PIXELS_APART = 24
FLAT = math.cos(math.radians(5))


def hit_at(shot, x, y):
    """The position and the normal, in Blender's axes, if the pixel's centre sees a front."""
    eye, target = (Vector((a, -c, b)) for a, b, c in (shot["eye"], shot["target"]))
    width, height = shot["size"]
    depth = height / 2 / math.tan(math.radians(shot["fov"]) / 2)
    ray = (eye - target).to_track_quat("Z", "Y") @ Vector((x + 0.5 - width / 2, height / 2 - y - 0.5, -depth))
    is_hit, position, normal, *_ = bpy.context.scene.ray_cast(depsgraph, eye, ray.normalized())
    return (position, normal) if is_hit and normal.dot(ray) < 0 else None


def points_of(shot):
    """Only those whose neighbours lie in the same plane, as engines differ at an edge."""
    width, height = shot["size"]
    for y in range(PIXELS_APART // 2, height, PIXELS_APART):
        for x in range(PIXELS_APART // 2, width, PIXELS_APART):
            hits = [hit_at(shot, x + dx, y + dy) for dx, dy in ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1))]
            if not all(hits):
                continue
            at, normal = hits[0]
            if all(n.dot(normal) > FLAT and abs((p - at).dot(normal)) < 0.01 for p, n in hits):
                position, normal = ([v.x, v.z, -v.y] for v in hits[0])
                yield {"shot": shot["name"], "pixel": [x, y], "position": position, "normal": normal}


folder = Path(sys.argv[-1])
depsgraph = bpy.context.evaluated_depsgraph_get()
shots = json.loads((folder / "shots.json").read_text())["shots"]
(folder / "points.json").write_text(json.dumps([point for shot in shots for point in points_of(shot)]))
