@tool
extends RefCounted
## The files of light that "lighttight export" writes, and the one small texture that changes at run time.

const VERSION := 2
const STATE_WIDTH := 256
const DDS_HEADER := 128

## What level.json holds.
var data: Dictionary
## What each source's baked light is multiplied by, in linear RGB.
var colors: Dictionary
## By portal, from 0 for a shut door to 1.
var open: PackedFloat32Array
## By a lamp group's name, what its light is multiplied by.
var groups := {}
var bake_from_world: Transform3D
## By the names of their uniforms in lsao_textures.gdshaderinc.
var textures: Dictionary

var _tables: PackedFloat32Array
var _state: Image
var _sent := []


static func triple(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])


## Gives what is wrong with the folder, or else an empty string.
func read(folder: String) -> String:
	var parsed: Variant = JSON.parse_string(FileAccess.get_file_as_string(folder.path_join("level.json")))
	if not parsed is Dictionary:
		return "it has no level.json that can be read"
	if int(parsed.get("version", 0)) not in range(1, VERSION + 1):
		return "its data has version %d, and this add-on reads up to %d" % [parsed.get("version", 0), VERSION]
	var tables := _read_dds(folder.path_join("tables.dds"), Image.FORMAT_RGBAF, 16)
	var cells := _read_dds(folder.path_join("colors.dds"), Image.FORMAT_RGBA8, 4)
	if not tables or not cells:
		return "tables.dds or colors.dds is missing or cut off"

	data = parsed
	colors = {sky = triple(data.daylight.skyColor), sun = triple(data.daylight.sunColor), lamps = Vector3.ONE}
	open = data.portals.map(func(portal: Dictionary) -> float: return portal.open)
	for group: Dictionary in data.get("lampGroups", []):
		groups[group.name] = group.factor
	_tables = tables.get_data().to_float32_array()
	var rows := ceili(float(4 + open.size() + data.weights.size()) / STATE_WIDTH)
	_state = Image.create_empty(STATE_WIDTH, rows, false, Image.FORMAT_RGBAF)
	textures = {
		lsaoTables = ImageTexture.create_from_image(tables),
		lsaoColors = ImageTexture.create_from_image(cells),
		lsaoState = ImageTexture.create_from_image(_state),
	}
	return ""


## Sends the level's position, the colours and the doors to the shaders, if they have changed.
func update(world_from_level: Transform3D) -> void:
	if _sent == [world_from_level, colors, open, groups]:
		return
	_sent = [world_from_level, colors.duplicate(), open.duplicate(), groups.duplicate()]
	bake_from_world = world_from_level.translated_local(triple(data.origin)).affine_inverse()
	for row in 3:
		_set_state(row, bake_from_world.basis.transposed()[row], bake_from_world.origin[row])
	_set_state(3, colors.sky)
	for i in open.size():
		_set_state(4 + i, Vector3(1.0 - open[i] if data.portals[i].door else 0.0, 0, 0))
	for i: int in data.weights.size():
		var weight: Vector3 = colors[data.weights[i].source] * groups.get(data.weights[i].get("group"), 1.0)
		for door: int in data.weights[i].doors:
			weight *= open[door]
		_set_state(4 + open.size() + i, weight)
	textures.lsaoState.update(_state)


## The number that a tree of planes gives a point of the bake.
func follow(link: int, point: Vector3) -> int:
	while link >= 0:
		var at := 8 + 8 * link
		var height := point.dot(Vector3(_tables[at], _tables[at + 1], _tables[at + 2])) + _tables[at + 3]
		link = int(_tables[at + 4 if height > 0.0 else at + 5])
	return -1 - link


## The entry of data.areas for a point of the bake.
func area_at(point: Vector3) -> Dictionary:
	var place := follow(int(_tables[4]), point)
	var in_doorways: int = place - data.areas.size()
	return data.areas[place if in_doorways < 0 else int(data.portals[in_doorways >> 1].areas[in_doorways & 1])]


func _set_state(index: int, value: Vector3, fourth := 0.0) -> void:
	@warning_ignore("integer_division")
	_state.set_pixel(index % STATE_WIDTH, index / STATE_WIDTH, Color(value.x, value.y, value.z, fourth))


static func _read_dds(path: String, format: Image.Format, texel_bytes: int) -> Image:
	var bytes := FileAccess.get_file_as_bytes(path)
	if bytes.size() <= DDS_HEADER or bytes.size() != DDS_HEADER + bytes.decode_u32(16) * bytes.decode_u32(12) * texel_bytes:
		return null
	return Image.create_from_data(bytes.decode_u32(16), bytes.decode_u32(12), false, format, bytes.slice(DDS_HEADER))
