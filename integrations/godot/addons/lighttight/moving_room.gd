@tool
extends RefCounted
## A room that moves, such as a lift's cabin. It has a bake of its own, which rides with its node.

const Bake := preload("bake.gd")
const Textures := preload("shading/textures.gd")

## Further than this from every point of its way, in metres, it is not known whether the sun shines on a room.
const OFF_THE_WAY := 2.0

var name: String
var bake: Bake
var node: Node3D

var _node_from_level: Transform3D
## Those at which the shader reads the light. Each has a "point" and the direction "outward", in its bake's frame, and a "share" of them all.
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
	bake.colors.sun = outer.colors.sun
	if _sent != [bake.bake_from_world, outer.bake_from_world]:
		_sent = [bake.bake_from_world, outer.bake_from_world]
		_find_sun(outer, outer.data.movingRooms[index])
		_send_openings(textures, index)
	bake.send(textures)


## Its entry of data.areas for a point of the world; an empty one if the point is outside it.
func area_at(point: Vector3) -> Dictionary:
	var area := bake.area_at(bake.bake_from_world * point)
	return {} if area == bake.data.areas[0] else area


func _send_openings(textures: Textures, index: int) -> void:
	var to_world := bake.bake_from_world.affine_inverse()
	var first := textures.room_at(index)
	textures.write(first, bake.base, _openings.size())
	for i in _openings.size():
		textures.write(first + 1 + 2 * i, to_world * _openings[i].point, _openings[i].get("share", 0.0))
		textures.write(first + 2 + 2 * i, (to_world.basis * _openings[i].outward).normalized())


# Each opening has the sun of the nearest point of the way. Its bounce fades as the room turns from how it was baked.
func _find_sun(outer: Bake, baked: Dictionary) -> void:
	if baked.get("sunOnWay", []).is_empty():
		return
	var outer_from_own := outer.bake_from_world * bake.bake_from_world.affine_inverse()
	var middle := outer_from_own * Bake.triple(baked.middle)
	var distances: Array = baked.sunOnWay.map(func(stop: Dictionary) -> float: return middle.distance_to(Bake.triple(stop.at)))
	var cosine := (outer_from_own.basis * Bake.triple(baked.toSun)).normalized().dot(Bake.triple(outer.data.daylight.toSun))
	var kept := smoothstep(0.707, 0.966, cosine) if distances.min() < OFF_THE_WAY else 0.0
	var shares: Array = baked.sunOnWay[distances.find(distances.min())].shares
	for portal: int in bake.openings:
		bake.openings[portal].sun = Bake.triple(shares[portal]) * kept


# Its portals to the outside, the largest first.
func _list_openings() -> Array:
	var all := []
	for i: int in bake.data.portals.size():
		var portal: Dictionary = bake.data.portals[i]
		if portal.areas.min() > 0 or not (portal.door or portal.open):
			continue
		var first := 4 * (int(bake.tables[1]) + 5 * i)
		var texels := bake.tables.slice(first, first + 14)
		var axes := Basis(Bake.triple(texels.slice(0, 3)), Bake.triple(texels.slice(4, 7)), Bake.triple(texels.slice(8, 11)))
		var point := axes * -Vector3(texels[3], texels[7], texels[11])
		all.append({portal = i, point = point, outward = axes.z if portal.areas[1] == 0 else -axes.z, area = texels[12] * texels[13]})
	all.sort_custom(func(a: Dictionary, b: Dictionary) -> bool: return a.area > b.area)
	return all


# The shader reads the light at a few, each as unlike the others as can be. Each of the rest takes that of the nearest.
func _find_openings() -> void:
	var all := _list_openings()
	_openings = all.slice(0, 1)
	while _openings.size() < mini(all.size(), Textures.MAX_OPENINGS):
		var gaps := all.map(func(opening: Dictionary) -> float: return _gaps_from(opening).min())
		_openings.append(all[gaps.find(gaps.max())])
	var total: float = all.reduce(func(sum: float, opening: Dictionary) -> float: return sum + opening.area, 0.0)
	for opening: Dictionary in all:
		var slot := _gaps_from(opening).find(_gaps_from(opening).min())
		_openings[slot].share = _openings[slot].get("share", 0.0) + opening.area / total
		bake.openings[opening.portal] = {slot = slot, sun = Vector3.ZERO}


# To each of those that have been chosen. Those on different sides are far apart.
func _gaps_from(opening: Dictionary) -> Array:
	return _openings.map(func(other: Dictionary) -> float: return opening.point.distance_to(other.point) + 100.0 * opening.outward.distance_to(other.outward))
