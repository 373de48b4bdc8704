@tool
extends RefCounted
## Makes materials that have the baked light from those that meshes have: one for each material and pair of places.

const MOVING := Vector2i(-2, -2)
const SHADER := """shader_type spatial;
render_mode ambient_light_disabled, diffuse_lambert, %s;
#define SAMPLING %s
%s
#include "%s"
"""
const CULL_MODES := ["cull_back", "cull_front", "cull_disabled"]
const BLEND_MODES := ["blend_mix", "blend_add", "blend_sub", "blend_mul", "blend_premul_alpha"]
const FILTERS := [
	"filter_nearest",
	"filter_linear",
	"filter_nearest_mipmap",
	"filter_linear_mipmap",
	"filter_nearest_mipmap_anisotropic",
	"filter_linear_mipmap_anisotropic",
]
const SOURCE := &"lighttight_source"

var _textures: Dictionary
var _shaders := {}
var _lit := {}


func _init(textures: Dictionary) -> void:
	_textures = textures


## A material with no lighting comes back as it is. So does a ShaderMaterial that moves, with the bake's textures.
func lit(material: Material, places: Vector2i) -> Material:
	var source: Material = material.get_meta(SOURCE, material)
	var key := [source, places]
	if _lit.has(key):
		return _lit[key]
	var result: ShaderMaterial
	if source is ShaderMaterial:
		result = source if places == MOVING else source.duplicate()
	elif source is BaseMaterial3D and source.shading_mode != BaseMaterial3D.SHADING_MODE_UNSHADED:
		result = _from_standard(source)
	else:
		return source
	if result != source:
		result.set_meta(SOURCE, source)
	for uniform: String in _textures:
		result.set_shader_parameter(uniform, _textures[uniform])
	result.set_shader_parameter("lighttight_places", places)
	_lit[key] = result
	return result


func _from_standard(source: BaseMaterial3D) -> ShaderMaterial:
	var carried: Dictionary = source.get_meta("extras", {}).get("lighttight", {})
	if carried.get("clear", false):  # plain blending casts no shadow
		source = source.duplicate()
		source.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
		source.albedo_color.a = carried.alpha
	var result := ShaderMaterial.new()
	result.shader = _shader_for(source)
	result.resource_name = source.resource_name
	result.render_priority = source.render_priority
	result.next_pass = source.next_pass
	for uniform: Dictionary in result.shader.get_shader_uniform_list():
		result.set_shader_parameter(uniform.name, source.get(uniform.name))
	if source is ORMMaterial3D:
		for part: Array in [["ao", 0], ["roughness", 1], ["metallic", 2]]:
			result.set_shader_parameter(part[0] + "_texture", source.orm_texture)
			result.set_shader_parameter(part[0] + "_texture_channel", part[1])
		result.set_shader_parameter("roughness", 1.0)
		result.set_shader_parameter("metallic", 1.0)
	return result


func _shader_for(source: BaseMaterial3D) -> Shader:
	var modes := [CULL_MODES[source.cull_mode], BLEND_MODES[source.blend_mode]]
	if source.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA_DEPTH_PRE_PASS:
		modes.append("depth_prepass_alpha")
	var features := {
		USE_VERTEX_COLOR = source.vertex_color_use_as_albedo,
		USE_ALPHA = source.transparency != BaseMaterial3D.TRANSPARENCY_DISABLED,
		USE_SCISSOR = source.transparency in [BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR, BaseMaterial3D.TRANSPARENCY_ALPHA_HASH],
		USE_EMISSION = source.emission_enabled,
		USE_NORMAL_MAP = source.normal_enabled,
		USE_OCCLUSION = source.ao_enabled,
	}
	var defines := ""
	for feature: String in features:
		defines += "#define %s\n" % feature if features[feature] else ""
	var sampling: String = FILTERS[source.texture_filter] + (", repeat_enable" if source.texture_repeat else ", repeat_disable")
	var include: String = get_script().resource_path.get_base_dir().path_join("standard.gdshaderinc")
	var code := SHADER % [", ".join(modes), sampling, defines, include]
	if not _shaders.has(code):
		_shaders[code] = Shader.new()
		_shaders[code].code = code
	return _shaders[code]
