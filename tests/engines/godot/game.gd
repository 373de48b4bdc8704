@tool
extends EditorPlugin
## Builds a small game in the editor, checks it, fixes its crack from the dock, bakes it, and writes down what it saw.
##
## On a GridMap's floor stand a CSG vault (x from -8 to -4, z from 0 to 4), which has a slit in its roof at first, and an
## instanced house. Its hall (x from 0 to 4) has a window and a lamp, and its closet (x from 4.2 to 7) only a door.
## The lamp is inside a flame. A red pane hangs over the floor's corner, and a lift with a sliding door stands at x = 14.

const DOOR := """extends AnimatableBody3D
func swing(degrees: float) -> void:
	rotation_degrees.y = degrees
"""
const CRATES := """shader_type spatial;
uniform vec4 albedo : source_color;
uniform float normal = 1.0;
void fragment() { ALBEDO = albedo.rgb * normal; }
"""

var seen := {}


func _ready() -> void:
	if "--editor" in OS.get_cmdline_args() and OS.has_environment("LIGHTTIGHT_ANSWER"):
		play.call_deferred()


func play() -> void:
	while EditorInterface.get_resource_filesystem().is_scanning():
		await get_tree().process_frame
	await get_tree().create_timer(1.0).timeout
	var plugin: Node = get_parent().get_children().filter(func(node: Node) -> bool: return node.has_method("compare_with_bake"))[0]
	save(build_game(), "res://game.tscn")
	EditorInterface.open_scene_from_path("res://game.tscn")
	await get_tree().process_frame
	var game := EditorInterface.get_edited_scene_root()
	EditorInterface.set_main_screen_editor("Script")

	EditorInterface.get_editor_settings().set_setting("lighttight/program", "/no/such/program")
	await press(plugin, &"Check")
	seen.without_program = plugin.dock.status.text
	EditorInterface.get_editor_settings().set_setting("lighttight/program", OS.get_environment("LIGHTTIGHT"))
	await press(plugin, &"Check")
	seen.first_check = plugin.dock.status.text
	var row: TreeItem = plugin.dock.findings.get_root().get_first_child()
	seen.finding = [row.get_text(0), row.get_first_child().get_text(0)]
	row.select(0)
	await photograph(plugin, "finding")
	seen.selected = EditorInterface.get_selection().get_selected_nodes().map(game.get_path_to).map(str)
	var camera := EditorInterface.get_editor_viewport_3d(0).get_camera_3d()
	seen.eye = [camera.global_position.x, camera.global_position.y, camera.global_position.z]
	var slit := EditorInterface.get_selection().get_selected_nodes()[0]
	EditorInterface.get_selection().clear()
	await press_plug(plugin, game)
	slit.free()
	await get_tree().process_frame
	await press(plugin, &"Check")
	seen.second_check = plugin.dock.status.text

	await cancel_and_view(plugin, game)
	var frames := Engine.get_process_frames()
	await press(plugin, &"Bake")
	seen.frames_while_baking = Engine.get_process_frames() - frames
	seen.bake = plugin.dock.status.text
	camera.look_at_from_position(Vector3(0.4, 1.7, 3.6), Vector3(4, 1, 1.4))
	await photograph(plugin, "baked")
	seen.stale = []
	for path: String in ["Player", "House/Door", "Vault"]:
		game.get_node(path).position.y += 0.25
		plugin.compare_with_bake()
		seen.stale.append(plugin.dock.staleness.visible)
		game.get_node(path).position.y -= 0.25
	EditorInterface.save_scene_as("res://game.tscn", false)
	await get_tree().process_frame
	EditorInterface.close_scene()
	await get_tree().process_frame
	EditorInterface.open_scene_from_path("res://game.tscn")
	await get_tree().create_timer(0.2).timeout
	plugin.compare_with_bake()
	seen.stale.append(plugin.dock.staleness.visible)
	FileAccess.open(OS.get_environment("LIGHTTIGHT_ANSWER"), FileAccess.WRITE).store_string(JSON.stringify(seen))
	get_tree().quit()


