@tool
extends RefCounted
## Writes a survey as the .glb that the program bakes. Godot's own exporter would rename the nodes, block the editor, and
## leave out how its lamps fade.

const LampFit := preload("lamp_fit.gd")
const Surfaces := preload("../shading/surfaces.gd")
const Survey := preload("survey.gd")

## A texture is read only for its colours and its holes.
const MAX_TEXTURE_SIDE := 256
const LUX_OF_WHITE := 683.0 * PI
const SHRUNK := 0.001
const FLOATS := 5126
const INTEGERS := 5125

var _survey: Survey
## What has been read on the main thread, by the resource: each surface's arrays, a material's summary, a texture's image.
var _arrays := {}
var _summaries := {}
var _images := {}

var _root := {asset = {version = "2.0", generator = "Lighttight for Godot"}, scene = 0, scenes = [{nodes = []}]}
var _binary := PackedByteArray()
var _written := {}


func _init(survey: Survey) -> void:
	_survey = survey


## Reads one piece's resources from the rendering server, which only the main thread may do.
func read(piece: Dictionary) -> void:
	var mesh: Mesh = piece.mesh
	if mesh and not _arrays.has(mesh):
		_arrays[mesh] = []
		for i in mesh.get_surface_count():
			var has_faces: bool = mesh is not ArrayMesh or mesh.surface_get_primitive_type(i) == Mesh.PRIMITIVE_TRIANGLES
			_arrays[mesh].append(mesh.surface_get_arrays(i) if has_faces and mesh is not PointMesh else [])
	for material: Material in piece.get("materials", []):
		if not _summaries.has(material):
			_summaries[material] = _summarize(material if material else Surfaces.plain, piece.name)


## Any thread may call it, once each piece and volume has been read.
func write(path: String) -> Error:
	_add_carriers()
	for piece in _survey.volumes + _survey.pieces:
		_attach(_add_node(piece), piece.carrier)
	_add_lamps()
	if _binary:
		_add("buffers", {byteLength = _binary.size()})
	var json := JSON.stringify(_root, "", false, true).to_utf8_buffer()
	json.append_array(" ".repeat(posmod(-json.size(), 4)).to_ascii_buffer())
	var file := FileAccess.open(path + ".partial", FileAccess.WRITE)
	if not file:
		return FileAccess.get_open_error()
	var header := PackedInt32Array([0x46546c67, 2, 28 + json.size() + _binary.size(), json.size(), 0x4e4f534a]).to_byte_array()
	var is_whole := file.store_buffer(header + json + PackedInt32Array([_binary.size(), 0x004e4942]).to_byte_array() + _binary)
	file.close()
	return DirAccess.rename_absolute(path + ".partial", path) if is_whole else ERR_FILE_CANT_WRITE


