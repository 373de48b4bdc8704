"""What the last check found, and which finding is selected. None of it is saved with the .blend file."""

from dataclasses import dataclass, field
from pathlib import Path

import bpy

from .focus import focus_on
from .report import Finding, Place


@dataclass
class Results:
    scene: str  # by name, as undo makes references to Blender's data stale
    level: Path
    report: Path
    findings: list[Finding]
    warnings: list[str]
    page: Path | None = None  # the report with its pictures, if it has been kept
    place: int = 0  # of the selected finding
    unselectable: list[str] = field(default_factory=list)  # of that place's nodes


_latest: Results | None = None


def current(context: bpy.types.Context) -> Results | None:
    return _latest if _latest and _latest.scene == context.scene.name else None


def selected(context: bpy.types.Context) -> Finding | None:
    results, index = current(context), context.window_manager.lighttight_row
    return results.findings[index] if results and 0 <= index < len(results.findings) else None


def selected_place(context: bpy.types.Context) -> Place | None:
    results, finding = current(context), selected(context)
    return finding.places[results.place] if results and finding else None


def publish(results: Results | None) -> None:
    global _latest
    _latest = results
    manager = bpy.context.window_manager
    manager.lighttight_row = -1
    manager.lighttight_rows.clear()
    for finding in results.findings if results else []:
        # The list's search box looks in this name.
        manager.lighttight_rows.add().name = " ".join([finding.title, finding.standing, *finding.places[0].nodes])


def go_to(context: bpy.types.Context, place: int) -> None:
    results, finding = current(context), selected(context)
    if results and finding:
        results.place = place % len(finding.places)
        results.unselectable = focus_on(context, finding.places[results.place])


def register() -> None:
    manager = bpy.types.WindowManager
    manager.lighttight_rows = bpy.props.CollectionProperty(type=bpy.types.PropertyGroup)
    manager.lighttight_row = bpy.props.IntProperty(
        name="Finding",
        description="Click to select its objects and look at it",
        default=-1,
        update=lambda _, context: go_to(context, 0),
    )


def unregister() -> None:
    publish(None)
    del bpy.types.WindowManager.lighttight_row
    del bpy.types.WindowManager.lighttight_rows
