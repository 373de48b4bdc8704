"""The add-on in real Blender, with the real program. The tests run in order, and each goes on from the one before."""

import json
import os
import signal
import subprocess
from pathlib import Path

import bpy
import lighttight
import numpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector
from support import (
    add_box,
    check,
    click,
    fake_program,
    findings,
    finish,
    gap_pixels,
    info,
    open_level,
    redraw,
    refusal,
    selection,
    show_panels,
    state,
    viewport,
)

HERE = Path(__file__).parent
ops = bpy.ops.lighttight

# The house's two faults, as it was modelled in Blender: the objects, and a box round the gap. One roof piece is 1 cm
# off the grid, and one wall ends at 2.75 m, under a cornice.
RIDGE = {"SM_Roof_offgrid", "SM_Roof.012"}, (10, 2.95, 7.9), (12, 3.05, 8.3)
CORNICE = {"SM_Cornice", "SM_Wall_pantry_short"}, (11.8, 0, 2.7), (12.15, 2, 2.85)


def is_in(point, fault, slack=0.0):
    return all(low - slack <= value <= high + slack for value, low, high in zip(point, *fault[1:], strict=True))


def crack_at(fault):
    (crack,) = (finding for finding in findings() if is_in(finding.places[0].position, fault))
    assert crack.kind == "crack"
    return crack


def test_the_versions_agree(_work):
    version = subprocess.run(["lighttight", "--version"], capture_output=True, text=True, check=True).stdout.split()[1]
    folder = Path(lighttight.__file__).parent
    assert f'\nversion = "{version}"' in (folder / "blender_manifest.toml").read_text()
    assert f'"version": ({version.replace(".", ", ")})' in (folder / "__init__.py").read_text()
    show_panels()
    yield


def test_a_file_of_the_users_is_not_replaced_unasked(work):
    source = (HERE / "modular-house.glb").read_bytes()
    (work / "house.glb").write_bytes(source)
    open_level(work / "house.blend", work / "house.glb")
    assert "not this add-on's export" in refusal(ops.check)
    assert (work / "house.glb").read_bytes() == source
    ops.check(replace=True)
    assert (work / "house.glb").read_bytes() != source
    yield


def test_a_check_runs_in_the_background_and_finds_the_two_cracks(_work):
    assert state.task and not ops.check.poll()
    assert (yield from finish()), "no progress was shown"
    assert [finding for finding in findings() if finding.standing == "error"] in (
        [crack_at(RIDGE), crack_at(CORNICE)],
        [crack_at(CORNICE), crack_at(RIDGE)],
    )


def test_a_click_selects_the_objects_and_shows_the_gap(_work):
    assert len((yield from gap_pixels())) == 0  # the control
    area, region = viewport()
    view = area.spaces.active.region_3d
    for fault in (CORNICE, RIDGE):
        click(crack_at(fault))
        assert selection() == fault[0]
        place = crack_at(fault).places[0]
        ends = [end for line in place.outline for end in line]
        assert all(is_in(end, fault, 0.4) for end in ends)  # a gap's line may run on for 35 cm
        assert max((one - other).length for one in ends for other in ends) > 1.5

        pixels = yield from gap_pixels()
        on_screen = location_3d_to_region_2d(region, view, place.position)
        assert (on_screen - Vector((region.width, region.height)) / 2).length < region.height / 4
        assert len(pixels) > 200
        start, end = max(place.outline, key=lambda line: (line[1] - line[0]).length)
        assert numpy.linalg.norm(pixels - location_3d_to_region_2d(region, view, (start + end) / 2), axis=1).min() < 15
        eye = view.view_matrix.inverted().translation
        assert 10 < eye.x < 12 and 0 < eye.y < 6, f"the eye at {eye} is not in the room"


def test_cancel_ends_the_program_and_keeps_the_findings(_work):
    before = findings()
    ops.check()
    child = state.task.process._child
    child.send_signal(signal.SIGSTOP)  # or it might end while a slow machine draws the window
    yield
    ops.cancel()
    assert child.returncode == -signal.SIGKILL
    assert findings() is before and ops.check.poll()


