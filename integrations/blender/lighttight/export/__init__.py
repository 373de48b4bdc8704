"""Writes what a render would show, and the volumes, as a .glb file."""

from .level import export_level, is_foreign, metres_per_unit

__all__ = ["export_level", "is_foreign", "metres_per_unit"]
