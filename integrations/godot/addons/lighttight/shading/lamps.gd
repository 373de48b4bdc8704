@tool
extends RefCounted
## Tells the shaders where the lamps are, and shares the lamps out between Godot and direct_light.gdshaderinc.
##
## A script cannot reach a light in the rendering server. So a lamp's energy is changed only while a frame is drawn, and
## nothing is changed in the editor, which would save it.

const Bake := preload("../bake.gd")
const Textures := preload("textures.gd")
const Units := preload("../units.gd")

## As in direct_light.gdshaderinc and light.gdshaderinc.
const TEXELS := 5
const CHAINS := 16
## A lamp that is further than this from where it was baked, in metres, has no use for its baked shadow.
const STRAYED := 0.1


class Lamp:
	var light: Light3D
	## Its entry of the bake's data.lamps, if it has one, and that entry's index.
	var baked := {}
	var index := -1
	var area := -1
	## For a lamp of a glTF, its true "range", which is 0 for an endless one, and a spot's "inner" and "outer" angles.
	var gltf := {}
	## In the bake's frame.
	var placement: Transform3D
	var color: Vector3
	var worth: float
	var has_baked_shadow := false
	## The part of its light that Godot draws.
	var share := 1.0
	## The texel of the next lamp in its chain, or 0.
	var next := 0
	var sent := []


## By renderer, how many lamps it gives a mesh at most.
var _lamps_of_a_mesh := {mobile = 8, gl_compatibility = ProjectSettings.get_setting_with_override("rendering/limits/opengl/max_lights_per_object")}
var _bake: Bake
var _textures: Textures
var _first_area: int
var _index_of := {}
## By their lights' instance IDs.
var _all := {}
## Those that are not directional, in the order of their areas. It is null when that must be worked out again.
var _sorted: Variant
var _had_shares: Variant
var _marks_lights := false
## By a light that is dimmed for this frame, its own energy and the one that it was given.
var _dimmed := {}


func _init() -> void:
	RenderingServer.frame_pre_draw.connect(_dim)
	RenderingServer.frame_post_draw.connect(_undim)


func watch(light: Light3D) -> Lamp:
	if not _all.has(light.get_instance_id()):
		_all[light.get_instance_id()] = Lamp.new()
		_all[light.get_instance_id()].light = light
		_sorted = null
	return _all[light.get_instance_id()]


## `first_texel` is the first that is free in the state. No light is one of the new bake's until it is adopted.
## `marks_lights` says whether the materials have light.gdshaderinc.
func use(bake: Bake, textures: Textures, first_texel: int, marks_lights: bool) -> void:
	release()
	_marks_lights = marks_lights and not Engine.is_editor_hint()
	_bake = bake
	_textures = textures
	_first_area = first_texel
	_index_of.clear()
	for i: int in bake.data.get("lamps", []).size():
		_index_of[bake.data.lamps[i].name] = i
	for lamp: Lamp in _all.values():
		lamp.baked = {}
		lamp.area = -1
	_sorted = null


## Says which of the bake's lamps a light is.
func adopt(light: Light3D, name: String, gltf := {}) -> void:
	var lamp := watch(light)
	lamp.gltf = gltf
	if name in _index_of:
		lamp.index = _index_of[name]
		lamp.baked = _bake.data.lamps[lamp.index]
		lamp.area = int(lamp.baked.stops[0].area)
	_sorted = null


## Gives Godot all of each lamp again.
func release() -> void:
	for lamp: Lamp in _all.values():
		if is_instance_valid(lamp.light):
			_give_to_godot(lamp, 1.0)


## `eye` is the viewer's position in the world. Godot draws at most `max_lamps` of a glTF's lamps.
func update(eye: Vector3, white: float, max_lamps: int) -> void:
	_undim()
	var renderer := RenderingServer.get_current_rendering_method()
	for id: int in _all.keys():
		if not is_instance_valid(_all[id].light):
			_all.erase(id)
			_sorted = null
		elif _marks_lights:
			_mark(_all[id].light)
	if _sorted == null:
		_sort()
	# Lamps that compete for Godot's room: all of a glTF's, or, where a mesh takes only a few, those of a game that share an area.
	var rivals := {}
	for lamp: Lamp in _sorted:
		_follow(lamp, _bake.bake_from_world * eye, white)
		var competes := not lamp.gltf.is_empty() or (renderer != "forward_plus" and lamp.has_baked_shadow and lamp.light.shadow_enabled)
		if competes and not Engine.is_editor_hint():
			rivals.get_or_add(-1 if lamp.gltf else lamp.area, []).append(lamp)
		else:
			_give_to_godot(lamp, 1.0)
	for lamps: Array in rivals.values():
		_share_out(lamps, mini(max_lamps, _lamps_of_a_mesh.get(renderer, max_lamps)))
	var has_shares := false
	for slot: int in _sorted.size():
		var lamp: Lamp = _sorted[slot]
		var has_own_pass := renderer == "gl_compatibility" and lamp.light.shadow_enabled
		var shares := Vector2(1.0 - lamp.share, lamp.share * float(has_own_pass)) * float(lamp.has_baked_shadow and lamp.color != Vector3.ZERO)
		has_shares = has_shares or shares != Vector2.ZERO
		_send(lamp, _first_lamp() + TEXELS * slot, shares)
	if has_shares != _had_shares:
		_had_shares = has_shares
		_textures.write(_textures.lists + 1, Vector3(_sorted.size(), _first_lamp(), _first_area), float(has_shares))


func _first_lamp() -> int:
	return _first_area + _bake.data.areas.size() + CHAINS


static func _chain_of(light: Light3D) -> int:
	return hash(light.get_instance_id()) % CHAINS


