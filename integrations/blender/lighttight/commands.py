"""What each button asks of the program, and what it does with the answer."""

import json
import math
import shutil
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import bpy

from . import glb, plugs, results, volumes
from .errors import LighttightError
from .export import metres_per_unit
from .preferences import find_program, level_path, temporary_folder
from .process import Process
from .report import Finding, read_findings
from .tasks import Steps
from .text import counted

BLENDER: str = bpy.app.binary_path
_UNREADABLE = "The program's answer cannot be read. Is Program set to lighttight?"


@dataclass
class Level:
    """A scene's export, and how to run the program on it."""

    program: str
    path: Path
    scene: str
    metres_per_unit: float
    losses: list[str] = field(default_factory=list)  # what the export cannot hold

    @classmethod
    def of(cls, scene: bpy.types.Scene) -> "Level":
        return cls(find_program(), level_path(scene), scene.name, metres_per_unit(scene))

    def command(self, name: str, *arguments: str) -> list[str]:
        # The exporter ignores Blender's unit scale. At 1, a scale in the side file is left to count.
        scale = [] if math.isclose(self.metres_per_unit, 1) else [f"--set=scene.scale={self.metres_per_unit:g}"]
        return [self.program, name, str(self.path), *scale, *arguments]

    def warnings_of(self, process: Process) -> list[str]:
        return self.losses + [warning.removeprefix(f"{self.path}: ") for warning in process.warnings()]

    def find_scene(self) -> bpy.types.Scene:
        if self.scene not in bpy.data.scenes:
            raise LighttightError(f"The scene '{self.scene}' has been renamed or deleted. Try again.")
        return bpy.data.scenes[self.scene]


def check(level: Level) -> Steps:
    with _scratch_folder() as folder:
        process = yield level.command("validate", "--check=leaks", "--set=validate.pictures=0", f"--report={folder}")
        findings = read_findings(Path(folder) / "report.json")
        report = Path(shutil.move(Path(folder) / "report.json", temporary_folder() / "report.json"))
    results.publish(results.Results(level.scene, level.path, report, findings, level.warnings_of(process)))
    return ""


def check_light(level: Level, folder: Path, shots_flags: list[str]) -> Steps:
    """Another Blender renders a copy of the scene as it is now. The folder gets the pictures and the report."""
    with _scratch_folder() as scratch:
        copy, report = Path(scratch) / "copy.blend", Path(scratch) / "report"
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(copy), copy=True)
        except RuntimeError as error:
            raise LighttightError(f"Blender cannot save a copy of the scene to render. {error}") from error
        yield level.command("shots", *shots_flags, f"--output={folder}")
        at = sys.argv.index("--gpu-backend") if "--gpu-backend" in sys.argv else len(sys.argv)
        script = ["--python-exit-code", "3", "--python", str(Path(__file__).with_name("take_shots.py"))]
        blender = [BLENDER, *sys.argv[at : at + 2], "--background", str(copy), "--scene", level.scene]
        yield [*blender, *script, "--", str(folder)]
        sun = json.loads((folder / "shots.json").read_bytes()).get("worldSun", {})
        settings = [f"--set=render.{key}={degrees}" for key, degrees in sun.items()]
        process = yield level.command("validate", *settings, f"--shots={folder}", f"--report={report}")
        findings = read_findings(report / "report.json")
        kept = Path(shutil.copytree(report, folder / "report", dirs_exist_ok=True))
    warnings = level.warnings_of(process)
    results.publish(
        results.Results(level.scene, level.path, kept / "report.json", findings, warnings, kept / "index.html")
    )
    return ""


def plug(level: Level, finding: Finding) -> Steps:
    with _scratch_folder() as folder:
        path = Path(folder) / "plugs.glb"
        yield level.command("plug", "--only-plugs", f"--finding={finding.id}", f"--output={path}")
        try:
            added = plugs.add_plugs(level.find_scene(), path)
        except ValueError as error:
            raise LighttightError(_UNREADABLE) from error
    if not added:
        raise LighttightError("This crack cannot be plugged. Its message says how to close it.")
    _push_undo("Plug Crack")
    return f"Added {counted(len(added), 'plug')}. Check again to see what is left."


def accept(level: Level, report: Path, finding: Finding, reason: str) -> Steps:
    yield level.command("accept", finding.id, f"--reason={reason}", f"--report={report}")
    finding.accepted = reason
    return ""


def infer(level: Level) -> Steps:
    first_node = len(glb.read(level.path)[0].get("nodes", []))
    with _scratch_folder() as folder:
        tagged = Path(folder) / "tagged.glb"
        info = yield level.command("info", "--json")
        yield level.command("infer", "--named", "-o", str(tagged))
        try:
            added = volumes.add_inferred(level.find_scene(), tagged, first_node, json.loads(info.output))
        except ValueError as error:
            raise LighttightError(_UNREADABLE) from error
    if not added:
        return "There is nothing to add: no room was found that lacks a volume."
    _push_undo("Infer Volumes")
    areas, portals, boxes = (added.count(kind) for kind in (volumes.AREA, volumes.PORTAL, volumes.SCENE_BOX))
    return f"Added {counted(areas, 'area')}, {counted(portals, 'portal')} and {counted(boxes, 'scene box')}."


def _push_undo(title: str) -> None:
    if bpy.ops.ed.undo_push.poll():
        bpy.ops.ed.undo_push(message=title)


def _scratch_folder() -> tempfile.TemporaryDirectory[str]:
    temporary_folder().mkdir(exist_ok=True)
    return tempfile.TemporaryDirectory(dir=temporary_folder())
