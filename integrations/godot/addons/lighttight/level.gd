@tool
class_name LighttightLevel
extends Node3D
## A level that "lighttight export --engine godot" has written, with its baked light.
##
## It loads the level as a child that is not saved with the scene, so each new export shows up by itself.

const Bake := preload("bake.gd")
const Exposure := preload("exposure.gd")
const Lights := preload("lights.gd")
const Materials := preload("materials.gd")
const MovingRoom := preload("moving_room.gd")

## The meshes in this group, and those under a node in it, get the baked light when the game starts.
const GROUP := &"lighttight"

## The folder that holds level.json.
@export_dir var folder := "":
	set(value):
		folder = value
		if is_node_ready():
			reload()
## Its tonemap exposure follows the scene boxes while the game runs.
@export var world_environment: WorldEnvironment
## The character whose position picks the scene box. With none, the camera's does.
@export var viewer: Node3D
## Adds the sun that the level was baked for.
@export var adds_sun := true:
	set(value):
		adds_sun = value
		if lights:
			lights.sun.visible = value
## How many of the level's lamps shine at once. One that finds no room in the shadow atlas shines through walls.
@export_range(0, 128) var max_lamps := 24

## These are null until the level has been loaded.
var bake: Bake
var exposure: Exposure
var scene: Node3D
var lights: Lights
var moving_rooms: Array[MovingRoom] = []

var _materials: Materials
var _plain := StandardMaterial3D.new()


func _ready() -> void:
	reload()


func _process(seconds: float) -> void:
	if not bake:
		return
	bake.update(global_transform)
	for room in moving_rooms:
		room.update(bake)
	var picker := viewer if viewer else get_viewport().get_camera_3d()
	if not picker or Engine.is_editor_hint():
		return
	lights.update(picker.global_position, max_lamps)
	if world_environment and world_environment.environment:
		var point := bake.bake_from_world * picker.global_position
		var room := moving_room_at(picker.global_position)
		var riding := room.area_at(picker.global_position) if room else {}
		world_environment.environment.tonemap_exposure = exposure.advance(point, seconds, riding)


## Reads the folder again.
func reload() -> void:
	if scene:
		scene.free()
	scene = null
	lights = null
	bake = null
	moving_rooms.clear()
	if folder.is_empty():
		return
	var fresh := Bake.new()
	var problem := fresh.read(folder)
	var room_bakes: Array[Bake] = []
	for i: int in 0 if problem else fresh.data.get("movingRooms", []).size():
		room_bakes.append(Bake.new())
		problem += room_bakes[i].read(folder.path_join("room%d" % i))
	scene = null if problem else _load_scene(folder.path_join("level.glb"))
	if not scene:
		push_error("%s: %s; export the level again" % [folder, problem if problem else "its level.glb cannot be read"])
		return
	bake = fresh
	bake.update(global_transform)
	exposure = Exposure.new(bake)
	_materials = Materials.new(bake.textures)
	moving_rooms.resize(room_bakes.size())
	for node: Node3D in scene.find_children("*", "Node3D", true, false) + [scene]:
		var index := int(_carried_by(node).get("carries", -1))
		if index >= 0:
			moving_rooms[index] = MovingRoom.new(bake.data.movingRooms[index], room_bakes[index], node)
	for mesh: MeshInstance3D in scene.find_children("*", "MeshInstance3D", true, false):
		_adopt_mesh(mesh)
	for camera: Camera3D in scene.find_children("*", "Camera3D", true, false):
		camera.current = false
	lights = Lights.new(scene, bake)
	lights.sun.visible = adds_sun
	add_child(scene)
	for room in moving_rooms:
		room.update(bake)
	if not Engine.is_editor_hint():
		for node in get_tree().get_nodes_in_group(GROUP):
			light(node)


## Gives a node's meshes, and its children's, the baked light of wherever each of their pixels is.
## For one that rides in a moving room, give that room, and call this again when it gets out.
func light(node: Node, room: MovingRoom = null) -> void:
	if not bake:
		return
	var materials := room.materials if room else _materials
	if node is MeshInstance3D:
		_light_mesh(node, Materials.MOVING, materials)
	elif node is GeometryInstance3D and node.material_override:
		node.material_override = materials.lit(node.material_override, Materials.MOVING)
	for child in node.get_children():
		light(child, room)


