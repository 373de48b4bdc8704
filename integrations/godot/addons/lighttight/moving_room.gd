@tool
extends RefCounted
## A room that moves, such as a lift's cabin. It has a bake of its own, which rides with its node.

const Bake := preload("bake.gd")
const Textures := preload("shading/textures.gd")

var name: String
var bake: Bake
var node: Node3D

var _node_from_level: Transform3D
## Each has a "point" and the direction "outward", in its bake's frame, and a "share" of them all.
var _openings := []
var _sent: Variant


## `rest` is where the node was in the level when that was baked.
func _init(room_name: String, own: Bake, carrier: Node3D, rest: Transform3D) -> void:
	name = room_name
	bake = own
	node = carrier
	_node_from_level = rest.affine_inverse()
	bake.colors.sky = Vector3.ONE  # the shader multiplies it by the light on the openings
	_find_openings()


## It stays where it was once its node is gone.
func follow() -> void:
	if is_instance_valid(node) and node.is_inside_tree():
		bake.place(node.get_global_transform_interpolated() * _node_from_level)


## `index` is its own among the level's moving rooms.
func send(outer: Bake, textures: Textures, index: int) -> void:
	bake.groups = outer.groups
	bake.colors.lamps = outer.colors.lamps
	bake.send(textures)
	if _sent == bake.bake_from_world:
		return
	_sent = bake.bake_from_world
	var to_world := bake.bake_from_world.affine_inverse()
	var first := textures.room_at(index)
	textures.write(first, bake.base, _openings.size())
	for i in _openings.size():
		textures.write(first + 1 + 2 * i, to_world * _openings[i].point, _openings[i].share)
		textures.write(first + 2 + 2 * i, (to_world.basis * _openings[i].outward).normalized())


## Its entry of data.areas for a point of the world; an empty one if the point is outside it.
func area_at(point: Vector3) -> Dictionary:
	var area := bake.area_at(bake.bake_from_world * point)
	return {} if area == bake.data.areas[0] else area


# Its portals to the outside. Of too many, a few stand for the others, chosen evenly by their size.
func _find_openings() -> void:
	var total := 0.0
	for i: int in bake.data.portals.size():
		var portal: Dictionary = bake.data.portals[i]
		if portal.areas.min() > 0 or not (portal.door or portal.open):
			continue
		var first := 4 * (int(bake.tables[1]) + 5 * i)
		var texels := bake.tables.slice(first, first + 14)
		var axes := Basis(Bake.triple(texels.slice(0, 3)), Bake.triple(texels.slice(4, 7)), Bake.triple(texels.slice(8, 11)))
		var point := axes * -Vector3(texels[3], texels[7], texels[11])
		total += texels[12] * texels[13]
		_openings.append({point = point, outward = axes.z if portal.areas[1] == 0 else -axes.z, share = texels[12] * texels[13], up_to = total})
	for opening: Dictionary in _openings:
		opening.share /= total
	if _openings.size() <= Textures.MAX_OPENINGS:
		return
	var ends := _openings.map(func(opening: Dictionary) -> float: return opening.up_to)
	var chosen := []
	for i in Textures.MAX_OPENINGS:
		chosen.append(_openings[ends.bsearch(total * (i + 0.5) / Textures.MAX_OPENINGS)].merged({share = 1.0 / Textures.MAX_OPENINGS}, true))
	_openings = chosen
