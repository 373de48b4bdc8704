@tool
class_name LighttightLevel
extends "lighting.gd"
## A copy of a glTF level that "lighttight export --engine godot" has written, with its baked light.
##
## It loads the level as a child that is not saved with the scene, so each new export shows up by itself.

const LevelScene := preload("level_scene.gd")
const Lights := preload("lights.gd")
const MovingRoom := preload("moving_room.gd")

## The folder that holds level.json.
@export_dir var folder := "":
	set(value):
		folder = value
		if is_node_ready():
			reload()
## Adds the sun that the level was baked for.
@export var adds_sun := true:
	set(value):
		adds_sun = value
		if lights:
			lights.sun.visible = value
## How many of the level's lamps shine at once. One that finds no room in the shadow atlas shines through walls.
@export_range(0, 128) var max_lamps := 24
## Draws the static meshes of each room and material as one. Turn it off to hide or move them one by one.
@export var merges_meshes := true

## These are null until the level has been loaded.
var scene: Node3D
var lights: Lights
var moving_rooms: Array[MovingRoom] = []


func _get_configuration_warnings() -> PackedStringArray:
	if "res://addons/lighttight/plugin.cfg" in ProjectSettings.get_setting("editor_plugins/enabled", []):
		return []
	return ["Enable Lighttight in Project Settings > Plugins, or an exported game will lack the level's light."]


## Reads the folder again.
func reload() -> void:
	if scene:
		scene.free()
	scene = null
	lights = null
	_use(null)
	moving_rooms.clear()
	if folder.is_empty():
		return
	var fresh := Bake.new()
	var problem := fresh.read(folder)
	var room_bakes: Array[Bake] = []
	for i: int in 0 if problem else fresh.data.get("movingRooms", []).size():
		room_bakes.append(Bake.new())
		problem += room_bakes[i].read(folder.path_join("room%d" % i))
	scene = null if problem else LevelScene.load_from(folder.path_join("level.glb"))
	if not scene:
		push_error("%s: %s; export the level again" % [folder, problem if problem else "its level.glb cannot be read"])
		return
	_use(fresh)
	moving_rooms.resize(room_bakes.size())
	for node: Node3D in scene.find_children("*", "Node3D", true, false) + [scene]:
		var index := int(LevelScene.carried_by(node).get("carries", -1))
		if index >= 0:
			moving_rooms[index] = MovingRoom.new(bake.data.movingRooms[index], room_bakes[index], node)
			scene.add_child(moving_rooms[index].materials)
	for mesh: MeshInstance3D in scene.find_children("*", "MeshInstance3D", true, false):
		_adopt_mesh(mesh)
	for camera: Camera3D in scene.find_children("*", "Camera3D", true, false):
		camera.current = false
	lights = Lights.new(scene, bake)
	lights.sun.visible = adds_sun
	add_child(scene)
	if merges_meshes:
		LevelScene.merge_static_meshes(scene)
	for room in moving_rooms:
		room.update(bake)


## Gives a node's meshes, and its children's, the baked light of wherever each of their pixels is.
## For one that rides in a moving room, give that room, and call this again when it gets out.
func light(node: Node, room: MovingRoom = null) -> void:
	for mesh: MeshInstance3D in node.find_children("*", "MeshInstance3D", true, false) + ([node] if node is MeshInstance3D else []):
		if room:
			_give_copies(mesh, Materials.MOVING, room.materials)
		else:
			_take_copies_back(mesh)
	super(node)


## The one that a point of the world is in, or null.
func moving_room_at(point: Vector3) -> MovingRoom:
	for room in moving_rooms:
		if room.area_at(point):
			return room
	return null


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
	return super(point)


func _bakes() -> Array:
	return super() + moving_rooms.map(func(room: MovingRoom) -> Bake: return room.bake)


func _follow_scene(eye: Variant) -> void:
	for room in moving_rooms:
		room.update(bake)
	lights.set_white(_white)
	if eye != null and not Engine.is_editor_hint():
		lights.update(eye, max_lamps)


func _riding_area(point: Vector3) -> Dictionary:
	var room := moving_room_at(point)
	return room.area_at(point) if room else {}


func _adopt_mesh(mesh: MeshInstance3D) -> void:
	var carried := LevelScene.carried_by(mesh)
	if not mesh.mesh:
		return
	if carried.get("sky", false):
		mesh.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
		for surface in mesh.mesh.get_surface_count():
			mesh.set_surface_override_material(surface, _as_sky(mesh.get_active_material(surface)))
		return
	mesh.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_DOUBLE_SIDED  # the back of a wall stops light too
	if not carried.get("castsShadow", true):
		mesh.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	var places := Vector2i(carried.places[0], carried.places[1]) if "places" in carried else Materials.MOVING
	# Each doorway has two places. If its pixels find theirs, all doorways can be drawn at once.
	if merges_meshes and "room" not in carried and places.x >= bake.data.areas.size():
		places = Materials.MOVING
	_give_copies(mesh, places, moving_rooms[int(carried.room)].materials if "room" in carried else _materials)


func _give_copies(mesh: MeshInstance3D, places: Vector2i, materials: Materials) -> void:
	if mesh.material_override:
		mesh.material_override = materials.copy_of(mesh.material_override, places)
		return
	for surface in mesh.get_surface_override_material_count():
		var own := mesh.get_active_material(surface)
		mesh.set_surface_override_material(surface, materials.copy_of(own if own else _surfaces.plain, places))


func _take_copies_back(mesh: MeshInstance3D) -> void:
	if scene and scene.is_ancestor_of(mesh) and LevelScene.carried_by(mesh):
		return
	mesh.material_override = Materials.source_of(mesh.material_override)
	for surface in mesh.get_surface_override_material_count():
		mesh.set_surface_override_material(surface, Materials.source_of(mesh.get_surface_override_material(surface)))


# It emits, since Godot does not expose an unshaded material as it does light.
static func _as_sky(material: Material) -> Material:
	var sky := material.duplicate()
	if sky is BaseMaterial3D and sky.vertex_color_use_as_albedo and not sky.emission_enabled:
		sky.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED  # emission has no vertex colours
	elif sky is BaseMaterial3D:
		if not sky.emission_enabled:
			sky.emission_enabled = true
			sky.emission = sky.albedo_color
			sky.emission_texture = sky.albedo_texture
			sky.emission_operator = BaseMaterial3D.EMISSION_OP_MULTIPLY if sky.albedo_texture else BaseMaterial3D.EMISSION_OP_ADD
		sky.shading_mode = BaseMaterial3D.SHADING_MODE_PER_PIXEL
		sky.albedo_color = Color(0, 0, 0, sky.albedo_color.a)
		sky.specular_mode = BaseMaterial3D.SPECULAR_DISABLED
		sky.disable_ambient_light = true
	return sky