func _summarize(material: Material, user: String) -> Dictionary:
	var summary := {
		name = material.resource_name, extras = Survey.extras_of(material), color = Color(0.5, 0.5, 0.5), texture = null,
		emission = Color.BLACK, emission_texture = null, alpha = "OPAQUE", cutoff = 0.5, cull = BaseMaterial3D.CULL_BACK,
		metallic = 0.0, uv = Transform2D.IDENTITY, has_uv = true, has_colors = false, is_filter = false,
	}
	if material is ShaderMaterial:
		_summarize_shader(material, summary, user)
	if material is BaseMaterial3D:
		summary.color = material.albedo_color.srgb_to_linear()
		summary.texture = material.albedo_texture
		summary.alpha = ["OPAQUE", "BLEND", "MASK", "MASK", "BLEND"][material.transparency]
		summary.cutoff = material.alpha_scissor_threshold
		summary.cull = material.cull_mode
		summary.metallic = 0.0 if material.metallic_texture or material is ORMMaterial3D else material.metallic
		summary.uv = Transform2D(0.0, Vector2(material.uv1_scale.x, material.uv1_scale.y), 0.0, Vector2(material.uv1_offset.x, material.uv1_offset.y))
		summary.has_uv = not material.uv1_triplanar
		summary.has_colors = material.vertex_color_use_as_albedo
		if material.blend_mode in [BaseMaterial3D.BLEND_MODE_ADD, BaseMaterial3D.BLEND_MODE_SUB] or material.refraction_enabled:
			summary.alpha = "BLEND"
			summary.extras.clear = summary.extras.get("clear", true)
		summary.is_filter = material.blend_mode == BaseMaterial3D.BLEND_MODE_MUL
		if material.emission_enabled:
			var is_added: bool = material.emission_texture and material.emission_operator == BaseMaterial3D.EMISSION_OP_ADD
			var nits: float = material.emission_intensity if Survey.Units.are_physical() else 1.0
			summary.emission = (Color.WHITE if is_added else material.emission.srgb_to_linear()) * (material.emission_energy_multiplier * nits / _survey.white)
			summary.emission_texture = material.emission_texture
	for texture: Texture2D in [summary.texture, summary.emission_texture]:
		if texture and not _images.has(texture):
			_images[texture] = texture.get_image()
	return summary


# A shader's code cannot be run here, so its uniforms are asked by their usual names.
func _summarize_shader(material: ShaderMaterial, summary: Dictionary, user: String) -> void:
	var code := material.shader.code if material.shader else ""
	var is_known: bool = "albedo" in summary.extras
	for name: String in ["albedo", "albedo_color", "texture_albedo", "albedo_texture"]:
		var value: Variant = material.get_shader_parameter(name)
		if value is Texture2D:
			summary.texture = value
			summary.color = summary.color if is_known else Color.WHITE
		elif value is Color:
			summary.color = value.srgb_to_linear()
		is_known = is_known or value is Texture2D or value is Color
	summary.cull = BaseMaterial3D.CULL_DISABLED if "cull_disabled" in code else BaseMaterial3D.CULL_BACK
	if RegEx.create_from_string("\\bALPHA\\b").search(code):
		summary.alpha = "MASK" if "ALPHA_SCISSOR_THRESHOLD" in code else "BLEND"
	if not is_known:
		_survey.notes.append("%s: its shader has no uniform named albedo or texture_albedo, so it is baked as grey" % user)


func _add(list: String, item: Dictionary) -> int:
	_root.get_or_add(list, []).append(item)
	return _root[list].size() - 1


func _add_view(bytes: PackedByteArray) -> int:
	var view := _add("bufferViews", {buffer = 0, byteOffset = _binary.size(), byteLength = bytes.size()})
	_binary.append_array(bytes)
	_binary.resize(_binary.size() + posmod(-_binary.size(), 4))
	return view


func _add_accessor(values: Variant, type: String, component := FLOATS) -> int:
	return _add("accessors", {bufferView = _add_view(values.to_byte_array()), componentType = component, count = values.size(), type = type})


static func _matrix_of(transform: Transform3D) -> Array:
	var numbers := []
	for column: Vector3 in [transform.basis.x, transform.basis.y, transform.basis.z, transform.origin]:
		numbers.append_array([column.x, column.y, column.z, 0])
	numbers[15] = 1
	return numbers


func _add_node(piece: Dictionary) -> int:
	var node := {name = piece.name, matrix = _matrix_of(piece.transform), extras = piece.extras}
	var key := [piece.mesh, piece.get("materials", [])]
	if piece.mesh and not _written.has(key):
		var primitives := []
		for i: int in _arrays[piece.mesh].size():
			var arrays: Array = _arrays[piece.mesh][i]
			if arrays and arrays[Mesh.ARRAY_VERTEX] is PackedVector3Array and arrays[Mesh.ARRAY_VERTEX]:
				primitives.append(_primitive_of(arrays, _summaries[key[1][i]] if key[1] else {}))
		_written[key] = _add("meshes", {primitives = primitives}) if primitives else -1
	if _written.get(key, -1) >= 0:
		node.mesh = _written[key]
	return _add("nodes", node)