# A shader's light() is not told which light it is given. So the chain to search, and whether the light has a pass of its
# own, are put into its specular amount, by a change too small to see. Godot doubles that amount for a lamp.
static func _mark(light: Light3D) -> void:
	var doubling := 1.0 if light is DirectionalLight3D else 2.0
	var amount := floorf(light.light_specular * doubling * 32.0) / 32.0 + (2 * _chain_of(light) + int(light.shadow_enabled)) / 1024.0
	if light.light_specular != amount / doubling:
		light.light_specular = amount / doubling


func _sort() -> void:
	_sorted = _all.values().filter(func(lamp: Lamp) -> bool: return lamp.light is not DirectionalLight3D)
	_sorted.sort_custom(func(a: Lamp, b: Lamp) -> bool: return a.area < b.area)
	_had_shares = null
	var areas: Array = _sorted.map(func(lamp: Lamp) -> int: return lamp.area)
	for area: int in _bake.data.areas.size():
		_textures.write(_first_area + area, Vector3(areas.bsearch(area), areas.bsearch(area, false), 0))
	var heads := PackedInt32Array()
	heads.resize(CHAINS)
	for slot: int in _sorted.size():
		var lamp: Lamp = _sorted[slot]
		lamp.sent = []
		lamp.next = heads[_chain_of(lamp.light)]
		heads[_chain_of(lamp.light)] = _first_lamp() + TEXELS * slot
	for chain in CHAINS:
		_textures.write(_first_lamp() - CHAINS + chain, Vector3(heads[chain], 0, 0))


func _follow(lamp: Lamp, eye: Vector3, white: float) -> void:
	var is_on := lamp.light.is_visible_in_tree()
	if lamp.light.is_inside_tree():
		lamp.placement = _bake.bake_from_world * lamp.light.get_global_transform_interpolated()
	lamp.color = Units.direct_light_of(lamp.light, white) if is_on else Vector3.ZERO
	lamp.worth = Units.luminance(lamp.color) / (1.0 + eye.distance_squared_to(lamp.placement.origin))
	lamp.has_baked_shadow = "shadowRow" in lamp.baked and lamp.placement.origin.distance_to(Bake.triple(lamp.baked.stops[0].at)) < STRAYED
	if lamp.baked and Bake.travels(lamp.baked):
		_bake.move_source("lamp", lamp.index, lamp.placement.origin, -lamp.placement.basis.z.normalized() if lamp.light is SpotLight3D else Vector3.ZERO)


# Godot gets those that are brightest at the eye. Each fades into its baked form before the next takes its turn.
static func _share_out(lamps: Array, count: int) -> void:
	if lamps.size() > count:
		lamps.sort_custom(func(a: Lamp, b: Lamp) -> bool: return a.worth > b.worth)
	var cutoff: float = lamps[count].worth if lamps.size() > count else 0.0
	for lamp: Lamp in lamps:
		_give_to_godot(lamp, smoothstep(cutoff, 1.3 * cutoff, lamp.worth) if cutoff > 0.0 else float(lamp.worth > 0.0))


static func _give_to_godot(lamp: Lamp, share: float) -> void:
	if share == 1.0 and lamp.share == 1.0:
		return
	lamp.share = share
	RenderingServer.instance_set_visible(lamp.light.get_instance(), share > 0.0 and lamp.light.is_visible_in_tree())


func _dim() -> void:
	_undim()
	for lamp: Lamp in _sorted if _sorted else []:
		if lamp.share > 0.0 and lamp.share < 1.0 and is_instance_valid(lamp.light):
			var own := lamp.light.light_energy
			lamp.light.light_energy = own * lamp.share
			_dimmed[lamp.light] = [own, lamp.light.light_energy]


func _undim() -> void:
	for light: Variant in _dimmed:
		if is_instance_valid(light) and light.light_energy == _dimmed[light][1]:
			light.light_energy = _dimmed[light][0]
	_dimmed.clear()


func _send(lamp: Lamp, texel: int, shares: Vector2) -> void:
	var params := [Light3D.PARAM_RANGE, Light3D.PARAM_ATTENUATION, Light3D.PARAM_SPOT_ANGLE, Light3D.PARAM_SPOT_ATTENUATION].map(lamp.light.get_param)
	if lamp.sent == [lamp.placement, lamp.color, shares, params]:
		return
	lamp.sent = [lamp.placement, lamp.color, shares, params]
	var metres := _bake.bake_from_world.basis.get_scale().abs().x
	var per_range: float = 1.0 / (maxf(params[0], 0.001) * metres)
	var true_per_range := per_range
	var outer := cos(lamp.gltf.get("outer", deg_to_rad(params[2])))
	var curves := Vector4(params[1], 2.0, 0.0, 1.0 / maxf(params[3], 0.001) if lamp.light is SpotLight3D else 0.0)
	if lamp.gltf:
		true_per_range = 1.0 / (lamp.gltf.range * metres) if lamp.gltf.range > 0.0 else 0.0
		curves = Vector4(params[1], 1.0, 1.0 / maxf(cos(lamp.gltf.inner) - outer, 0.001) if "inner" in lamp.gltf else 0.0, 0.0)
	_textures.write(texel, Vector3(shares.x, shares.y, lamp.baked.get("shadowRow", 0)), lamp.next)
	_textures.write(texel + 1, lamp.placement.origin, true_per_range)
	_textures.write(texel + 2, -lamp.placement.basis.z.normalized(), outer)
	_textures.write(texel + 3, lamp.color * pow(metres, params[1]), per_range)
	_textures.write(texel + 4, Vector3(curves.x, curves.y, curves.z), curves.w)