def test_a_plug_closes_its_crack_and_no_other(_work):
    click(crack_at(CORNICE))
    ops.plug()
    yield from finish()
    assert not state.failed, state.message
    (plug,) = bpy.data.collections["Plugs"].objects
    assert is_in(plug.location, CORNICE, 0.1) and plug.data.materials
    assert (yield from check()) == [crack_at(RIDGE)]
    bpy.data.objects.remove(plug)
    assert len((yield from check())) == 2  # the control


def test_one_crack_is_fixed_and_the_other_accepted(work):
    reason = '--quiet; $(a vent) "für Luft"'
    click(crack_at(CORNICE))
    assert "reason" in refusal(ops.accept, reason=" ")
    ops.accept(reason=reason)
    yield from finish()
    assert json.loads((work / "house.lighttight.json").read_text())["accepted"] == {crack_at(CORNICE).id: reason}
    yield from redraw()

    roof = bpy.data.objects["SM_Roof_offgrid"]
    assert abs(roof.location.y + 0.01) < 1e-6
    roof.location.y = 0
    assert (yield from check()) == []
    assert [finding for finding in findings() if finding.kind == "crack"] == [crack_at(CORNICE)]
    assert crack_at(CORNICE).accepted == reason


def test_inferred_volumes_come_as_wireframes_and_go_out_again(work):
    shed = {"name": "shed", "translation": [30, 1, 1], "LT_scene_box": {"box": [2, 2, 2]}}
    side_file = work / "house.lighttight.json"
    side_file.write_text(json.dumps(json.loads(side_file.read_text()) | {"volumes": [shed]}))
    before = set(bpy.data.objects)
    ops.infer()
    yield from finish()
    added = set(bpy.data.objects) - before
    assert added == set(bpy.data.collections["Lighttight"].all_objects), state.message
    assert all(obj.display_type == "WIRE" and obj.hide_render for obj in added)
    assert "SCENEBOX_shed" not in bpy.data.objects, "the side file's volume would count twice"

    # The pantry is the room of 2 by 2 m at the east end of the ground floor.
    bpy.context.view_layer.update()
    areas = list(bpy.data.collections["Areas"].objects)
    (pantry,) = (obj for obj in areas if (obj.matrix_world.translation - Vector((11, 1, 1.4))).length < 0.2)
    assert (pantry.dimensions - Vector((1.9, 1.9, 2.9))).length < 0.4 and len(pantry.data.polygons) == 6

    bpy.data.collections["Areas"].hide_render = True
    known = [finding.id for finding in findings()]
    yield from check()
    assert [finding.id for finding in findings()] == known, "the volumes have changed on the way"
    level = info(work / "house.glb")
    assert len(level["areas"]) == len(areas) >= 7
    assert len(level["portals"]) == len(bpy.data.collections["Portals"].objects) >= 15
    assert len(level["sceneBoxes"]) == len(areas) + 1
    assert all(obj.hide_render and len(obj.users_collection) == 1 for obj in added)


def test_the_fields_read_and_write_the_keys(work):
    portal, box, area = (bpy.data.objects[name] for name in ("PORTAL_window_1", "SCENEBOX_room_1", "VIS_room_1"))
    assert portal.lighttight_open and not portal.lighttight_door and "exterior" in portal.lighttight_joins
    portal.lighttight_open, portal.lighttight_door, portal.lighttight_joins = False, True, ""
    assert portal["door"] and "joins" not in portal
    box["exposure"], box["tint"], box["glare"] = "2.5", "(1, 0.5, 0)", "bright"
    assert (box.lighttight_exposure, box.lighttight_tint[:], box.lighttight_glare) == (2.5, (1, 0.5, 0), 0)
    box.lighttight_glare, box.lighttight_tint, area.lighttight_cellSize = 1.5, (0, 1, 0), 0.1
    assert (box["glare"], box["tint"][:], area["cellSize"]) == (1.5, (0, 1, 0), 0.25)

    triangles = info(work / "house.glb")["triangles"]
    crate = bpy.data.objects["SM_Crate"]
    crate.lighttight_role = "ignore"
    lighttight.export.export_level(bpy.context, work / "house.glb")
    level = info(work / "house.glb")
    # The front door's leaf is shut.
    assert {entry["name"] for entry in level["portals"] if not entry["open"]} == {"window_1", "doorway_2"}
    assert level["triangles"] == triangles - len(crate.data.polygons)
    for obj in (portal, box, area, crate):
        bpy.context.view_layer.objects.active = obj
        yield from redraw()


