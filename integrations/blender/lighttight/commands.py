"""What each button asks of the program, and what it does with the answer."""

import json
import math
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import bpy

from . import glb, results, volumes
from .errors import LighttightError
from .export import metres_per_unit
from .preferences import find_program, level_path, temporary_folder
from .report import Finding, read_findings
from .tasks import Steps
from .text import counted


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


def check(level: Level) -> Steps:
    with _scratch_folder() as folder:
        process = yield level.command("validate", "--check=leaks", "--set=validate.pictures=0", f"--report={folder}")
        findings = read_findings(Path(folder) / "report.json")
        report = Path(shutil.move(Path(folder) / "report.json", temporary_folder() / "report.json"))
    warnings = [warning.removeprefix(f"{level.path}: ") for warning in process.warnings()]
    results.publish(results.Results(level.scene, level.path, report, findings, level.losses + warnings))
    return ""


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
        if level.scene not in bpy.data.scenes:
            raise LighttightError(f"The scene '{level.scene}' has been renamed or deleted. Try again.")
        try:
            added = volumes.add_inferred(bpy.data.scenes[level.scene], tagged, first_node, json.loads(info.output))
        except ValueError as error:
            raise LighttightError("The program's answer cannot be read. Is Program set to lighttight?") from error
    if not added:
        return "There is nothing to add: no room was found that lacks a volume."
    if bpy.ops.ed.undo_push.poll():
        bpy.ops.ed.undo_push(message="Infer Volumes")
    areas, portals, boxes = (added.count(kind) for kind in (volumes.AREA, volumes.PORTAL, volumes.SCENE_BOX))
    return f"Added {counted(areas, 'area')}, {counted(portals, 'portal')} and {counted(boxes, 'scene box')}."


def _scratch_folder() -> tempfile.TemporaryDirectory[str]:
    temporary_folder().mkdir(exist_ok=True)
    return tempfile.TemporaryDirectory(dir=temporary_folder())
