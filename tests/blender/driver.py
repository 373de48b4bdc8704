"""Installs the add-on and runs each test of addon_tests.py. A test yields whenever Blender should have a turn."""

import os
import sys
import time
import traceback
from pathlib import Path

import bpy

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parent))
BUILD, WORK = map(Path, sys.argv[sys.argv.index("--") + 1 :])


def install():
    """As a user does, and gives the add-on's module."""
    archive = str(BUILD / "lighttight-blender.zip")
    if bpy.app.version >= (4, 2):
        bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
        return sys.modules["bl_ext.user_default.lighttight"]
    bpy.ops.preferences.addon_install(filepath=archive)
    bpy.ops.preferences.addon_enable(module="lighttight")
    return sys.modules["lighttight"]


def run_all():
    sys.modules["lighttight"] = install()
    if "BLENDER" in os.environ:  # a script, without which that Blender does not start
        sys.modules["lighttight"].commands.BLENDER = os.environ["BLENDER"]
    import addon_tests

    for name, test in vars(addon_tests).items():
        if name.startswith("test_"):
            started = time.monotonic()
            yield from test(WORK)
            print(f"passed in {time.monotonic() - started:.1f} s: {name}", flush=True)
    print("all passed", flush=True)
    bpy.ops.wm.quit_blender()


def take_turn():
    try:
        with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
            next(steps)
    except StopIteration:
        return None
    except Exception:
        traceback.print_exc()
        if addon := sys.modules.get("lighttight"):
            addon.tasks.cancel()
        os._exit(1)
    return 0.05


bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.use_save_prompt = False
bpy.context.preferences.system.viewport_aa = "OFF"  # which is slow with no GPU
steps = run_all()
bpy.app.timers.register(take_turn, first_interval=0.1, persistent=True)
