@tool
extends RefCounted
## The files of light that "lighttight export" writes, and what multiplies their terms at run time.

const Textures := preload("shading/textures.gd")

const VERSION := 4
const DDS_HEADER := 128
## A spot that turns moves its patch of light as if that were this many metres away.
const BEAM_LENGTH := 3.0

## What level.json holds.
var data: Dictionary
## What each source's baked light is multiplied by, in linear RGB.
var colors: Dictionary
## By portal, from 0 for a shut door to 1.
var open: PackedFloat32Array
## By a lamp group's name, what its light is multiplied by.
var groups := {}
var bake_from_world: Transform3D
## The nits that a material emits to show a light of 1. The Compatibility renderer has no nits, and gets the exposure here.
var gain := 1.0:
	set(value):
		if value != gain:
			_sent = []
		gain = value
## The texels of tables.dds and colors.dds.
var tables: PackedFloat32Array
var cells: PackedByteArray
## Its first row of the tables, its first row of the colours, and its first texel of the state, in the shaders' textures.
var base := Vector3i.ZERO
## A moving room's, by portal: the "slot" of the shader's that stands for it, and its share of the "sun".
var openings := {}

## By "lamp" or "mover" and its number, the share of each of its stops.
var _stop_shares := {}
## Likewise, for a source that has no stop in the area where it is, that area.
var _strays := {}
var _sent := []


static func triple(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])


## Whether the light of a lamp or a mover of the data follows it.
static func travels(source: Dictionary) -> bool:
	return source.stops.size() > 1 or "fluxes" in source


## Gives what is wrong with the folder, or else an empty string.
func read(folder: String) -> String:
	var bytes_of := func(name: String) -> PackedByteArray: return FileAccess.get_file_as_bytes(folder.path_join(name))
	return parse(bytes_of.call("level.json"), bytes_of.call("tables.dds"), bytes_of.call("colors.dds"))


## The same for the contents of its files.
func parse(level_json: PackedByteArray, tables_dds: PackedByteArray, colors_dds: PackedByteArray) -> String:
	var parsed: Variant = JSON.parse_string(level_json.get_string_from_utf8())
	if not parsed is Dictionary:
		return "it has no level.json that can be read"
	if int(parsed.get("version", 0)) not in range(1, VERSION + 1):
		return "its data has version %d, and this add-on reads up to %d" % [parsed.get("version", 0), VERSION]
	tables = _texels_of(tables_dds, 16).to_float32_array()
	cells = _texels_of(colors_dds, 4)
	if not tables or not cells:
		return "tables.dds or colors.dds is missing or cut off"

	data = parsed
	colors = {sky = triple(data.daylight.skyColor), sun = triple(data.daylight.sunColor), lamps = Vector3.ONE}
	open = data.portals.map(func(portal: Dictionary) -> float: return portal.open)
	for group: Dictionary in data.get("lampGroups", []):
		groups[group.name] = group.factor
	return ""


## How many texels of the state it has.
func state_size() -> int:
	return 4 + open.size() + data.weights.size()


func place(world_from_level: Transform3D) -> void:
	bake_from_world = world_from_level.translated_local(triple(data.origin)).affine_inverse()


## Sends its position, the colours and the doors to the shaders, if they have changed.
func send(textures: Textures) -> void:
	if _sent == [bake_from_world, colors, open, groups, _stop_shares, _strays, openings]:
		return
	_sent = [bake_from_world, colors.duplicate(), open.duplicate(), groups.duplicate(), _stop_shares.duplicate(), _strays.duplicate(), openings.duplicate(true)]
	for row in 3:
		textures.write(base.z + row, bake_from_world.basis.transposed()[row], bake_from_world.origin[row])
	textures.write(base.z + 3, colors.sky, gain)
	for i in open.size():
		textures.write(base.z + 4 + i, Vector3(1.0 - open[i] if data.portals[i].door else 0.0, _source_of(i), 0))
	for i: int in data.weights.size():
		var term: Dictionary = data.weights[i]
		var weight: Vector3 = colors[term.source] * groups.get(term.get("group"), 1.0)
		if "stop" in term:
			var kind := "lamp" if "lamp" in term else "mover"
			weight *= _stop_shares.get([kind, int(term[kind])], {0: 1.0}).get(int(term.stop), 0.0)
		if "bounce" in term:
			weight *= _fill_of(term)
		var opening := -1
		for door: int in term.doors:
			weight *= open[door]
			opening = door if door in openings else opening
		if term.source == "sun" and openings:
			weight *= openings[opening].sun if opening >= 0 else Vector3.ZERO
		textures.write(base.z + 4 + open.size() + i, weight, _source_of(opening) if term.source == "sky" else 0)


## Gives a "lamp" or a "mover" the light of the two nearest stops in its area. With none there, it fills that area.
## A lamp that is no spot has a zero `direction`.
func move_source(kind: String, index: int, point: Vector3, direction: Vector3) -> void:
	var stops: Array = data[kind + "s"][index].stops
	var here := area_at(point)
	var ranked := []
	for i: int in stops.size():
		var stop: Dictionary = stops[i]
		var away := point.distance_to(triple(stop.at)) + (BEAM_LENGTH * direction.distance_to(triple(stop.direction)) if direction else 0.0)
		if is_same(data.areas[int(stop.area)], here):
			ranked.append(Vector2(away + 1e-6, i))
	if ranked:
		_strays.erase([kind, index])
	else:
		_strays[[kind, index]] = here
	ranked.sort()
	var two := ranked.slice(0, 2)
	var sum: float = two.reduce(func(total: float, stop: Vector2) -> float: return total + 1.0 / stop.x, 0.0)
	var shares := {}
	for stop: Vector2 in two:
		shares[int(stop.y)] = 1.0 / (stop.x * sum)
	_stop_shares[[kind, index]] = shares


## The number that a tree of planes gives a point of the bake.
func follow(link: int, point: Vector3) -> int:
	while link >= 0:
		var at := 8 + 8 * link
		var height := point.dot(Vector3(tables[at], tables[at + 1], tables[at + 2])) + tables[at + 3]
		link = int(tables[at + 4 if height > 0.0 else at + 5])
	return -1 - link


## The entry of data.areas for a point of the bake.
func area_at(point: Vector3) -> Dictionary:
	var number := follow(int(tables[4]), point)
	var in_doorways: int = number - data.areas.size()
	return data.areas[number if in_doorways < 0 else int(data.portals[in_doorways >> 1].areas[in_doorways & 1])]


# The even light that a room has from the strays in it. The engine draws a lamp's direct light.
func _fill_of(term: Dictionary) -> Vector3:
	var sum := Vector3.ZERO
	for stray: Array in _strays:
		if not is_same(_strays[stray], data.areas[int(term.area)]):
			continue
		var of_flux: Vector3 = triple(term.bounce) + Vector3.ONE * (term.direct if stray[0] == "mover" else 0.0)
		var fluxes: Dictionary = data[stray[0] + "s"][stray[1]].get("fluxes", {})
		for group: String in fluxes:
			sum += triple(fluxes[group]) * of_flux * groups.get(group, 1.0)
	return sum


# As lsao_textures.gdshaderinc numbers the light outside a portal.
func _source_of(portal: int) -> int:
	return 2 + openings[portal].slot if portal in openings else 1


static func _texels_of(dds: PackedByteArray, texel_bytes: int) -> PackedByteArray:
	if dds.size() <= DDS_HEADER or dds.size() != DDS_HEADER + Textures.WIDTH * dds.decode_u32(12) * texel_bytes:
		return PackedByteArray()
	return dds.slice(DDS_HEADER)