func press(plugin: Node, action: StringName) -> void:
	plugin.dock.buttons[action].pressed.emit.call_deferred()
	await plugin.finished


# And takes the plug out again.
func press_plug(plugin: Node, game: Node) -> void:
	seen.offers_plug = plugin.dock.plug_button.visible
	plugin.dock.plug_button.pressed.emit.call_deferred()
	await plugin.finished
	seen.plugs = game.find_children("PLUG_*").map(func(plug: Node3D) -> Array: return [plug.position.x, plug.position.y, plug.position.z])
	await press(plugin, &"Check")
	seen.plugged_check = plugin.dock.status.text
	get_undo_redo().get_history_undo_redo(get_undo_redo().get_object_history_id(game)).undo()
	seen.plugs_after_undo = game.find_children("PLUG_*").size()


func photograph(plugin: Node, name: String) -> void:
	if OS.has_environment("LIGHTTIGHT_PICTURES"):
		EditorInterface.set_main_screen_editor("3D")
		plugin.dock.get_parent().make_visible()
		await get_tree().create_timer(1.0).timeout
		RenderingServer.force_draw()
		get_viewport().get_texture().get_image().save_png(OS.get_environment("LIGHTTIGHT_PICTURES").path_join(name + ".png"))
	EditorInterface.set_main_screen_editor("Script")  # as the level is slow to draw with no GPU


# It cancels a bake once the program runs. A script that notes its arguments stands in for the viewer.
func cancel_and_view(plugin: Node, game: Node) -> void:
	plugin.dock.buttons[&"Bake"].pressed.emit()
	while plugin.dock.status.text.contains("the scene"):
		await get_tree().process_frame
	await press(plugin, &"Cancel")
	seen.cancelled = [plugin.dock.status.text, game.get_node("LighttightGI").data == null, plugin.dock.buttons[&"Bake"].visible]

	var viewer := ProjectSettings.globalize_path("res://viewer.sh")
	FileAccess.open(viewer, FileAccess.WRITE).store_string("#!/bin/sh\necho \"$@\" > \"$0.part\" && mv \"$0.part\" \"$0.txt\"\n")
	FileAccess.set_unix_permissions(viewer, FileAccess.UNIX_READ_OWNER | FileAccess.UNIX_EXECUTE_OWNER)
	EditorInterface.get_editor_settings().set_setting("lighttight/program", viewer)
	await press(plugin, &"View")
	while not FileAccess.file_exists(viewer + ".txt"):
		await get_tree().process_frame
	seen.viewed = FileAccess.get_file_as_string(viewer + ".txt")
	EditorInterface.get_editor_settings().set_setting("lighttight/program", OS.get_environment("LIGHTTIGHT"))


func save(root: Node, path: String) -> void:
	for node in root.find_children("*", "", true, false):
		if not node.owner:
			node.owner = root
	var scene := PackedScene.new()
	scene.pack(root)
	ResourceSaver.save(scene, path)
	root.free()


func add(parent: Node, node: Node, name: String, properties := {}) -> Node:
	node.name = name
	for key: String in properties:
		node.set(key, properties[key])
	parent.add_child(node)
	return node


func made(resource: Resource, properties: Dictionary) -> Resource:
	for key: String in properties:
		resource.set(key, properties[key])
	return resource


func add_block(parent: Node, name: String, low: Vector3, high: Vector3, material: Material) -> void:
	add(parent, MeshInstance3D.new(), name, {position = (low + high) / 2, mesh = made(BoxMesh.new(), {size = high - low, material = material})})


