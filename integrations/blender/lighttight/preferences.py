"""Where the program is, and where a scene is exported to."""

import os
import shutil
from pathlib import Path

import bpy

from .errors import LighttightError


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    program: bpy.props.StringProperty(
        name="Program",
        description="The lighttight program. Leave this empty if it is in the add-on's folder or on the PATH",
        subtype="FILE_PATH",
    )

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.prop(self, "program")


def preferences() -> Preferences:
    own: Preferences = bpy.context.preferences.addons[__package__].preferences
    return own


def find_program() -> str:
    chosen: str = preferences().program
    beside = Path(__file__).with_name("lighttight.exe" if os.name == "nt" else "lighttight")
    names: list[str] = [os.path.expanduser(bpy.path.abspath(chosen))] if chosen else [str(beside), "lighttight"]
    for name in names:
        if program := shutil.which(name):
            return os.path.abspath(program)
    if chosen:
        raise LighttightError(f"There is no program at {chosen}. Set Program to the file named {beside.name}.")
    raise LighttightError("The lighttight program is not on the PATH. Install it, or set Program to where it is.")


def temporary_folder() -> Path:
    """Blender deletes it when it quits."""
    return Path(bpy.app.tempdir) / "lighttight"


def level_path(scene: bpy.types.Scene) -> Path:
    """The file that the scene is exported to. Its side file lies beside it."""
    chosen = os.path.expanduser(scene.lighttight_level)
    if not chosen:
        return Path(bpy.data.filepath).with_suffix(".glb") if bpy.data.filepath else temporary_folder() / "untitled.glb"
    if not bpy.data.filepath and (chosen.startswith("//") or not os.path.isabs(chosen)):
        raise LighttightError("The export's path is relative to the .blend file. Save that first.")
    path = Path(os.path.normpath(Path(bpy.data.filepath).parent / bpy.path.abspath(chosen)))
    if path.suffix.lower() != ".glb":
        raise LighttightError(f"Cannot export to {chosen}. Give a name that ends in .glb.")
    return path


def register() -> None:
    bpy.utils.register_class(Preferences)
    bpy.types.Scene.lighttight_level = bpy.props.StringProperty(
        name="Export to",
        description="The .glb file that is written and checked. If this is empty, it lies beside the .blend file",
        subtype="FILE_PATH",
        # From 4.5 on, a path that starts with // has to be allowed.
        options={"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set(),
    )


def unregister() -> None:
    del bpy.types.Scene.lighttight_level
    bpy.utils.unregister_class(Preferences)
