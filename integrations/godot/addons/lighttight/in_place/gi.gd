@tool
class_name LighttightGI
extends "../lighting.gd"
## Gives its parent, and all that is under it, baked light that does not leak. The Lighttight dock bakes it.
##
## The nodes stay the game's own. A door that swings, and a light that is dimmed or hidden, drive the baked light.

const Data := preload("light_data.gd")
const Door := preload("door.gd")

## A lamp's bounce fades out as the lamp is moved this many metres from where it was baked.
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

var _doors: Array[Door] = []


func _get_configuration_warnings() -> PackedStringArray:
	if not data:
		return ["There is no baked light yet. Press Bake in the Lighttight dock."]
	return ["The scene has changed since its light was baked. Press Bake in the Lighttight dock."] if is_stale else []


func reload() -> void:
	_use(null)
	_doors.clear()
	update_configuration_warnings()
	if not data or not get_parent():
		return
	var fresh := Bake.new()
	var problem := fresh.parse(data.level_json, data.tables, data.colors)
	if problem:
		push_error("%s: %s; bake the scene again" % [data.resource_path, problem])
		return
	fresh.colors.sky = data.sky
	_use(fresh)
	for index: int in bake.data.portals.size():
		var portal: Dictionary = bake.data.portals[index]
		var leaves := []
		for leaf: String in portal.leaves:
			if leaf in data.movers:
				leaves.append(data.movers[leaf])
		if portal.door and leaves:
			_doors.append(Door.new(index, portal.open, leaves))
	_surfaces.watch_all_under(get_parent())


func _lights_all_under(node: Node) -> bool:
	return node == get_parent() or super(node)


func _world_from_level() -> Transform3D:
	var root := get_parent() as Node3D
	return root.global_transform if root and root.is_inside_tree() else Transform3D.IDENTITY


func _follow_scene(_eye: Variant) -> void:
	var level_from_world := _world_from_level().affine_inverse()
	for door in _doors:
		if door.follow(get_parent(), level_from_world):
			bake.open[door.portal] = door.open
	# By group, the light that its lamps give now, and that which they were baked with.
	var sums := {}
	for lamp: Dictionary in data.lamps:
		var light_node := get_parent().get_node_or_null(lamp.path) as Light3D
		var now := Units.light_of(light_node, _white) if light_node and light_node.is_visible_in_tree() else Vector3.ZERO
		if not lamp.group:
			bake.colors.sun = now
			continue
		if light_node and light_node is not DirectionalLight3D:
			now *= 1.0 - smoothstep(LAMP_STRAYS.x, LAMP_STRAYS.y, (level_from_world * light_node.global_position).distance_to(lamp.position))
		sums[lamp.group] = sums.get(lamp.group, Vector2.ZERO) + Vector2(Units.luminance(now), Units.luminance(lamp.light))
	for group: String in sums:
		bake.groups[group] = sums[group].x / sums[group].y
