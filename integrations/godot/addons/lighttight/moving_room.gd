@tool
extends RefCounted
## A room that moves, such as a lift's cabin. It has a bake of its own, which rides with its node.

const Bake := preload("bake.gd")
const Materials := preload("materials.gd")

var name: String
var bake: Bake
var materials: Materials
var node: Node3D

var _way: Array
var _node_from_level := Transform3D.IDENTITY


## The node is at rest, in a scene that has no parent yet.
func _init(data: Dictionary, own: Bake, carrier: Node3D) -> void:
	name = data.name
	bake = own
	materials = Materials.new(bake.textures)
	_way = data.way
	node = carrier
	while carrier:
		_node_from_level *= carrier.transform.affine_inverse()
		carrier = carrier.get_parent()


## Follows the node. The room's sky is the light outside it, at the nearest point of its way.
func update(outer: Bake) -> void:
	var here := outer.bake_from_world * node.global_position
	var nearest: Dictionary = _way[0]
	for point: Dictionary in _way:
		if here.distance_squared_to(Bake.triple(point.at)) < here.distance_squared_to(Bake.triple(nearest.at)):
			nearest = point
	var lamplight := Vector3.ZERO
	var groups: Dictionary = nearest.get("groups", {lamps = nearest.lamps})
	for group: String in groups:
		lamplight += Bake.triple(groups[group]) * outer.groups.get(group, 1.0)
	bake.groups = outer.groups
	bake.colors.sky = outer.colors.sky * nearest.sky + outer.colors.sun * Bake.triple(nearest.sun) + outer.colors.lamps * lamplight
	bake.colors.lamps = outer.colors.lamps
	bake.update(node.global_transform * _node_from_level)


## Its entry of data.areas for a point of the world; an empty one if the point is outside it.
func area_at(point: Vector3) -> Dictionary:
	var area := bake.area_at(bake.bake_from_world * point)
	return {} if area == bake.data.areas[0] else area
