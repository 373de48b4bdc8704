@tool
extends Node
## Gives materials the baked light, and leaves them as they are.
##
## Only the rendering server's side of a material gets another shader, which is its own with a few lines more. So its
## properties go on working, and nothing is saved. A material reads one bake at a time: the first that asks.

const ShaderPatch := preload("shader_patch.gd")

const MOVING := Vector2i(-2, -2)
## A StandardMaterial3D tells its shader to the members of this group, and to nobody else.
const INSPECTORS := &"_native_shader_source_visualizer"
## How many materials are asked in a frame whether their shader has changed.
const POLLED := 256

## By a material's instance ID, that of the node that lights it.
static var _owners := {}

var _textures: Dictionary
var _corrects_lights: bool
## By a material's instance ID: its "places", and once it has been patched, its "own" shader and the "patched" one.
var _lit := {}
var _copies := {}
var _shaders := {}
var _fresh: Array[int] = []
var _round: Array = []
var _asked := 0


func _init(textures := {}, corrects_lights := false) -> void:
	_textures = textures
	_corrects_lights = corrects_lights
	process_mode = PROCESS_MODE_ALWAYS
	process_priority = 1 << 30  # after the scripts that change materials


func _enter_tree() -> void:
	for key: Array in _copies:
		light(_copies[key], key[1])


func _exit_tree() -> void:
	for id: int in _lit:
		_owners.erase(id)
		if is_instance_id_valid(id) and _lit[id].get("patched"):
			_restore(instance_from_id(id))
	_lit.clear()
	_fresh.clear()
	_round.clear()


func _process(_seconds: float) -> void:
	if _round.is_empty():
		_round = _lit.keys()
	var ids := _round.slice(-POLLED)
	_round.resize(_round.size() - ids.size())
	_poll(ids)


## It is lit from the next frame that is drawn.
func light(material: Material, places := MOVING) -> void:
	var id := material.get_instance_id()
	if _owners.has(id) or not is_inside_tree() or not (material is BaseMaterial3D or material is ShaderMaterial):
		return
	_owners[id] = get_instance_id()
	_lit[id] = {places = places}
	if _fresh.is_empty():
		_poll_fresh.call_deferred()
	_fresh.append(id)


## A lit copy, of which there is one for each material and pair of places.
func copy_of(source: Material, places: Vector2i) -> Material:
	if not _copies.has([source, places]):
		var copy: Material = source.duplicate()
		var carried: Dictionary = source.get_meta("extras", {}).get("lighttight", {})
		if copy is BaseMaterial3D:
			copy.diffuse_mode = BaseMaterial3D.DIFFUSE_LAMBERT
			if carried.get("clear", false):  # plain blending casts no shadow
				copy.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
				copy.albedo_color.a = carried.alpha
		_copies[[source, places]] = copy
		light(copy, places)
	return _copies[[source, places]]


func _poll_fresh() -> void:
	_poll(_fresh)
	_fresh.clear()


func _poll(ids: Array) -> void:
	if not is_inside_tree():
		return
	# The editor's own member would open a window.
	var others := get_tree().get_nodes_in_group(INSPECTORS)
	for other in others:
		other.remove_from_group(INSPECTORS)
	add_to_group(INSPECTORS)
	for id: int in ids:
		var material := instance_from_id(id) as Material
		if not material:
			_lit.erase(id)
			_owners.erase(id)
		elif material is BaseMaterial3D:
			set_deferred(&"_asked", id)  # as the answer is deferred too
			material.inspect_native_shader_code()
		elif material.shader and _lit[id].get("own") != [material.shader, material.shader.code]:
			_lit[id].own = [material.shader, material.shader.code]
			material.shader.get_rid()  # which would otherwise give the material its own shader again, later
			_patch(material, material.shader.code, material.shader.resource_path)
	remove_from_group(INSPECTORS)
	for other in others:
		other.add_to_group(INSPECTORS)


func _inspect_shader(shader: RID) -> void:
	if is_instance_id_valid(_asked) and _lit.has(_asked) and _lit[_asked].get("own") != shader:
		_lit[_asked].own = shader
		_patch(instance_from_id(_asked), RenderingServer.shader_get_code(shader), "")


func _patch(material: Material, code: String, path: String) -> void:
	var key := [code, path.get_base_dir()]
	if not _shaders.has(key):
		_shaders[key] = ShaderPatch.lit_shader(code, path, _corrects_lights)
	var state: Dictionary = _lit[material.get_instance_id()]
	var rid := material.get_rid()
	if _shaders[key]:
		RenderingServer.material_set_shader(rid, _shaders[key].get_rid())
	elif state.get("patched") and material is ShaderMaterial:
		_restore(material)
	state.patched = _shaders[key]
	for uniform: String in _textures:
		RenderingServer.material_set_param(rid, uniform, _textures[uniform].get_rid())
	RenderingServer.material_set_param(rid, &"lighttight_places", state.places)


static func _restore(material: Material) -> void:
	if material is ShaderMaterial:
		RenderingServer.material_set_shader(material.get_rid(), material.shader.get_rid() if material.shader else RID())
		return
	# It sets its own shader again whenever one of its features has changed.
	for _turn in 2:
		material.disable_fog = not material.disable_fog
		material.get_rid()
