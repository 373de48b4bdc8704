#!/usr/bin/python3 -B
"""table.py WORK LEVEL.glb...: prints the table of docs/figures.md that sets our bake beside other engines' light.

It needs NumPy, ffmpeg, Chromium, Weston, `npm ci`, and both `.ci/sid godot` and `.ci/sid blender`. WORK keeps each
cell's pictures and log, and a run that was stopped goes on from there.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
from pathlib import Path

import numpy

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[1]
PROGRAM = os.environ.get("LIGHTTIGHT", SOURCE / "build/lighttight")
BLENDER = [SOURCE / "build/sid/bin/blender", "--background", "--factory-startup", "--python-exit-code", "1"]
GODOT = [SOURCE / "build/sid/bin/godot", "--audio-driver", "Dummy", "--resolution", "640x400"]

SKY = 0.55
LIGHT = [f"--set=render.skyColor={SKY},{SKY},{SKY}"]
SHOTS = ["--count=6", "--size=240x135"]
REFERENCE_PATHS = 16384
DARK = 0.0001  # all light under this counts as equally dark
MARGIN = 0.5  # metres, by which an engine's volume is larger than the rooms
LUMINANCE = numpy.array([0.2126, 0.7152, 0.0722])
METHODS = {
    "lighttight": "Lighttight",
    "voxelgi": "VoxelGI",
    "sdfgi": "SDFGI",
    "lightmapgi": "LightmapGI",
    "eevee": "EEVEE",
    "three": "three.js",
}


def run(folder, *words, statuses=(0,)):
    """Gives its standard output, and logs both in the folder."""
    with (folder / "log").open("ab") as log:
        done = subprocess.run([str(word) for word in words], stdout=subprocess.PIPE, stderr=log)
        log.write(done.stdout)
    if done.returncode not in statuses:
        raise SystemExit(f"{words[0]} failed with status {done.returncode}; see {folder / 'log'}")
    return done.stdout


def read(path):
    return json.loads(path.read_bytes())


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def box_round_rooms(level):
    tagged = level.with_name("tagged.gltf")
    run(level.parent, PROGRAM, "infer", level, "--named", "-o", tagged)
    gltf, corners = read(tagged), []
    for node in (node for node in gltf["nodes"] if node.get("name", "").startswith("VIS_")):
        bounds = gltf["accessors"][gltf["meshes"][node["mesh"]]["primitives"][0]["attributes"]["POSITION"]]
        *axis, w = node.get("rotation", [0, 0, 0, 1])
        own = numpy.array(numpy.meshgrid(*zip(bounds["min"], bounds["max"], strict=True))).reshape(3, -1).T
        corners += list(own + 2 * numpy.cross(axis, numpy.cross(axis, own) + w * own) + node["translation"])
    return {"min": list(numpy.min(corners, axis=0) - MARGIN), "max": list(numpy.max(corners, axis=0) + MARGIN)}


def prepare(source, folder):
    """The level, its cameras, and the reference's light at points that they see."""
    level = folder / "level.glb"
    run(folder, *BLENDER, "--python", HERE / "prepare.py", "--", source, folder, SKY)
    (folder / "question.json").write_text(json.dumps({"sky": SKY, **box_round_rooms(level)}))
    run(folder, PROGRAM, "shots", level, "-o", folder, *SHOTS, *LIGHT)
    run(folder, *BLENDER, folder / "level.blend", "--python", HERE / "points.py", "--", folder)
    reference = ["--reference=physical", f"--set=reference.probePaths={REFERENCE_PATHS}"]
    truths = run(folder, PROGRAM, "probe", level, "--points", folder / "points.json", *reference, *LIGHT)
    (folder / "truths.json").write_bytes(truths)


def light_with_ours(level, cell):
    bake, started = cell / "level.lsao", cpu_seconds()
    run(cell, PROGRAM, "bake", level, "-o", bake, "--set=cache.enabled=false", *LIGHT)
    answer = {"seconds": cpu_seconds() - started, "bytes": bake.stat().st_size}
    shots = read(cell / "shots.json")["shots"]
    bookmarks = {shot["name"]: {key: shot[key] for key in ("eye", "target", "fov")} for shot in shots}
    level.with_suffix(".lighttight.json").write_text(json.dumps({"version": 1, "bookmarks": bookmarks}))
    for shot in shots:
        view = [f"--camera={shot['name']}", "--size={}x{}".format(*shot["size"]), "--view=light"]
        run(cell, PROGRAM, "render", level, f"--bake={bake}", *view, "-o", cell / f"{shot['name']}.exr", *LIGHT)
    (cell / "answer.json").write_text(json.dumps(answer))


