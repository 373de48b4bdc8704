@tool
class_name LighttightLevel
extends "lighting.gd"
## A copy of a glTF level that "lighttight export --engine godot" has written, with its baked light.
##
## It loads the level as a child that is not saved with the scene, so each new export shows up by itself.

const LevelScene := preload("level_scene.gd")
const Lights := preload("lights.gd")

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
## How many of the level's lamps Godot draws at once; the others have their baked shadows. One of Godot's that finds no
## room in the shadow atlas shines through walls.
@export_range(0, 128) var max_lamps := 24
## Draws the static meshes of each room and material as one. Turn it off to hide or move them one by one.
@export var merges_meshes := true

## These are null until the level has been loaded.
var scene: Node3D
var lights: Lights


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
	var rooms: Array[MovingRoom] = []
	rooms.resize(room_bakes.size())
	for node: Node3D in scene.find_children("*", "Node3D", true, false) + [scene]:
		var index := int(LevelScene.carried_by(node).get("carries", -1))
		if index >= 0:
			rooms[index] = MovingRoom.new(fresh.data.movingRooms[index].name, room_bakes[index], node, scene.transform * LevelScene.placement_in(scene, node))
	_use(fresh, rooms, scene.find_children("*", "Light3D", true, false).any(Lights.has_range))
	for node: Node3D in scene.find_children("*", "Node3D", true, false) + [scene]:
		if "mover" in LevelScene.carried_by(node):
			_movers.append(Mover.new(LevelScene.carried_by(node).mover, node, scene.transform * LevelScene.placement_in(scene, node)))
	for skeleton: Skeleton3D in scene.find_children("*", "Skeleton3D", true, false):
		for bone in skeleton.get_bone_count():
			var carried := LevelScene.carried_by_bone(skeleton, bone)
			if "mover" in carried:
				_movers.append(Mover.new(carried.mover, skeleton, scene.transform * LevelScene.placement_in(scene, skeleton), bone))
	for mesh: MeshInstance3D in scene.find_children("*", "MeshInstance3D", true, false):
		_adopt_mesh(mesh)
	for camera: Camera3D in scene.find_children("*", "Camera3D", true, false):
		camera.current = false
	lights = Lights.new(scene, bake, _lamps)
	lights.sun.visible = adds_sun
	add_child(scene)
	if merges_meshes:
		LevelScene.merge_static_meshes(scene)
	_place_bakes()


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


func _follow_scene() -> void:
	lights.set_white(_white)


func _max_lamps() -> int:
	return max_lamps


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
	# Up to version 2, the places of a moving room's walls were that room's own.
	var places := Vector2i(carried.places[0], carried.places[1]) if "places" in carried and "room" not in carried else Materials.MOVING
	# Each doorway has two places. If its pixels find theirs, all doorways can be drawn at once.
	if merges_meshes and places.x >= bake.data.areas.size():
		places = Materials.MOVING
	for surface in mesh.get_surface_override_material_count():
		var own := mesh.get_active_material(surface)
		mesh.set_surface_override_material(surface, _materials.copy_of(own if own else _surfaces.plain, places))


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
