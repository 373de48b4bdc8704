@tool
extends RefCounted
## One bake or check of a scene. Each step is awaited, so the editor goes on meanwhile.

signal progressed(stage: String, fraction: float)

const Data := preload("../in_place/light_data.gd")
const Plugs := preload("plugs.gd")
const SceneGlb := preload("scene_glb.gd")
const Shots := preload("shots.gd")
const Survey := preload("survey.gd")

const PROGRAM_SETTING := "lighttight/program"
## Of each frame, for reading meshes and textures.
const MILLISECONDS := 12
## Of the program's own sky.
const SKY_LUMINANCE := 0.55

var survey: Survey
## Why it has failed, once it has.
var error := ""
var warnings := PackedStringArray()

var _tree: SceneTree
var _shots: Shots
var _scene_path: String
var _settings: PackedStringArray
var _pid := -1
var _scratch := DirAccess.create_temp("lighttight")


func _init(root: Node, scene_path: String, settings: PackedStringArray) -> void:
	survey = Survey.new(root)
	_tree = root.get_tree()
	_shots = Shots.new(root, survey)
	_scene_path = scene_path
	_settings = settings


## The scene's export. Godot ignores its folder, which also holds its side file.
static func level_path(scene_path: String) -> String:
	return ProjectSettings.globalize_path(scene_path.get_basename() + ".lighttight/level.glb")


## Where the scene's shots and their report are kept.
static func shots_folder(scene_path: String) -> String:
	return level_path(scene_path).get_base_dir().path_join("shots")


## The same for as long as a new bake would be.
static func fingerprint_of(of_scene: Survey, scene_path: String, settings: PackedStringArray) -> String:
	var side_file := level_path(scene_path).get_basename() + ".lighttight.json"
	var side: Variant = JSON.parse_string(FileAccess.get_file_as_string(side_file)) if FileAccess.file_exists(side_file) else {}
	var edits := ["settings", "nodes", "volumes", "lamps"].map(func(key: String) -> Variant: return side.get(key)) if side is Dictionary else []
	return str([of_scene.fingerprint(), settings, edits]).md5_text()


func cancel() -> void:
	error = "Cancelled."
	_shots.error = error
	if _pid >= 0:
		OS.kill(_pid)
		_pid = -1


## Null if it fails.
func bake() -> Data:
	var data := Data.new()
	data.fingerprint = fingerprint_of(survey, _scene_path, _settings)
	data.sky = _sky()
	var folder := _scratch.get_current_dir()
	if not await _export() or not await _run("export", ["--engine=godot", "--in-place", "--name=level", "--output=" + folder]):
		return null
	data.level_json = FileAccess.get_file_as_bytes(folder.path_join("levels/level/level.json"))
	data.tables = FileAccess.get_file_as_bytes(folder.path_join("levels/level/tables.dds"))
	data.colors = FileAccess.get_file_as_bytes(folder.path_join("levels/level/colors.dds"))
	if data.level_json.is_empty():
		error = "The program wrote no bake. Is the editor setting %s set to lighttight?" % PROGRAM_SETTING
		return null
	var level: Dictionary = JSON.parse_string(data.level_json.get_string_from_utf8())
	for i: int in level.get("movers", []).size():
		if survey.carriers.any(func(carrier: Dictionary) -> bool: return carrier.name == level.movers[i].name):
			data.carriers[i] = survey.carrier_named(level.movers[i].name)
	for room: Dictionary in level.movingRooms:
		var own := folder.path_join("levels/level/room%d" % data.moving_rooms.size())
		data.moving_rooms.append(survey.carrier_named(room.name).merged({
			level_json = FileAccess.get_file_as_bytes(own.path_join("level.json")),
			tables = FileAccess.get_file_as_bytes(own.path_join("tables.dds")),
			colors = FileAccess.get_file_as_bytes(own.path_join("colors.dds")),
		}))
	for piece in survey.pieces:
		if piece.moves:
			data.movers[piece.name] = {path = piece.path, transform = piece.transform, box = piece.box}
	for lamp in survey.lamps:
		data.lamps.append({path = lamp.path, position = lamp.transform.origin, light = lamp.light, group = lamp.group})
	return data


