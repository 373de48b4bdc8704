@tool
extends RefCounted
## The three textures that the shaders read. They hold a level's bake, and after it that of each moving room.

const WIDTH := 4096
const STATE_WIDTH := 256
## As in lsao_textures.gdshaderinc.
const MAX_OPENINGS := 4
## As in direct_light.gdshaderinc.
const TREE_TEXELS := 4

## By the names of their uniforms.
var uniforms: Dictionary
## The texel of the state at which the lists of direct_light.gdshaderinc begin.
var lists := 0
## Those at which the movers' trees of panes begin, and the lamps after them.
var first_tree := 0
var first_free := 0
var has_panes := false

var _state := PackedFloat32Array()
var _has_changed := false


## The level's bake is the first. Each is told its base.
func _init(bakes: Array) -> void:
	var tables := PackedFloat32Array()
	var cells := PackedByteArray()
	for bake: RefCounted in bakes:
		bake.base = Vector3i(_rows_of(tables.size(), WIDTH), _rows_of(cells.size(), WIDTH), lists)
		tables.append_array(bake.tables)
		cells.append_array(bake.cells)
		bake.cells = PackedByteArray()
		lists += bake.state_size()
	tables[7] = lists
	var panes: Array = bakes[0].data.get("panes", [0, 0])
	var movers: Array = bakes[0].data.get("movers", [])
	first_tree = room_at(bakes.size() - 1)
	first_free = first_tree + TREE_TEXELS * movers.size()
	var next := 0  # each tree leads to the one before it
	for i in movers.size():
		if movers[i].panes[1] > movers[i].panes[0]:
			write(first_tree + TREE_TEXELS * i, Vector3(0, movers[i].panes[0], movers[i].panes[1]), next)
			next = first_tree + TREE_TEXELS * i
	write(lists, Vector3(bakes.size() - 1, panes[0], panes[1]), next)
	has_panes = panes[1] > panes[0] or next != 0
	uniforms = {
		lsaoTables = ImageTexture.create_from_image(_image_of(tables, WIDTH)),
		lsaoColors = ImageTexture.create_from_image(Image.create_from_data(WIDTH, _rows_of(cells.size(), WIDTH), false, Image.FORMAT_RGBA8, cells)),
		lsaoState = ImageTexture.create_from_image(_image_of(_state, STATE_WIDTH)),
	}


## The first of a moving room's texels in the state.
func room_at(index: int) -> int:
	return lists + 2 + (1 + 2 * MAX_OPENINGS) * index


func write(texel: int, value: Vector3, fourth := 0.0) -> void:
	if 4 * texel >= _state.size():
		_state.resize(4 * STATE_WIDTH * _rows_of(4 * texel + 4, STATE_WIDTH))
	for i in 3:
		_state[4 * texel + i] = value[i]
	_state[4 * texel + 3] = fourth
	_has_changed = true


## Sends what has been written to the shaders.
func flush() -> void:
	if not _has_changed:
		return
	_has_changed = false
	var image := _image_of(_state, STATE_WIDTH)
	if image.get_height() == uniforms.lsaoState.get_height():
		uniforms.lsaoState.update(image)
	else:
		uniforms.lsaoState.set_image(image)


static func _rows_of(channels: int, width: int) -> int:
	return ceili(channels / (4.0 * width))


# The Compatibility renderer rounds a float texture to halves on a device that cannot filter it.
static func _image_of(floats: PackedFloat32Array, width: int) -> Image:
	var rows := _rows_of(floats.size(), width)
	if RenderingServer.get_current_rendering_method() == "gl_compatibility":
		return Image.create_from_data(width, 4 * rows, false, Image.FORMAT_RGBA8, floats.to_byte_array())
	return Image.create_from_data(width, rows, false, Image.FORMAT_RGBAF, floats.to_byte_array())
