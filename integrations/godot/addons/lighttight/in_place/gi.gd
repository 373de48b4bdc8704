@tool
class_name LighttightGI
extends "../lighting.gd"
## Gives its parent, and all that is under it, baked light that does not leak. The Lighttight dock bakes it.
##
## The nodes stay the game's own. A door that swings, and a light that is dimmed or hidden, drive the baked light.

const Data := preload("light_data.gd")
const Door := preload("door.gd")
const Fittings := preload("fittings.gd")

## The bounce of a lamp that has no stops fades out as the lamp is moved this many metres from where it was baked.
const LAMP_STRAYS := Vector2(0.5, 2.5)

@export var data: Data:
	set(value):
		data = value
		if is_node_ready():
			reload()
## Lighttight's settings, each as key=value, such as bake.cellSize=0.5.
@export var settings := PackedStringArray()

## The editor's plug-in keeps this up to date.
var is_stale := false:
	set(value):
		is_stale = value
		update_configuration_warnings()

## By the bake that they are in.
var _doors := {}
var _fittings := Fittings.new()
## By its path, the bake of the moving room that a lamp is in.
var _riding_lamps := {}
## The paths of the lamps whose bounce follows them from stop to stop.
var _carried_lamps := {}


func _notification(what: int) -> void:
	if what == NOTIFICATION_EXIT_TREE:
		_fittings.restore()
	elif what == NOTIFICATION_ENTER_TREE and bake:
		_fittings.spare.call_deferred(get_parent(), bake.data)


func _get_configuration_warnings() -> PackedStringArray:
	if not data:
		return ["There is no baked light yet. Press Bake in the Lighttight dock."]
	return ["The scene has changed since its light was baked. Press Bake in the Lighttight dock."] if is_stale else []


func reload() -> void:
	_use(null)
	_doors.clear()
	_riding_lamps.clear()
	_carried_lamps.clear()
	_fittings.restore()
	update_configuration_warnings()
	if not data or not get_parent():
		return
	var fresh := Bake.new()
	var problem := fresh.parse(data.level_json, data.tables, data.colors)
	var rooms: Array[MovingRoom] = []
	for room: Dictionary in data.moving_rooms:
		var own := Bake.new()
		problem += own.parse(room.level_json, room.tables, room.colors)
		if not problem:
			rooms.append(MovingRoom.new(str(room.path), own, get_parent().get_node_or_null(room.path) as Node3D, room.transform))
	if problem:
		push_error("%s: %s; bake the scene again" % [data.resource_path, problem])
		return
	fresh.colors.sky = data.sky
	_use(fresh, rooms)
	for i: int in data.carriers:
		_movers.append(Mover.new(i, get_parent().get_node_or_null(data.carriers[i].path) as Node3D, data.carriers[i].transform))
	for own: Bake in _bakes():
		_doors[own] = _doors_of(own)
	for lamp: Dictionary in data.lamps:
		var light_node := get_parent().get_node_or_null(lamp.path) as Light3D
		if light_node:
			_lamps.adopt(light_node, str(lamp.path))
	for lamp: Dictionary in bake.data.get("lamps", []):
		if "room" in lamp:
			_riding_lamps[NodePath(lamp.name)] = rooms[int(lamp.room)].bake
		if Bake.travels(lamp):
			_carried_lamps[NodePath(lamp.name)] = true
	_fittings.spare(get_parent(), bake.data)
	_surfaces.watch_all_under(get_parent())


func _doors_of(own: Bake) -> Array[Door]:
	var doors: Array[Door] = []
	for index: int in own.data.portals.size():
		var portal: Dictionary = own.data.portals[index]
		var leaves: Array = portal.leaves.filter(func(leaf: String) -> bool: return leaf in data.movers)
		if portal.door and leaves:
			doors.append(Door.new(index, portal.open, leaves.map(func(leaf: String) -> Dictionary: return data.movers[leaf])))
	return doors


func _lights_all_under(node: Node) -> bool:
	return node == get_parent() or super(node)


func _world_from_level() -> Transform3D:
	var root := get_parent() as Node3D
	return root.global_transform if root and root.is_inside_tree() else Transform3D.IDENTITY


# For a moving room, to where the room was baked.
static func _level_from_world(own: Bake) -> Transform3D:
	return own.bake_from_world.translated(Bake.triple(own.data.origin))


func _follow_scene() -> void:
	for own: Bake in _doors:
		for door: Door in _doors[own]:
			if door.follow(get_parent(), _level_from_world(own)):
				own.open[door.portal] = door.open
	# By group, the light that its lamps give now, and that which they were baked with.
	var sums := {}
	for lamp: Dictionary in data.lamps:
		var light_node := get_parent().get_node_or_null(lamp.path) as Light3D
		var now := Units.light_of(light_node, _white) if light_node and light_node.is_visible_in_tree() else Vector3.ZERO
		if not lamp.group:
			bake.colors.sun = now
			continue
		if light_node and light_node is not DirectionalLight3D and lamp.path not in _carried_lamps:
			var position_now := _level_from_world(_riding_lamps.get(lamp.path, bake)) * light_node.global_position
			now *= 1.0 - smoothstep(LAMP_STRAYS.x, LAMP_STRAYS.y, position_now.distance_to(lamp.position))
		sums[lamp.group] = sums.get(lamp.group, Vector2.ZERO) + Vector2(Units.luminance(now), Units.luminance(lamp.light))
	for group: String in sums:
		bake.groups[group] = sums[group].x / sums[group].y