func build_house() -> Node3D:
	var house := Node3D.new()
	house.name = "House"
	var plaster := made(StandardMaterial3D.new(), {albedo_color = Color(0.85, 0.8, 0.7)})
	var blocks := {
		Roof = [Vector3(-0.2, 3, -0.2), Vector3(7.2, 3.2, 4.2)],
		North = [Vector3(-0.2, 0, -0.2), Vector3(7.2, 3, 0)],
		South = [Vector3(-0.2, 0, 4), Vector3(7.2, 3, 4.2)],
		East = [Vector3(7, 0, 0), Vector3(7.2, 3, 4)],
		Sill = [Vector3(-0.2, 0, 0), Vector3(0, 1, 4)],
		Lintel = [Vector3(-0.2, 2.2, 0), Vector3(0, 3, 4)],
		WestNorth = [Vector3(-0.2, 1, 0), Vector3(0, 2.2, 1.25)],
		WestSouth = [Vector3(-0.2, 1, 2.75), Vector3(0, 2.2, 4)],
		InnerNorth = [Vector3(4, 0, 0), Vector3(4.2, 3, 1.5)],
		InnerSouth = [Vector3(4, 0, 2.5), Vector3(4.2, 3, 4)],
		OverDoor = [Vector3(4, 2.1, 1.5), Vector3(4.2, 3, 2.5)],
	}
	for name: String in blocks:
		add_block(house, name, blocks[name][0], blocks[name][1], plaster)
	FileAccess.open("res://door.gd", FileAccess.WRITE).store_string(DOOR)
	var door := add(house, AnimatableBody3D.new(), "Door", {position = Vector3(4.1, 0, 1.5), sync_to_physics = false, script = load("res://door.gd")})
	add_block(door, "Leaf", Vector3(-0.03, -0.01, -0.01), Vector3(0.03, 2.11, 1.01), made(StandardMaterial3D.new(), {albedo_color = Color(0.5, 0.3, 0.15)}))
	add(door, CollisionShape3D.new(), "Shape", {position = Vector3(0, 1.05, 0.5), shape = made(BoxShape3D.new(), {size = Vector3(0.06, 2.1, 1)})})
	add(house, OmniLight3D.new(), "Lamp", {
		position = Vector3(2, 2.4, 2), light_color = Color(1, 0.85, 0.7), light_energy = 0.3, omni_range = 40, omni_attenuation = 2, shadow_enabled = true,
	})
	var flame := made(StandardMaterial3D.new(), {cull_mode = BaseMaterial3D.CULL_DISABLED})
	add_block(house, "Flame", Vector3(1.92, 2.32, 1.92), Vector3(2.08, 2.48, 2.08), flame)
	return house


# Its air is 2 m each way round its origin, and its door faces +z.
func add_lift(game: Node, material: Material) -> void:
	var lift := add(game, AnimatableBody3D.new(), "Lift", {position = Vector3(14, 1.2, 2), sync_to_physics = false})
	var blocks := {
		Floor = [Vector3(-1.1, -1.1, -1.1), Vector3(1.1, -1, 1.1)],
		Roof = [Vector3(-1.1, 1, -1.1), Vector3(1.1, 1.1, 1.1)],
		Back = [Vector3(-1.1, -1, -1.1), Vector3(1.1, 1, -1)],
		Left = [Vector3(-1.1, -1, -1), Vector3(-1, 1, 1)],
		Right = [Vector3(1, -1, -1), Vector3(1.1, 1, 1)],
		FrontLeft = [Vector3(-1.1, -1, 1), Vector3(-0.45, 1, 1.1)],
		FrontRight = [Vector3(0.45, -1, 1), Vector3(1.1, 1, 1.1)],
	}
	for name: String in blocks:
		add_block(lift, name, blocks[name][0], blocks[name][1], material)
	var door := add(lift, AnimatableBody3D.new(), "Door", {sync_to_physics = false})
	add_block(door, "Leaf", Vector3(-0.46, -1.01, 1.03), Vector3(0.46, 1.01, 1.07), material)
	add(lift, OmniLight3D.new(), "Lamp", {position = Vector3(0, 0.7, 0), omni_attenuation = 2, shadow_enabled = true})


