@tool
extends Node3D
## What LighttightGI and LighttightLevel share: a bake, the materials that read it, its doors, its moving rooms and its looks.

const Bake := preload("bake.gd")
const Exposure := preload("exposure.gd")
const Lamps := preload("shading/lamps.gd")
const Look := preload("shading/look.gd")
const Materials := preload("shading/materials.gd")
const Mover := preload("mover.gd")
const MovingRoom := preload("moving_room.gd")
const Surfaces := preload("shading/surfaces.gd")
const Textures := preload("shading/textures.gd")
const Units := preload("units.gd")

## The meshes in this group, and those under a node in it, get the baked light.
const GROUP := &"lighttight"

## With one, the picture takes the look of the scene box, or the room, that the viewer is in.
@export var world_environment: WorldEnvironment
## The character whose position picks the look. With none, the camera's does.
@export var viewer: Node3D

## These are null until there is a bake.
var bake: Bake
var exposure: Exposure
var moving_rooms: Array[MovingRoom] = []

var _movers: Array[Mover] = []
var _textures: Textures
var _lamps := Lamps.new()
var _materials: Materials
var _surfaces := Surfaces.new()
var _look := Look.new()
var _white := 1.0


func _enter_tree() -> void:
	process_priority = 1 << 29  # after the scripts that move doors and cameras
	get_tree().node_added.connect(_on_node_added)
	_surfaces.start_again()


func _exit_tree() -> void:
	get_tree().node_added.disconnect(_on_node_added)
	_look.remove()
	_look.defer_tone_curve(null)
	_lamps.release()


func _ready() -> void:
	reload()
	for node in get_tree().get_nodes_in_group(GROUP):
		_surfaces.watch_all_under(node)
	for lamp: Light3D in get_viewport().find_children("*", "Light3D", true, false):
		_lamps.watch(lamp)


func _process(seconds: float) -> void:
	if not bake:
		return
	var camera := get_viewport().get_camera_3d()
	if Engine.is_editor_hint():
		camera = Engine.get_singleton(&"EditorInterface").get_editor_viewport_3d(0).get_camera_3d()
	var picker := viewer if viewer and not Engine.is_editor_hint() else camera
	_white = Units.white_of(camera.attributes if camera and camera.attributes else get_world_3d().camera_attributes)
	_place_bakes()
	_follow_scene()
	_lamps.update(picker.global_position if picker else Vector3.ZERO, _white, _max_lamps())
	var environment := world_environment.environment if world_environment else null
	if environment and camera:
		var room := moving_room_at(picker.global_position)
		var factor := exposure.advance(bake.bake_from_world * picker.global_position, seconds, room.area_at(picker.global_position) if room else {})
		_look.apply(world_environment, camera, exposure, factor, seconds)
	else:
		_look.remove()
	bake.gain = _white
	if RenderingServer.get_current_rendering_method() == "gl_compatibility":
		environment = camera.environment if camera and camera.environment else get_world_3d().environment
		bake.gain = environment.tonemap_exposure if environment else 1.0
		_look.defer_tone_curve(environment)
	for mover in _movers:
		mover.send(bake, _textures)
	bake.send(_textures)
	for i in moving_rooms.size():
		moving_rooms[i].send(bake, _textures, i)
	_textures.flush()
	_surfaces.poll(_materials)


## Reads the bake again.
func reload() -> void:
	pass


## Gives a node's meshes, and its children's, the baked light of wherever each of their pixels is.
func light(node: Node, _room: MovingRoom = null) -> void:
	_surfaces.watch_all_under(node)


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
	for own: Bake in _bakes() if bake else []:
		for i in own.open.size():
			var portal: Dictionary = own.data.portals[i]
			if portal.door and (portal.name == door or door in portal.leaves):
				own.open[i] = minf(open, 1.0) if open > 0.0 else 0.0
				is_known = true
	if not is_known:
		push_error("the level has no door '%s'; it has %s" % [door, get_doors()])


## The one that a point of the world is in, or null.
func moving_room_at(point: Vector3) -> MovingRoom:
	for room in moving_rooms:
		if room.area_at(point):
			return room
	return null


## The name of the area that a point of the world is in.
func area_at(point: Vector3) -> String:
	var room := moving_room_at(point)
	if room:
		return room.name
	return bake.area_at(bake.bake_from_world * point).name if bake else ""


# `has_ranges` says whether some lamp has a glTF's range.
func _use(fresh: Bake, rooms: Array[MovingRoom] = [], has_ranges := false) -> void:
	if _materials:
		_materials.free()
	_materials = null
	_look.remove()
	_lamps.release()
	bake = fresh
	moving_rooms = rooms
	_movers = []
	exposure = null
	if not bake:
		return
	_place_bakes()
	exposure = Exposure.new(bake)
	_textures = Textures.new(_bakes())
	var corrects_lights := has_ranges or _textures.has_panes
	_lamps.use(bake, _textures, _textures.first_free, corrects_lights or RenderingServer.get_current_rendering_method() == "gl_compatibility")
	_materials = Materials.new(_textures.uniforms, corrects_lights)
	add_child(_materials, false, INTERNAL_MODE_BACK)
	_surfaces.start_again()


func _place_bakes() -> void:
	bake.place(_world_from_level())
	for room in moving_rooms:
		room.follow()


func _on_node_added(node: Node) -> void:
	var above := node if node is Node3D and node.get_viewport() == get_viewport() else null
	while above and not _lights_all_under(above):
		above = above.get_parent()
	if node is Light3D:
		_lamps.watch(node)
	elif above:
		_surfaces.watch(node)


func _lights_all_under(node: Node) -> bool:
	return node.is_in_group(GROUP)


func _bakes() -> Array:
	return [bake] + moving_rooms.map(func(room: MovingRoom) -> Bake: return room.bake)


func _world_from_level() -> Transform3D:
	return global_transform if is_inside_tree() else Transform3D.IDENTITY


# Brings the bake's doors and colours up to date.
func _follow_scene() -> void:
	pass


func _max_lamps() -> int:
	return 1 << 30
