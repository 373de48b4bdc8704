@tool
extends EditorPlugin
## Bakes and checks the open scene, and says when its bake is stale.

signal finished

const CommandLine := preload("command_line.gd")
const Dock := preload("dock.gd")
const Focus := preload("focus.gd")
const GI := preload("../in_place/gi.gd")
const Job := preload("job.gd")
const Packing := preload("packing.gd")
const Survey := preload("survey.gd")

## How long after the last edit the scene is compared with its bake.
const SETTLING_SECONDS := 1.0

var dock: Dock
var job: Job

var _focus := Focus.new()
var _packing := Packing.new()
var _settling := Timer.new()
## Of the findings in the dock: the node that was checked, and the paths from it by their names in the report.
var _checked: Node
var _paths := {}


func _enter_tree() -> void:
	var settings := EditorInterface.get_editor_settings()
	if not settings.has_setting(Job.PROGRAM_SETTING):
		settings.set_setting(Job.PROGRAM_SETTING, "lighttight")
	settings.set_initial_value(Job.PROGRAM_SETTING, "lighttight", false)
	settings.add_property_info({name = Job.PROGRAM_SETTING, type = TYPE_STRING, hint = PROPERTY_HINT_GLOBAL_FILE})
	dock = Dock.new()
	dock.pressed.connect(_on_pressed)
	dock.finding_chosen.connect(_on_finding_chosen)
	add_control_to_dock(DOCK_SLOT_RIGHT_BL, dock)
	add_export_plugin(_packing)


func _ready() -> void:
	_settling.one_shot = true
	_settling.timeout.connect(compare_with_bake)
	add_child(_settling)
	var settle := _settling.start.bind(SETTLING_SECONDS)
	get_undo_redo().history_changed.connect(settle)
	get_undo_redo().version_changed.connect(settle)
	EditorInterface.get_resource_filesystem().filesystem_changed.connect(settle)
	scene_changed.connect(settle.unbind(1))
	scene_changed.connect(_focus.clear.unbind(1))
	if CommandLine.is_asked_for():
		get_tree().quit(await CommandLine.run(_job_for))


func _exit_tree() -> void:
	if job:
		job.cancel()
	_focus.clear()
	remove_export_plugin(_packing)
	remove_control_from_docks(dock)
	dock.queue_free()


func _notification(what: int) -> void:
	if what == NOTIFICATION_APPLICATION_FOCUS_IN and _settling.is_inside_tree():
		_settling.start(SETTLING_SECONDS)  # the viewer may have changed the side file


func compare_with_bake() -> void:
	var scene := EditorInterface.get_edited_scene_root()
	var gi := _own_gi()
	if gi and gi.data:
		gi.is_stale = gi.data.fingerprint != Job.fingerprint_of(Survey.new(gi.get_parent()), scene.scene_file_path, gi.settings)
	dock.show_stale(gi != null and gi.data != null and gi.is_stale)


# Not one of an instanced scene, which is baked there.
func _own_gi() -> GI:
	var scene := EditorInterface.get_edited_scene_root()
	for node in scene.find_children("*", "Node3D") if scene else []:
		if node is GI and node.owner == scene:
			return node
	return null


# The node that is the level.
func _level_of(scene: Node) -> Node:
	return _own_gi().get_parent() if _own_gi() else scene


func _job_for(scene: Node) -> Job:
	return Job.new(_level_of(scene), scene.scene_file_path, _own_gi().settings if _own_gi() else PackedStringArray())


func _on_pressed(action: StringName) -> void:
	var scene := EditorInterface.get_edited_scene_root()
	if job:
		if action == &"Cancel":
			job.cancel()
		return
	if not scene or scene.scene_file_path.is_empty():
		dock.tell("Save the scene first, as its light is kept beside it.")
		return
	var gi := _add_gi(scene) if action == &"Bake" and not _own_gi() else _own_gi()
	var root := _level_of(scene)
	job = _job_for(scene)
	job.progressed.connect(dock.show_progress)
	dock.show_progress("reading the scene", 0.0)
	var outcome := ""
	match action:
		&"Bake":
			outcome = await _bake(gi, scene.scene_file_path.get_basename() + ".lighttight.res")
		&"Check":
			outcome = await _check(root)
		&"Check Light":
			outcome = await _check(root, Job.shots_folder(scene.scene_file_path))
		&"Plug":
			outcome = await _plug(scene, root)
		&"View":
			await job.view()
	if is_inside_tree():
		dock.tell(job.error if job.error else outcome)
	job = null
	finished.emit()