## The one that a point of the world is in, or null.
func moving_room_at(point: Vector3) -> MovingRoom:
	for room in moving_rooms:
		if room.area_at(point):
			return room
	return null


## The names of the doors' portals.
func get_doors() -> PackedStringArray:
	var names := PackedStringArray()
	for portal: Dictionary in bake.data.portals if bake else []:
		if portal.door:
			names.append(portal.name)
	return names


## Sets the light that a door lets through, from 0 for shut to 1. It goes by its portal's name or its leaf's.
## The leaf is the game's to move.
func set_door(door: String, open: float) -> void:
	var is_known := false
	for own: Bake in [bake] + moving_rooms.map(func(room: MovingRoom) -> Bake: return room.bake) if bake else []:
		for i in own.open.size():
			var portal: Dictionary = own.data.portals[i]
			if portal.door and (portal.name == door or door in portal.leaves):
				own.open[i] = minf(open, 1.0) if open > 0.0 else 0.0
				is_known = true
	if not is_known:
		push_error("the level has no door '%s'; it has %s" % [door, get_doors()])


## The names of the groups of lamps and emissive materials.
func get_lamp_groups() -> PackedStringArray:
	return PackedStringArray(bake.groups.keys() if bake else [])


## Multiplies all of a group's light: direct, emitted and bounced. 0 is off, and 1 is as it was baked.
func set_lamp_group(group: String, factor: float) -> void:
	if not bake or group not in bake.groups:
		push_error("the level has no lamp group '%s'; it has %s" % [group, get_lamp_groups()])
		return
	bake.groups[group] = factor if factor > 0.0 else 0.0
	lights.dim(bake.groups)


## The name of the area that a point of the world is in.
func area_at(point: Vector3) -> String:
	var room := moving_room_at(point)
	if room:
		return room.name
	return bake.area_at(bake.bake_from_world * point).name if bake else ""


# Only the editor imports, and it may not have run since the export. A packed game has no .glb.
func _load_scene(path: String) -> Node3D:
	var import := ConfigFile.new()
	var imported: String = import.get_value("remap", "path", "") if import.load(path + ".import") == OK else ""
	if FileAccess.file_exists(imported):
		if not FileAccess.file_exists(path) or FileAccess.get_modified_time(imported) >= FileAccess.get_modified_time(path):
			return load(path).instantiate()
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	state.handle_binary_image = GLTFState.HANDLE_BINARY_EMBED_AS_UNCOMPRESSED
	if document.append_from_file(path, state) != OK:
		return null
	for texture in state.get_images():
		if texture is ImageTexture:
			var image := texture.get_image()
			if image and image.generate_mipmaps() == OK:
				texture.set_image(image)
	return document.generate_scene(state)


static func _carried_by(node: Node) -> Dictionary:
	return node.get_meta("extras", {}).get("lighttight", {})


func _adopt_mesh(mesh: MeshInstance3D) -> void:
	var carried := _carried_by(mesh)
	if carried.get("sky", false):
		mesh.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
		for surface in mesh.mesh.get_surface_count():
			mesh.set_surface_override_material(surface, _as_sky(mesh.get_active_material(surface)))
		return
	mesh.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_DOUBLE_SIDED  # the back of a wall stops light too
	if not carried.get("castsShadow", true):
		mesh.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	var places := Vector2i(carried.places[0], carried.places[1]) if "places" in carried else Materials.MOVING
	_light_mesh(mesh, places, moving_rooms[int(carried.room)].materials if "room" in carried else _materials)


func _light_mesh(mesh: MeshInstance3D, places: Vector2i, materials: Materials) -> void:
	if mesh.material_override:
		mesh.material_override = materials.lit(mesh.material_override, places)
		return
	for surface in mesh.get_surface_override_material_count():
		var own := mesh.get_active_material(surface)
		mesh.set_surface_override_material(surface, materials.lit(own if own else _plain, places))


static func _as_sky(material: Material) -> Material:
	var sky := material.duplicate()
	if sky is BaseMaterial3D:
		sky.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
		if sky.emission_enabled:
			sky.albedo_texture = sky.emission_texture
			sky.albedo_color = Color.WHITE if sky.emission_texture else sky.emission
	return sky
