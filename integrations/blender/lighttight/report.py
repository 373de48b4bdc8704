"""The findings of a report.json, in Blender's axes and units."""

import itertools
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from mathutils import Matrix, Vector

from .axes import BLENDER_FROM_GLTF
from .errors import LighttightError
from .glb import Json

Segment = tuple[Vector, Vector]

_VERSION = 1


@dataclass
class Place:
    position: Vector
    nodes: list[str]
    outline: list[Segment]  # along a crack, round an opening, or else the box round the fault
    trail: list[Segment]  # the light's path
    viewpoint: Segment | None  # an eye in the room, and its target


@dataclass
class Finding:
    id: str
    kind: str
    severity: str
    area: str
    message: str
    accepted: str | None  # the reason
    places: list[Place]  # worst first

    @property
    def standing(self) -> str:
        return self.severity if self.accepted is None else "accepted"

    @property
    def can_be_plugged(self) -> bool:
        return self.kind == "crack" and self.standing == "error"

    @property
    def title(self) -> str:
        kind = self.kind.replace("-", " ").capitalize()
        return f"{kind} in {self.area}" if self.area else kind


def read_findings(path: Path) -> list[Finding]:
    try:
        report = json.loads(path.read_bytes())
        if report["version"] != _VERSION:
            raise LighttightError("The program is newer than the add-on. Install the add-on that came with it.")
        # A report is in metres, whatever the file's unit is.
        blender_from_report = BLENDER_FROM_GLTF @ Matrix.Scale(1 / report["scenes"][0]["settings"]["scene.scale"], 4)
        return [_finding(entry, blender_from_report) for entry in report["findings"]]
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise LighttightError("The program wrote no report that can be read. Is Program set to lighttight?") from error


def _finding(entry: Json, blender_from_report: Matrix) -> Finding:
    def point(numbers: Iterable[float]) -> Vector:
        return blender_from_report @ Vector(numbers)

    def place(fields: Json, nodes: list[str]) -> Place:
        outline = fields.get("gap") or (_edges(fields["bounds"]) if "bounds" in fields else [])
        view = fields.get("viewpoint")
        return Place(
            position=point(fields["position"]),
            nodes=nodes,
            outline=[(point(start), point(end)) for start, end in outline],
            trail=list(itertools.pairwise(map(point, fields.get("trail", [])))),
            viewpoint=(point(view["eye"]), point(view["target"])) if view else None,
        )

    # The finding's own fields tell of its worst place more fully than the list does, but its nodes are of all places.
    worst, *others = entry.get("places", [{}])
    elsewhere = {other["node"] for other in others} - {worst.get("node")}
    places = [place(entry, [node for node in entry["nodes"] if node not in elsewhere])]
    places += [place(other, [other["node"]]) for other in others]
    return Finding(
        entry["id"], entry["kind"], entry["severity"], entry["area"], entry["message"], entry.get("accepted"), places
    )


def _edges(box: Json) -> list[tuple[tuple[float, ...], tuple[float, ...]]]:
    corners = list(itertools.product(*zip(box["min"], box["max"], strict=True)))
    return [(corners[i], corners[i | bit]) for i in range(8) for bit in (1, 2, 4) if not i & bit]
