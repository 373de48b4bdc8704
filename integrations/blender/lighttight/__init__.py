"""Lighttight in Blender. The program does the work; the add-on exports the level, runs it, and shows the result."""

from . import keys, preferences, results, tasks
from .ui import key_panel, operators, overlay, panels

# Blender 3 reads this, and 4.2 and later read blender_manifest.toml.
bl_info = {
    "name": "Lighttight",
    "description": "Find the places where light leaks into a level",
    "author": "The Lighttight project",
    "version": (0, 2, 0),
    "blender": (3, 4, 0),
    "location": "3D Viewport > Sidebar > Lighttight",
    "category": "Lighting",
}

_MODULES = (preferences, keys, results, tasks, operators, panels, key_panel, overlay)


def register() -> None:
    for module in _MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        module.unregister()