## The findings, as report.json has them. See `error` if there are none.
func check() -> Array:
	var folder := _scratch.get_current_dir()
	if not await _export() or not await _run("validate", ["--check=leaks", "--set=validate.pictures=0", "--report=" + folder]):
		return []
	return _findings_in(folder)


## The same, of the light that Godot itself gives the scene. The folder gets the pictures, and the report in `report`.
func check_light(folder: String, shots_flags := []) -> Array:
	if not await _export() or not await _run("shots", shots_flags + ["--output=" + folder]):
		return []
	await _shots.take(folder, progressed.emit)
	error = _shots.error
	if error or not await _run("validate", ["--shots=" + folder, "--report=" + folder.path_join("report")]):
		return []
	return _findings_in(folder.path_join("report"))


## The nodes that close a crack. See `error` if there are none.
func plug(finding_id: String) -> Array[MeshInstance3D]:
	var path := _scratch.get_current_dir().path_join("plugs.glb")
	if not await _export() or not await _run("plug", ["--only-plugs", "--finding=" + finding_id, "--output=" + path]):
		return []
	return Plugs.read(path)


func _findings_in(folder: String) -> Array:
	var report: Variant = JSON.parse_string(FileAccess.get_file_as_string(folder.path_join("report.json")))
	if report is Dictionary and report.get("version") == 1:
		return report.findings.filter(_applies)
	error = "The program wrote no report that this add-on can read. Install the add-on that came with it."
	return []


## The viewer follows the export by itself, and saves its edits in the side file.
func view() -> void:
	if await _export() and OS.create_process(_program(), _arguments("view", [])) < 0:
		error = _missing_program()


# The program warns of what a lamp would do with no shadow, and here it is known whether it has one.
func _applies(finding: Dictionary) -> bool:
	var lacks_shadow := func(lamp: Dictionary) -> bool: return lamp.name in finding.nodes and not lamp.has_shadow
	return finding.kind != "lamp-through-wall" or survey.lamps.any(lacks_shadow)


static func _program() -> String:
	var chosen: String = EditorInterface.get_editor_settings().get_setting(PROGRAM_SETTING)
	var beside := "res://addons/lighttight/lighttight" + (".exe" if OS.get_name() == "Windows" else "")
	return ProjectSettings.globalize_path(beside) if chosen == "lighttight" and FileAccess.file_exists(beside) else chosen


# The answer is an editor setting, so it serves every project.
static func _ask_for_program() -> void:
	var dialog := EditorFileDialog.new()
	dialog.access = EditorFileDialog.ACCESS_FILESYSTEM
	dialog.file_mode = EditorFileDialog.FILE_MODE_OPEN_FILE
	dialog.title = "Where is the program lighttight?"
	dialog.file_selected.connect(func(path: String) -> void: EditorInterface.get_editor_settings().set_setting(PROGRAM_SETTING, path))
	dialog.file_selected.connect(dialog.queue_free.unbind(1))
	dialog.canceled.connect(dialog.queue_free)
	EditorInterface.get_base_control().add_child(dialog)
	dialog.popup_file_dialog()


static func _missing_program() -> String:
	return "There is no program '%s'. Install Lighttight, or say where it is in Editor Settings > Lighttight." % _program()


static func _has_program() -> bool:
	var folders := OS.get_environment("PATH").split(";" if OS.get_name() == "Windows" else ":")
	for folder in [""] if _program().is_absolute_path() else Array(folders):
		if FileAccess.file_exists(folder.path_join(_program())) or FileAccess.file_exists(folder.path_join(_program()) + ".exe"):
			return true
	return false


# The mean over the upper half of the ambient light's panorama, by the cosine.
func _sky() -> Vector3:
	var environment := survey.environment
	var color: Color = ProjectSettings.get_setting("rendering/environment/defaults/default_clear_color").srgb_to_linear()
	if environment and environment.ambient_light_source == Environment.AMBIENT_SOURCE_DISABLED:
		return Vector3.ZERO
	var panorama := RenderingServer.environment_bake_panorama(environment.get_rid(), false, Vector2i(32, 32)) if environment else null
	if panorama:
		color = Color(0, 0, 0, 0)
		for y in 16:
			for x in 32:
				color += Color(panorama.get_pixel(x, y), 1.0) * sin(PI * (y + 0.5) / 16)
		color /= color.a
		if Survey.Units.are_physical():
			color *= environment.background_intensity / survey.white
	return Vector3(color.r, color.g, color.b)


