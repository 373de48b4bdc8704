"""Runs the program in the background. A timer watches it, so Blender stays free, and all happens on the main thread."""

import time
from collections.abc import Generator
from dataclasses import dataclass

import bpy

from . import results
from .errors import LighttightError
from .process import Process

# A task yields each command that it wants run, and is sent the process once that has ended well. It returns a line
# for the user.
Steps = Generator[list[str], Process, str]

_INTERVAL = 0.1  # seconds


@dataclass
class Task:
    title: str
    steps: Steps
    process: Process


@dataclass
class State:
    task: Task | None = None
    viewer: Process | None = None
    viewed: list[str] | None = None  # the viewer's command
    message: str = ""  # how the last task ended
    failed: bool = False


state = State()


def tell(message: str, *, failed: bool = False) -> None:
    state.message, state.failed = message, failed
    _redraw()


def start(title: str, steps: Steps) -> None:
    state.task = Task(title, steps, Process(next(steps)))
    tell("")
    _watch()


def open_viewer(command: list[str]) -> None:
    """One that is open on the same level stays, as it follows the file by itself."""
    if state.viewer and state.viewed == command:
        tell("The viewer is open, and reloads the level.")
        return
    if state.viewer:
        state.viewer.abandon()  # it may hold edits that are not saved
        state.viewer = None
    state.viewer, state.viewed = Process(command), command
    tell("")
    _watch()


def cancel() -> None:
    if task := state.task:
        state.task = None
        task.process.kill()
        task.steps.close()
        tell("Cancelled.")


def wait() -> None:
    """Blocks until the task has ended. It is for scripts, since no timer runs while one does."""
    while state.task:
        time.sleep(_INTERVAL)
        _poll()


def _watch() -> None:
    if not bpy.app.timers.is_registered(_poll):
        bpy.app.timers.register(_poll, first_interval=_INTERVAL, persistent=True)


def _poll() -> float | None:
    for poll in (_poll_task, _poll_viewer):
        try:
            poll()
        except (LighttightError, OSError) as error:
            tell(str(error), failed=True)
    return _INTERVAL if state.task or state.viewer else None


def _poll_task() -> None:
    task, state.task = state.task, None  # so that it is over if anything below raises
    if not task:
        return
    shown = task.process.stage, task.process.percent
    try:
        if task.process.poll():
            task.process = Process(task.steps.send(task.process))
    except StopIteration as end:
        tell(end.value)
        return
    state.task = task
    if shown != (task.process.stage, task.process.percent):
        _redraw(only="UI")


def _poll_viewer() -> None:
    viewer, state.viewer = state.viewer, None
    if viewer and not viewer.poll():
        state.viewer = viewer


def _redraw(only: str | None = None) -> None:
    """`only` is a type of region. Drawing a large level again for each step of the progress would slow the check."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions if area.type == "VIEW_3D" else []:
                if only in (None, region.type):
                    region.tag_redraw()


@bpy.app.handlers.persistent
def _forget(*_: object) -> None:
    """Another .blend file is about to be opened."""
    cancel()
    tell("")
    results.publish(None)


def register() -> None:
    bpy.app.handlers.load_pre.append(_forget)


def unregister() -> None:
    bpy.app.handlers.load_pre.remove(_forget)
    cancel()
    if state.viewer:
        state.viewer.abandon()
        state.viewer = None
    if bpy.app.timers.is_registered(_poll):
        bpy.app.timers.unregister(_poll)