def test_a_kit_level_is_exported_as_it_renders(work):
    """Two huts of one instanced collection, whose roof is 2 cm short. The level's unit is the centimetre."""
    open_level(work / "huts.blend")
    scene = bpy.context.scene
    scene.unit_settings.scale_length = 0.01
    kit = bpy.data.collections.new("Kit")
    scene.collection.children.link(kit)
    for x in (-20, 400):
        add_box("Wall", (x, -20, -20), (x + 20, 320, 250), kit)
    for y in (-20, 300):
        add_box("Wall", (0, y, -20), (400, y + 20, 250), kit)
    add_box("Blockout", (0, 0, -20), (400, 300, 300), kit).hide_render = True
    add_box("Roof", (-20, 2, 250), (420, 320, 270), kit)
    bpy.context.view_layer.layer_collection.children["Kit"].exclude = True
    for name, x in (("Hut A", 1000), ("Hut B", 2000)):
        hut = bpy.data.objects.new(name, None)
        hut.instance_type, hut.instance_collection, hut.location = "COLLECTION", kit, (x, 500, 0)
        scene.collection.objects.link(hut)
    ground = add_box("Ground", (500, 0, -40), (1750, 1500, -20), scene.collection)
    ground.modifiers.new("Twice", "ARRAY")
    bpy.ops.object.mode_set(mode="EDIT")

    (crack,) = yield from check()
    assert ground.mode == "EDIT"
    assert info(work / "huts.glb")["triangles"] == 12 * (2 * 5 + 2)
    assert len(crack.places) == 2
    click(crack)
    seen = {}
    for _ in crack.places:
        (name,) = selection()
        seen[name] = lighttight.results.selected_place(bpy.context).position
        yield from redraw()
        ops.step()
    assert is_in(seen["Hut A"], (None, (1000, 495, 245), (1400, 505, 275)))
    assert is_in(seen["Hut B"], (None, (2000, 495, 245), (2400, 505, 275)))


def test_a_gap_is_drawn_by_its_lines_and_any_other_fault_by_its_box(work):
    report = json.loads(lighttight.results.current(bpy.context).report.read_text())
    report["scenes"][0]["settings"]["scene.scale"] = 1
    fault = {key: report["findings"][0][key] for key in ("id", "severity", "area", "position", "nodes", "message")}
    fault |= {"kind": "new-kind", "bounds": {"min": [0, 0, 0], "max": [1, 2, 3]}}
    report["findings"] = [fault | {"gap": [[[0, 0, 0], [1, 2, 3]]]}, fault]
    (work / "report.json").write_text(json.dumps(report))
    gap, box = (finding.places[0].outline for finding in lighttight.report.read_findings(work / "report.json"))
    assert gap == [(Vector((0, 0, 0)), Vector((1, -3, 2)))]
    assert sorted((end - start).length for start, end in box) == [1] * 4 + [2] * 4 + [3] * 4
    yield