func _export() -> bool:
	if not _has_program():
		error = _missing_program()
		if _program() == "lighttight":
			_ask_for_program()
		return false
	var glb := SceneGlb.new(survey)
	var pieces := survey.pieces + survey.volumes
	var since := Time.get_ticks_msec()
	for i in pieces.size():
		glb.read(pieces[i])
		if Time.get_ticks_msec() - since > MILLISECONDS:
			progressed.emit("reading the scene", float(i) / pieces.size())
			await _tree.process_frame
			since = Time.get_ticks_msec()
		if error:
			return false
	var path := level_path(_scene_path)
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	for marker: Array in [[".gdignore", ""], [".gitignore", "level.glb\nshots/\n"]]:
		var marker_path := path.get_base_dir().path_join(marker[0])
		var file := null if FileAccess.file_exists(marker_path) else FileAccess.open(marker_path, FileAccess.WRITE)
		if file:
			file.store_string(marker[1])
	progressed.emit("writing the scene", 0.0)
	var outcome := [FAILED]
	var task := WorkerThreadPool.add_task(func() -> void: outcome[0] = glb.write(path))
	while not WorkerThreadPool.is_task_completed(task):
		await _tree.process_frame
	WorkerThreadPool.wait_for_task_completion(task)
	warnings.append_array(survey.notes)
	if outcome[0] != OK and not error:
		error = "Cannot write %s: %s." % [path, error_string(outcome[0])]
	return not error


func _arguments(command: String, more: Array) -> PackedStringArray:
	# Whatever Godot draws is part of the level, and a scene with no sun has none.
	var settings := ["scene.ignore=", "render.skyIntensity=%f" % minf(Survey.Units.luminance(_sky()) / SKY_LUMINANCE, 100.0)]
	if survey.lamps.all(func(lamp: Dictionary) -> bool: return lamp.kind != "directional"):
		settings.append("render.sunIntensity=0")
	var flags := (settings + Array(_settings)).map(func(setting: String) -> String: return "--set=" + setting)
	return PackedStringArray([command, level_path(_scene_path)] + flags + more)


func _run(command: String, more: Array) -> bool:
	const FOUND_ERRORS := 1
	progressed.emit("opening the level", 0.0)
	var pipes := OS.execute_with_pipe(_program(), _arguments(command, more + ["--progress=json"]), false)
	if pipes.is_empty():
		error = _missing_program()
		return false
	_pid = pipes.pid
	var unread := ""
	var is_running := true
	while is_running:
		await _tree.create_timer(0.1).timeout
		if _pid < 0:
			return false
		is_running = OS.is_process_running(_pid)
		_drain(pipes.stdio)
		var lines := (unread + _drain(pipes.stderr)).split("\n")
		unread = lines[-1]
		for line in lines.slice(0, -1):
			_hear(line)
	var status := OS.get_process_exit_code(_pid)
	_pid = -1
	if not error and status != 0 and not (status == FOUND_ERRORS and command in ["validate", "plug"]):
		error = "Lighttight failed with status %d." % status
	return not error


static func _drain(pipe: FileAccess) -> String:
	var bytes := PackedByteArray()
	while pipe.get_length() > 0:
		bytes.append_array(pipe.get_buffer(pipe.get_length()))
	return bytes.get_string_from_ascii()


func _hear(line: String) -> void:
	var json := JSON.new()
	var said: Dictionary = json.data if json.parse(line) == OK and json.data is Dictionary else {}
	if "stage" in said:
		progressed.emit(said.stage, said.fraction)
	elif "warning" in said:
		warnings.append(said.warning.trim_prefix(level_path(_scene_path) + ": "))
	elif "error" in said or line.begins_with("error: "):
		error = said.get("error", line).trim_prefix(level_path(_scene_path) + ": ")