func build_game() -> Node3D:
	var game := Node3D.new()
	game.name = "Game"
	# The program's own sky, so that probe gives the same light.
	var environment := made(Environment.new(), {background_mode = Environment.BG_COLOR, background_color = Color(0.53, 0.55, 0.58).linear_to_srgb()})
	add(game, WorldEnvironment.new(), "World", {environment = environment})
	add(game, DirectionalLight3D.new(), "Sun", {rotation_degrees = Vector3(-60, 10, 0), shadow_enabled = true})

	var checks := Image.create_from_data(2, 2, false, Image.FORMAT_L8, [210, 150, 150, 210])
	var tiles := made(StandardMaterial3D.new(), {albedo_texture = ImageTexture.create_from_image(checks), uv1_triplanar = true, texture_filter = 0})
	var library := MeshLibrary.new()
	library.create_item(0)
	library.set_item_mesh(0, made(BoxMesh.new(), {size = Vector3(2, 0.2, 2), material = tiles}))
	library.set_item_mesh_transform(0, Transform3D(Basis.IDENTITY, Vector3(0, -1.1, 0)))
	var floor_map := add(game, GridMap.new(), "Floor", {mesh_library = library})
	for x in range(-5, 5):
		for z in range(-2, 4):
			floor_map.set_cell_item(Vector3i(x, 0, z), 0)

	var vault := add(game, CSGBox3D.new(), "Vault", {position = Vector3(-6, 1.5, 2), size = Vector3(4.4, 3.4, 4.4), use_collision = true})
	add(vault, CSGBox3D.new(), "Room", {size = Vector3(4, 2.9, 4), operation = CSGShape3D.OPERATION_SUBTRACTION})
	add(vault, CSGBox3D.new(), "Slit", {position = Vector3(0.5, 1.6, 0), size = Vector3(0.02, 0.6, 1.5), operation = CSGShape3D.OPERATION_SUBTRACTION})

	save(build_house(), "res://house.tscn")
	add(game, load("res://house.tscn").instantiate(), "House")

	add_lift(game, tiles)
	var red := made(StandardMaterial3D.new(), {albedo_color = Color(1, 0.3, 0.3), blend_mode = BaseMaterial3D.BLEND_MODE_MUL, shading_mode = 0})
	add_block(game, "Pane", Vector3(7, 1, 6.6), Vector3(9, 1.02, 8.6), red)

	var wood := made(ShaderMaterial.new(), {shader = made(Shader.new(), {code = CRATES})})
	wood.set_shader_parameter("albedo", Color(0.7, 0.45, 0.3))
	var crates := made(MultiMesh.new(), {transform_format = MultiMesh.TRANSFORM_3D, mesh = made(BoxMesh.new(), {size = Vector3.ONE / 2, material = wood}), instance_count = 2})
	crates.set_instance_transform(0, Transform3D(Basis.IDENTITY, Vector3(3.5, 0.25, 0.5)))
	crates.set_instance_transform(1, Transform3D(Basis.IDENTITY, Vector3(-7, 0.3, 1)))
	ResourceSaver.save(crates, "res://crates.tres")  # Godot cannot reload one that is built into the scene
	add(game, MultiMeshInstance3D.new(), "Crates", {multimesh = load("res://crates.tres")})

	var player := add(game, CharacterBody3D.new(), "Player", {position = Vector3(3.4, 0.8, 3.4)})
	var skeleton := add(player, Skeleton3D.new(), "Skeleton")
	skeleton.add_bone("root")
	add(skeleton, MeshInstance3D.new(), "Body", {mesh = skinned(made(CapsuleMesh.new(), {radius = 0.25, height = 1.6})), skeleton = ^".."})
	add(player, CollisionShape3D.new(), "Shape", {shape = CapsuleShape3D.new()})
	add(game, Camera3D.new(), "Camera", {position = Vector3(0.4, 1.7, 3.6)})
	return game


func skinned(source: PrimitiveMesh) -> ArrayMesh:
	var arrays := source.get_mesh_arrays()
	arrays[Mesh.ARRAY_BONES] = PackedInt32Array()
	arrays[Mesh.ARRAY_WEIGHTS] = PackedFloat32Array()
	for _vertex: Vector3 in arrays[Mesh.ARRAY_VERTEX]:
		arrays[Mesh.ARRAY_BONES].append_array([0, 0, 0, 0])
		arrays[Mesh.ARRAY_WEIGHTS].append_array([1, 0, 0, 0])
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	mesh.surface_set_material(0, made(StandardMaterial3D.new(), {albedo_color = Color(0.3, 0.5, 0.8)}))
	return mesh
