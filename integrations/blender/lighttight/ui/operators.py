"""The buttons."""

import sys
from pathlib import Path

import bpy

from .. import commands, results, tasks
from ..commands import Level
from ..errors import LighttightError
from ..export import export_level, is_foreign
from ..preferences import level_path, temporary_folder

_UNSHOWN = {"HIDDEN", "SKIP_SAVE"}


class _Reporting:
    """An operator whose failure is told in the panel, where it stays, and to a script that called it."""

    def run(self, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def execute(self: bpy.types.Operator, context: bpy.types.Context) -> set[str]:
        try:
            self.run(context)
        except (LighttightError, OSError) as error:
            tasks.tell(str(error), failed=True)
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class _Exporting(_Reporting):
    """An operator that exports the level first."""

    replace: bpy.props.BoolProperty(
        name="Replace",
        description="Write over a file that is not the add-on's own export of this scene",
        options=_UNSHOWN,
    )

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        return tasks.state.task is None

    def invoke(self: bpy.types.Operator, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        try:
            self.replace = is_foreign(Level.of(context.scene).path, context.scene)
        except LighttightError:
            self.replace = False  # and execute() tells why
        outcome: set[str] = (
            context.window_manager.invoke_props_dialog(self, width=380) if self.replace else self.execute(context)
        )
        return outcome

    def draw(self: bpy.types.Operator, context: bpy.types.Context) -> None:
        self.layout.label(text=f"Replace {level_path(context.scene).name}?", icon="ERROR", translate=False)
        self.layout.label(text="It is not this add-on's export of this scene.")
        self.layout.label(text="To keep it, press Esc and choose another file in Settings.")

    def export(self, context: bpy.types.Context) -> Level:
        level = Level.of(context.scene)
        if not self.replace and is_foreign(level.path, context.scene):
            raise LighttightError(
                f"{level.path} is not this add-on's export of this scene. Choose another in Settings."
            )
        level.losses = export_level(context, level.path)
        return level


class Check(_Exporting, bpy.types.Operator):
    """Export the level and look for light leaks. You can go on working meanwhile"""

    bl_idname = "lighttight.check"
    bl_label = "Check Level"

    def run(self, context: bpy.types.Context) -> None:
        tasks.start("Checking", commands.check(self.export(context)))


class CheckLight(_Exporting, bpy.types.Operator):
    """Render the rooms with the scene's own engine, and compare the pictures with the true light"""

    bl_idname = "lighttight.check_light"
    bl_label = "Check Light"

    count: bpy.props.IntProperty(name="Count", description="The most shots; 0 is automatic", min=0, options=_UNSHOWN)
    size: bpy.props.StringProperty(name="Size", description="Of each picture", default="480x270", options=_UNSHOWN)
    output: bpy.props.StringProperty(name="Output", description="A folder for pictures and report", options=_UNSHOWN)

    def run(self, context: bpy.types.Context) -> None:
        folder = Path(bpy.path.abspath(self.output)).resolve() if self.output else temporary_folder() / "shots"
        flags = [f"--{key}={getattr(self, key)}" for key in ("count", "size") if getattr(self, key)]
        tasks.start("Checking", commands.check_light(self.export(context), folder, flags))


class Finish(bpy.types.Operator):
    """Wait for the check, print its findings, and quit Blender with the status that the program would give"""

    bl_idname = "lighttight.finish"
    bl_label = "Finish"
    bl_options = {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        tasks.wait()
        found = results.current(context)
        if tasks.state.failed or not found:
            print(f"error: {tasks.state.message or 'No check was started.'}", file=sys.stderr, flush=True)
            sys.exit(2)
        for warning in found.warnings:
            print(f"warning: {warning}", file=sys.stderr)
        for finding in found.findings:
            print(f"{finding.standing}: {finding.kind}: {finding.message}")
        errors = sum(finding.standing == "error" for finding in found.findings)
        print(f"Errors: {errors}.", flush=True)
        sys.exit(1 if errors else 0)


class Plug(_Exporting, bpy.types.Operator):
    """Add a small mesh that closes this crack, in the colour of its rim"""

    bl_idname = "lighttight.plug"
    bl_label = "Plug"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        finding = results.selected(context)
        return finding is not None and finding.can_be_plugged and tasks.state.task is None

    def run(self, context: bpy.types.Context) -> None:
        if finding := results.selected(context):
            tasks.start("Plugging", commands.plug(self.export(context), finding))


class Infer(_Exporting, bpy.types.Operator):
    """Add the areas, portals and scene boxes that the level lacks, as wireframes. Those that it has stay as they are"""

    bl_idname = "lighttight.infer"
    bl_label = "Infer Volumes"

    def run(self, context: bpy.types.Context) -> None:
        tasks.start("Inferring", commands.infer(self.export(context)))


class View(_Exporting, bpy.types.Operator):
    """Export the level and open it in Lighttight's viewer, which then reloads it on each check"""

    bl_idname = "lighttight.view"
    bl_label = "Open in Viewer"

    def run(self, context: bpy.types.Context) -> None:
        tasks.open_viewer(self.export(context).command("view"))


class Cancel(bpy.types.Operator):
    """Stop Lighttight. The findings of the last check stay"""

    bl_idname = "lighttight.cancel"
    bl_label = "Cancel"

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        return tasks.state.task is not None

    def execute(self, _context: bpy.types.Context) -> set[str]:
        tasks.cancel()
        return {"FINISHED"}


class Accept(_Reporting, bpy.types.Operator):
    """Let this finding stay. It is kept in the level's side file, and counts again if it grows much worse"""

    bl_idname = "lighttight.accept"
    bl_label = "Accept"
    bl_property = "reason"

    reason: bpy.props.StringProperty(name="Reason", description="Why the finding may stay")

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        found, finding = results.current(context), results.selected(context)
        if found and found.level.parent == temporary_folder():
            cls.poll_message_set("Save the .blend file and check again, so that there is a place to keep this")
            return False
        return finding is not None and finding.accepted is None and tasks.state.task is None

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        outcome: set[str] = context.window_manager.invoke_props_dialog(self)
        return outcome

    def run(self, context: bpy.types.Context) -> None:
        found, finding = results.current(context), results.selected(context)
        if not self.reason.strip():
            raise LighttightError("Give a reason why the finding may stay.")
        if found and finding:
            level = Level.of(context.scene)
            level.path = found.level
            tasks.start("Accepting", commands.accept(level, found.report, finding, self.reason))


class Step(bpy.types.Operator):
    """Go to another place that has the same fault"""

    bl_idname = "lighttight.step"
    bl_label = "Other Place"

    by: bpy.props.IntProperty(default=1, options={"HIDDEN"})

    def execute(self, context: bpy.types.Context) -> set[str]:
        if found := results.current(context):
            results.go_to(context, found.place + self.by)
        return {"FINISHED"}


register, unregister = bpy.utils.register_classes_factory(
    (Check, CheckLight, Finish, Plug, Infer, View, Cancel, Accept, Step)
)