func _add_gi(scene: Node) -> GI:
	var gi := GI.new()
	gi.name = "LighttightGI"
	for world: WorldEnvironment in scene.find_children("*", "WorldEnvironment").slice(0, 1):
		gi.world_environment = world
	var history := get_undo_redo()
	history.create_action("Add LighttightGI", UndoRedo.MERGE_DISABLE, scene)
	history.add_do_method(scene, &"add_child", gi, true)
	history.add_do_property(gi, &"owner", scene)
	history.add_do_reference(gi)
	history.add_undo_method(scene, &"remove_child", gi)
	history.commit_action()
	return gi


func _bake(gi: GI, path: String) -> String:
	var data := await job.bake()
	if not data:
		return ""
	var saved := ResourceSaver.save(data, path, ResourceSaver.FLAG_COMPRESS)
	if saved != OK:
		return "Cannot write %s: %s." % [path, error_string(saved)]
	data.take_over_path(path)
	if not is_instance_valid(gi):
		return "The scene was closed meanwhile. Its light is in %s." % path
	var history := get_undo_redo()
	history.create_action("Bake Lighttight", UndoRedo.MERGE_DISABLE, gi)
	history.add_do_property(gi, &"data", data)
	history.add_undo_property(gi, &"data", gi.data)
	history.commit_action()
	compare_with_bake()
	if job.warnings:
		dock.list([], job.warnings)
	return "Baked. Rooms: %d. Doors: %d." % [gi.bake.data.areas.size() - 1, gi.get_doors().size()] if gi.bake else ""


# With a folder for the shots, it checks Godot's light, and else the level.
func _check(root: Node, shots := "") -> String:
	var findings := await job.check_light(shots) if shots else await job.check()
	if job.error or not is_instance_valid(root):
		return ""
	_checked = root
	_paths.clear()
	for piece in job.survey.pieces + job.survey.volumes + job.survey.lamps:
		_paths[piece.name] = piece.path
	_focus.clear()
	dock.list(findings, job.warnings, shots.path_join("report/index.html") if shots else "")
	var standing := findings.filter(func(finding: Dictionary) -> bool: return "accepted" not in finding)
	var errors := standing.filter(func(finding: Dictionary) -> bool: return finding.severity == "error").size()
	return "Errors: %d. Warnings: %d." % [errors, standing.size() - errors] if standing else "No leaks were found."


func _plug(scene: Node, root: Node) -> String:
	if root != _checked:
		return "These findings are of another scene."
	var plugs := await job.plug(dock.crack)
	if not is_instance_valid(root) or not root.is_inside_tree():
		for plug in plugs:
			plug.free()
		return "The scene was left meanwhile, so it has no plug."
	if plugs.is_empty():
		return "This crack cannot be plugged. Its message says how to close it."
	var history := get_undo_redo()
	history.create_action("Plug Crack", UndoRedo.MERGE_DISABLE, scene)
	for plug in plugs:
		history.add_do_method(root, &"add_child", plug, true)
		history.add_do_property(plug, &"owner", scene)
		history.add_do_reference(plug)
		history.add_undo_method(root, &"remove_child", plug)
	history.commit_action()
	_focus.clear()
	dock.offer_plug("")
	return "Plugs added: %d. Check again to see what is left." % plugs.size()


func _on_finding_chosen(place: Dictionary) -> void:
	if is_instance_valid(_checked) and _checked.is_inside_tree():
		_focus.go_to(_checked, _paths, place)
	elif not job:
		dock.tell("These findings are of another scene.")