func _primitive_of(arrays: Array, summary: Dictionary) -> Dictionary:
	var vertices: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var indices := PackedInt32Array(arrays[Mesh.ARRAY_INDEX] if arrays[Mesh.ARRAY_INDEX] else range(vertices.size())).duplicate()
	if summary.get("cull") != BaseMaterial3D.CULL_FRONT:
		indices.reverse()  # Godot's fronts are clockwise
	var primitive := {attributes = {POSITION = _add_accessor(vertices, "VEC3")}, indices = _add_accessor(indices, "SCALAR", INTEGERS)}
	var box := AABB(vertices[0], Vector3.ZERO)
	for vertex in vertices:
		box = box.expand(vertex)
	_root.accessors[primitive.attributes.POSITION].merge({min = [box.position.x, box.position.y, box.position.z], max = [box.end.x, box.end.y, box.end.z]})
	if not summary:
		return primitive
	if summary.texture or summary.emission_texture:
		var uvs := PackedVector2Array(arrays[Mesh.ARRAY_TEX_UV] if arrays[Mesh.ARRAY_TEX_UV] else [])
		uvs.resize(vertices.size())
		primitive.attributes.TEXCOORD_0 = _add_accessor(summary.uv * uvs, "VEC2")
	if summary.has_colors and arrays[Mesh.ARRAY_COLOR]:
		primitive.attributes.COLOR_0 = _add_accessor(arrays[Mesh.ARRAY_COLOR], "VEC4")
	if "index" not in summary:
		summary.index = _add_material(summary)
	primitive.material = summary.index
	return primitive


func _add_material(summary: Dictionary) -> int:
	var color: Color = summary.color.clamp()
	var surface := {baseColorFactor = [color.r, color.g, color.b, color.a], metallicFactor = summary.metallic}
	var material := {name = summary.name, extras = summary.extras, pbrMetallicRoughness = surface, alphaMode = summary.alpha}
	material.doubleSided = summary.cull == BaseMaterial3D.CULL_DISABLED
	if summary.alpha == "MASK":
		material.alphaCutoff = summary.cutoff
	_add_map(surface, "baseColorTexture", summary.texture, summary.has_uv)
	if summary.is_filter:  # it multiplies what is behind it by its colour
		material.alphaMode = "OPAQUE"
		surface.metallicFactor = 0
		material.extensions = {KHR_materials_transmission = {transmissionFactor = 1}}
		_use_extension("KHR_materials_transmission")
	var peak := maxf(summary.emission.r, maxf(summary.emission.g, summary.emission.b))
	if peak > 0.0:
		material.emissiveFactor = [summary.emission.r / peak, summary.emission.g / peak, summary.emission.b / peak]
		material.get_or_add("extensions", {}).KHR_materials_emissive_strength = {emissiveStrength = peak}
		_use_extension("KHR_materials_emissive_strength")
		_add_map(material, "emissiveTexture", summary.emission_texture, summary.has_uv)
	return _add("materials", material)


# A texture that is projected, and so follows no UVs, gives its mean colour.
func _add_map(owner: Dictionary, key: String, texture: Texture2D, has_uv: bool) -> void:
	if not texture or not _images[texture]:
		return
	if not _written.has([texture, has_uv]):
		var image: Image = _images[texture].duplicate()
		image.decompress()
		image.clear_mipmaps()
		image.convert(Image.FORMAT_RGBA8)
		while maxi(image.get_width(), image.get_height()) > (MAX_TEXTURE_SIDE if has_uv else 1):
			image.resize(maxi(image.get_width() >> 1, 1), maxi(image.get_height() >> 1, 1))
		var source := _add("images", {bufferView = _add_view(image.save_png_to_buffer()), mimeType = "image/png"})
		_written[[texture, has_uv]] = _add("textures", {source = source})
	owner[key] = {index = _written[[texture, has_uv]]}


