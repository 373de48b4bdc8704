@tool
extends EditorPlugin
## In Godot's editor: lights res://level.glb with one kind of GI, takes the shots, and says what the bake has cost.
##
## The one argument is the folder of the shots, whose question.json has the "method", the "sky", and the "min" and "max" of the rooms.

const Shots := preload("res://addons/lighttight/editor/shots.gd")
const Survey := preload("res://addons/lighttight/editor/survey.gd")

const LUX_OF_WHITE := 683.0 * PI
## Far enough to end no lamp's light within a room.
const LAMP_RANGE := 40.0
const TICKS_A_SECOND := 100.0

var _folder := OS.get_cmdline_user_args()[0]
var _question: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(_folder.path_join("question.json")))


func _ready() -> void:
	await EditorInterface.get_resource_filesystem().sources_changed
	await get_tree().process_frame
	EditorInterface.set_main_screen_editor("Script")
	var packed := PackedScene.new()
	var built := _build_game()
	packed.pack(built)
	built.free()
	ResourceSaver.save(packed, "res://game.tscn")
	EditorInterface.open_scene_from_path("res://game.tscn")
	await get_tree().process_frame
	var game := EditorInterface.get_edited_scene_root()
	EditorInterface.set_main_screen_editor("Script")

	var answer := {}
	var started := _cpu_seconds()
	match _question.method:
		"voxelgi":
			game.get_node("GI").bake(game)
			answer.seconds = _cpu_seconds() - started
			ResourceSaver.save(game.get_node("GI").data, "res://light.res", ResourceSaver.FLAG_COMPRESS)
		"lightmapgi":
			await _press_bake(game.get_node("GI"))
			answer.seconds = _cpu_seconds() - started
	EditorInterface.get_selection().clear()
	EditorInterface.set_main_screen_editor("Script")
	var shots := Shots.new(game, Survey.new(game))
	await shots.take(_folder, func(_stage: String, _fraction: float) -> void: pass)
	FileAccess.open(_folder.path_join("answer.json"), FileAccess.WRITE).store_string(JSON.stringify(answer))
	printerr(shots.error)
	get_tree().quit(2 if shots.error else 0)


func _build_game() -> Node3D:
	var game: Node3D = load("res://level.glb").instantiate()
	game.scene_file_path = ""
	# The importer takes glTF's candelas and lux for Godot's energies.
	for light: Light3D in game.find_children("*", "Light3D"):
		light.light_energy /= LUX_OF_WHITE
		light.shadow_enabled = true
		light.light_bake_mode = Light3D.BAKE_DYNAMIC
		if light is OmniLight3D:
			light.omni_range = LAMP_RANGE
			light.omni_attenuation = 2.0
	var sky := ProceduralSkyMaterial.new()
	for part: String in ["sky_top", "sky_horizon", "ground_horizon", "ground_bottom"]:
		sky.set(part + "_color", Color(_question.sky, _question.sky, _question.sky).linear_to_srgb())
	sky.sun_angle_max = 0.0
	for sun: DirectionalLight3D in game.find_children("*", "DirectionalLight3D"):
		sun.sky_mode = DirectionalLight3D.SKY_MODE_LIGHT_ONLY
	var world := WorldEnvironment.new()
	world.environment = Environment.new()
	world.environment.background_mode = Environment.BG_SKY
	world.environment.sky = Sky.new()
	world.environment.sky.sky_material = sky
	world.environment.sky.radiance_size = Sky.RADIANCE_SIZE_32  # which is enough for an even one
	_add(game, world, "World")

	var low := Vector3(_question.min[0], _question.min[1], _question.min[2])
	var high := Vector3(_question.max[0], _question.max[1], _question.max[2])
	match _question.method:
		"voxelgi":
			var gi := VoxelGI.new()
			gi.position = (low + high) / 2
			gi.size = high - low
			_add(game, gi, "GI")
		"sdfgi":
			world.environment.sdfgi_enabled = true
			world.environment.sdfgi_use_occlusion = true
		"lightmapgi":
			var gi := LightmapGI.new()
			gi.environment_mode = LightmapGI.ENVIRONMENT_MODE_CUSTOM_COLOR  # as a sky that was never drawn bakes as noise
			gi.environment_custom_color = Color.WHITE
			gi.environment_custom_energy = _question.sky
			gi.light_data = LightmapGIData.new()
			ResourceSaver.save(gi.light_data, "res://light.lmbake", ResourceSaver.FLAG_CHANGE_PATH)
			gi.light_data.take_over_path("res://light.lmbake")  # or the button would ask where to save it
			_add(game, gi, "GI")
	return game


func _add(game: Node, node: Node, name: String) -> void:
	node.name = name
	game.add_child(node)
	node.owner = game


# No script can call LightmapGI's bake.
func _press_bake(gi: LightmapGI) -> void:
	EditorInterface.edit_node(gi)
	EditorInterface.set_main_screen_editor("Script")
	await get_tree().process_frame
	for button: Button in EditorInterface.get_base_control().find_children("*", "Button", true, false):
		if button.text == "Bake Lightmaps":
			button.pressed.emit()


# Of all threads, and so also of the software that stands in for a GPU.
static func _cpu_seconds() -> float:
	var fields := FileAccess.open("/proc/self/stat", FileAccess.READ).get_line().rsplit(") ", true, 1)[1].split(" ")
	return (fields[11].to_int() + fields[12].to_int()) / TICKS_A_SECOND