def test_cycles_leaks_where_a_lamp_has_no_shadow(work):
    """Two sealed rooms, of which the west one has a lamp. The level's unit is the decimetre."""
    open_level(work / "rooms.blend")
    scene = bpy.context.scene
    scene.unit_settings.scale_length = 0.1
    scene.render.engine, scene.cycles.samples = "CYCLES", 8
    for x in (-2, 30, 62):
        add_box("Wall", (x, -2, -2), (x + 2, 32, 27))
    for y in (-2, 30):
        add_box("Wall", (0, y, -2), (62, y + 2, 27))
    for z in (-2, 25):
        add_box("Slab", (0, 0, z), (62, 30, z + 2))
    bpy.ops.object.light_add(type="POINT", location=(20, 10, 18))
    lamp = bpy.context.view_layer.objects.active
    lamp.data.energy = 5000
    flags = {"count": 4, "size": "128x72"}

    def give_shadow(has_shadow):
        lamp.data.use_shadow = has_shadow
        if bpy.app.version < (4, 2):
            lamp.data.cycles.cast_shadow = has_shadow

    give_shadow(False)
    objects = set(bpy.data.objects)
    ops.check_light(**flags)
    assert "taking the shots" in (yield from finish())
    assert not state.failed, state.message
    (leak,) = findings()
    click(leak)
    assert leak.kind == "engine-leak" and selection() and not ops.plug.poll()
    assert 32 < leak.places[0].viewpoint[0].x < 62, "it is not seen from the east room"
    assert lighttight.results.current(bpy.context).page.exists()
    assert set(bpy.data.objects) == objects and bpy.data.filepath == str(work / "rooms.blend")
    yield from redraw()

    # The control, from a command line.
    give_shadow(True)
    bpy.ops.wm.save_mainfile()
    blender = lighttight.commands.BLENDER
    script = f"import bpy, sys; bpy.ops.preferences.addon_enable(module={lighttight.__name__!r}); "
    script += f"sys.modules[{lighttight.__name__!r}].commands.BLENDER = {blender!r}; "
    script += f"bpy.ops.lighttight.check_light(output='//shots', **{flags}); bpy.ops.lighttight.finish()"
    words = [blender, "--background", bpy.data.filepath, "--python-expr", script]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 0 and "Errors: 0." in done.stdout, done.stdout + done.stderr
    assert json.loads((work / "shots/shots.json").read_text())["engine"] == "blender-cycles"


def test_the_viewer_is_opened_once_on_the_file_that_each_check_replaces(work):
    """That the real viewer follows its file is tested in tests/window."""
    preferences = lighttight.preferences.preferences()
    script = 'echo "$1 $2" >>"$0.log"; read -r words <"$0.fifo"; echo "error: $words" >&2; exit 3'
    preferences.program = fake_program(work / "viewer", script)
    os.mkfifo(work / "viewer.fifo")
    ops.view()
    ops.view()
    yield
    (work / "viewer.fifo").write_text("there is no OpenGL\n")
    while state.viewer:
        yield
    assert (work / "viewer.log").read_text() == f"view {lighttight.results.current(bpy.context).level}\n"
    assert state.failed and state.message == "there is no OpenGL"


def test_each_failure_is_told(work):
    preferences = lighttight.preferences.preferences()
    preferences.program = str(work / "absent")
    assert "There is no program at" in refusal(ops.check)
    yield from redraw()
    for script, words in (
        ("kill -KILL $$", "was killed"),
        ("echo odd >&2; exit 7", "status 7. odd"),
        ("", "no report"),
    ):
        preferences.program = fake_program(work / "fake", script)
        ops.check()
        yield from finish()
        assert state.failed and words in state.message, state.message
    preferences.program = ""

    scene = bpy.context.scene
    for path, words in (("//huts.blend", "ends in .glb"), ("//huts.blend/level.glb", "Cannot write")):
        scene.lighttight_level = path
        assert words in refusal(ops.check)
    scene.lighttight_level = ""

    open_level(work / "empty.blend")
    ops.check()
    yield from finish()
    assert state.failed and "empty.glb" in state.message, state.message
    yield from redraw()


def test_an_unsaved_file_is_checked_and_another_file_ends_the_check(work):
    assert lighttight.results.current(bpy.context)
    ops.check()
    bpy.ops.wm.read_homefile()
    assert not state.task and not lighttight.results.current(bpy.context)
    yield
    assert (yield from check()) == []  # Blender's cube
    assert not list(work.glob("untitled*"))


def test_turning_it_off_leaves_nothing(_work):
    ops.check()
    child = state.task.process._child
    bpy.ops.preferences.addon_disable(module=lighttight.__name__)
    assert child.returncode is not None and not hasattr(bpy.types.Object, "lighttight_door")
    yield from redraw()