func _use_extension(name: String) -> void:
	if name not in _root.get_or_add("extensionsUsed", []):
		_root.extensionsUsed.append(name)


# The carriers are the file's first nodes. What they hold keeps its transform in the level.
func _attach(node: int, carrier: int) -> void:
	if carrier < 0:
		_root.scenes[0].nodes.append(node)
	else:
		_root.nodes[carrier].get_or_add("children", []).append(node)


# No file knows what a script will do. So each thing that moves leaves the level after a second, by a way of its own: what
# filled a doorway until then is that doorway's leaf, and what encloses air is a moving room. Of those that ride on one
# another, only the largest keeps its shape. Any other, such as a lift's door, shrinks, as it must stay with its room.
func _add_carriers() -> void:
	if _survey.carriers.is_empty():
		return
	var times := _add_accessor(PackedFloat32Array([0, 1]), "SCALAR")
	_root.accessors[times].merge({min = [0], max = [1]})
	var animation := {samplers = [], channels = []}
	var rigid := _rigid_carriers()
	for carrier in _survey.carriers:
		var node := _add("nodes", {name = carrier.name})
		_attach(node, carrier.carrier)
		var ends := {translation = [Vector3.ZERO, Vector3.UP * (1000.0 + 10 * node if carrier.carrier < 0 else 0.01)]}
		if node not in rigid:
			ends = {translation = [Vector3.ZERO, carrier.transform.origin * (1.0 - SHRUNK)], scale = [Vector3.ONE, Vector3.ONE * SHRUNK]}
		for path: String in ends:
			animation.channels.append({sampler = animation.samplers.size(), target = {node = node, path = path}})
			animation.samplers.append({input = times, output = _add_accessor(PackedVector3Array(ends[path]), "VEC3"), interpolation = "STEP"})
	_add("animations", animation)


# By their indices: the largest of each family, and those that it rides on.
func _rigid_carriers() -> Dictionary:
	var boxes := {}
	for piece in _survey.pieces:
		if piece.moves:
			var box: AABB = piece.transform * piece.box
			boxes[piece.carrier] = box.merge(boxes.get(piece.carrier, box))
	var by_size := range(_survey.carriers.size())
	by_size.sort_custom(func(a: int, b: int) -> bool: return boxes.get(a, AABB()).get_volume() > boxes.get(b, AABB()).get_volume())
	var rigid := {}
	for index: int in by_size:
		var line := [index]
		while _survey.carriers[line[-1]].carrier >= 0:
			line.append(_survey.carriers[line[-1]].carrier)
		for member: int in [] if line[-1] in rigid else line:
			rigid[member] = true
	return rigid


func _add_lamps() -> void:
	if _survey.lamps.is_empty():
		return
	var fit := LampFit.new(_survey, _arrays)
	var lights := []
	for lamp in _survey.lamps:
		var peak: float = lamp.light[lamp.light.max_axis_index()]
		var light := {type = lamp.kind, color = [lamp.light.x / peak, lamp.light.y / peak, lamp.light.z / peak], intensity = peak * LUX_OF_WHITE}
		if lamp.kind != "directional":
			light.range = lamp.range
			light.intensity *= fit.gain_of(lamp)
		if lamp.kind == "spot":
			light.spot = {innerConeAngle = LampFit.inner_angle_of(lamp), outerConeAngle = lamp.angle}
		var node := {name = lamp.name, matrix = _matrix_of(lamp.transform), extensions = {KHR_lights_punctual = {light = lights.size()}}}
		node.extras = {group = lamp.group} if lamp.group else {}
		_attach(_add("nodes", node), lamp.carrier)
		lights.append(light)
	_root.extensions = {KHR_lights_punctual = {lights = lights}}
	_use_extension("KHR_lights_punctual")