def light_with_godot(level, cell, method):
    project = cell / "project"
    shutil.rmtree(project, ignore_errors=True)
    shutil.copytree(SOURCE / "build/godot/addons", project / "addons")
    shutil.copytree(HERE / "godot", project / "addons/field")
    shutil.copy(level, project)
    shaders = level.parents[1] / "godot-shaders"  # which take most of a new project's start
    for folder in (shaders, project / ".godot"):
        folder.mkdir(exist_ok=True)
    (project / ".godot/shader_cache").symlink_to(shaders)
    # Coarser meshes and rounded positions would open cracks. 2 is Static Lightmaps, and 1 is Static.
    options = {"generate_lods": False, "force_disable_compression": True, "light_baking": 1 + (method == "lightmapgi")}
    (project / "project.godot").write_text(
        'config_version=5\n[editor_plugins]\nenabled=PackedStringArray("res://addons/field/plugin.cfg")\n'
        f"[importer_defaults]\nscene={json.dumps({f'meshes/{key}': value for key, value in options.items()})}\n"
    )
    display = [HERE / "on-swiftshader"] if method == "sdfgi" else ["xvfb-run", "-a"]
    run(cell, *display, *GODOT, "--editor", "--path", project, "--", cell)
    if stored := [project / name for name in ("light.res", "light.lmbake", "light.exr") if (project / name).exists()]:
        size = sum(path.stat().st_size for path in stored)
        (cell / "answer.json").write_text(json.dumps(read(cell / "answer.json") | {"bytes": size}))


def light_with(method, folder):
    cell, level = folder / method, folder / "level.glb"
    cell.mkdir(exist_ok=True)
    shutil.copy(folder / "shots.json", cell)
    (cell / "question.json").write_text(json.dumps(read(folder / "question.json") | {"method": method}))
    if method == "lighttight":
        light_with_ours(level, cell)
    elif method == "eevee":
        blend = folder / "level.blend"
        run(cell, *BLENDER, "--gpu-backend", "vulkan", blend, "--python", HERE / "eevee.py", "--", cell)
    elif method == "three":
        run(cell, "node", HERE / "three.js", level, cell)
    else:
        light_with_godot(level, cell, method)


def luminances(cell, shot):
    # The planes come as they are decoded, since any conversion would clip them.
    picture = cell / f"{shot['name']}.exr"
    planes = subprocess.check_output(["ffmpeg", "-v", "error", "-i", picture, "-f", "rawvideo", "-"])
    green, blue, red = numpy.frombuffer(planes, "<f4").reshape(-1, *reversed(shot["size"]))[:3]
    return numpy.stack([red, green, blue], axis=-1) @ LUMINANCE


def stops_off(folder, cell):
    """At each point that lies in a room."""
    pictures = {shot["name"]: luminances(cell, shot) for shot in read(folder / "shots.json")["shots"]}
    pairs = [
        (pictures[point["shot"]][point["pixel"][1], point["pixel"][0]], LUMINANCE @ truth["light"])
        for point, truth in zip(read(folder / "points.json"), read(folder / "truths.json"), strict=True)
        if truth["area"] != "exterior"
    ]
    shown, true = numpy.maximum(pairs, DARK).T
    return numpy.log2(shown / true)


def count_leaks(folder, cell):
    """A finding has a place in each room that its cause lights."""
    flags = [f"--shots={cell}", f"--report={cell / 'report'}", "--set=validate.pictures=0"]
    run(cell, PROGRAM, "validate", folder / "level.glb", *flags, *LIGHT, statuses=(0, 1))
    findings = read(cell / "report/report.json")["findings"]
    return sum(len(finding.get("places", [finding])) for finding in findings if finding["kind"] == "engine-leak")


def row_of(folder, method):
    cell = folder / method
    if not (cell / "answer.json").exists():
        light_with(method, folder)
    answer, stops = read(cell / "answer.json"), stops_off(folder, cell)
    return [
        f"{answer['seconds']:.1f}" if "seconds" in answer else "none",
        f"{answer['bytes'] / 1e6:.2f}" if "bytes" in answer else "none",
        f"{2 ** numpy.median(abs(stops)):.2f}x",
        *(f"{share.mean():.0%}" for share in (abs(stops) <= 1, stops >= 2, stops <= -2)),
        str(count_leaks(folder, cell)),
    ]


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("levels", type=Path, nargs="+")
    parser.add_argument("--method", action="append", choices=METHODS, help="only this one; it may be given again")
    arguments = parser.parse_args()
    titles = "Level", "Light", "CPU s", "MB", "Median error", "Within a stop", "Too bright", "Too dark", "Leaks"
    print("|", " | ".join(titles), "|\n" + "|---" * len(titles) + "|")
    for source in arguments.levels:
        folder = arguments.work.resolve() / source.stem
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / "truths.json").exists():
            prepare(source, folder)
        for method in arguments.method or METHODS:
            print("|", " | ".join([source.stem, METHODS[method], *row_of(folder, method)]), "|", flush=True)


if __name__ == "__main__":
    main()
