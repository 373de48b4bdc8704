extends Node3D
## The glare, the bloom and the afterglow in the Compatibility renderer, which has no compositor. It is a camera's child.
##
## A quad over the opaque picture adds the glare and the bloom. No viewport can read that picture in time, so while there
## is a bloom, a second camera draws a small one, and viewports reduce its distant view to the history.

const STEPS := preload("../look_steps.gdshaderinc")
const COLORS := preload("colors.gdshaderinc")
const SIDE := 64
## A layer that the editor does not offer, and that only the second camera sees.
const OWN_LAYER := 1 << 30
const COMMON := """
uniform highp sampler2D image;
uniform vec4 values;
uniform vec3 bloom;
// Undoes what Godot has done to a picture's colours, by its exposure.
vec3 decode(vec3 stored, float exposure) {
	return pow((max(stored, 0.0) + 0.055) / 1.055, vec3(2.4)) * step(1e-6, stored) / exposure;
}
"""
const QUAD := """shader_type spatial;
render_mode unshaded, fog_disabled, cull_disabled, depth_test_disabled, depth_draw_never;
uniform highp sampler2D picture : hint_screen_texture, filter_nearest;
uniform highp sampler2D depths : hint_depth_texture, filter_nearest;
%s
void vertex() {
	bool is_own_camera = length(MODELVIEW_MATRIX[3].xyz) < 0.5 && ((CAMERA_VISIBLE_LAYERS >> 30u) == 1u) == (values.w > 0.0);
	POSITION = is_own_camera ? vec4(2.0 * VERTEX.xy, 0.0, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
}
void fragment() {
	float depth = textureLod(depths, SCREEN_UV, 0.0).r;
	vec4 seen = INV_PROJECTION_MATRIX * vec4(2.0 * vec3(SCREEN_UV, depth) - 1.0, 1.0);
	bool is_distant = depth == 0.0 || -seen.z / seen.w >= values.x;
	%s
}"""
const COMBINE := """vec3 composite = lookCompose(decode(textureLod(picture, SCREEN_UV, 0.0).rgb, values.z), is_distant, values.y).rgb;
	ALBEDO = lighttight_output(composite + (bloom == vec3(0.0) ? bloom : lookEnlarge(image, SCREEN_UV) * bloom));
	ALPHA = 1.0;"""
const MASK := "ALBEDO = vec3(0.0); ALPHA = is_distant ? 0.0 : 1.0;"
const CANVAS := "shader_type canvas_item;\n%s\nvoid fragment() { %s }"
const COMPOSE := "COLOR = lookCompose(decode(texture(image, UV).rgb, values.x), true, values.y);"
const REDUCE := "COLOR = vec4(lookReduce(image, UV, values.x, values.y).rgb * values.z, values.w);"

var _combine := _quad(COMBINE, Material.RENDER_PRIORITY_MIN)
var _mask := _quad(MASK, Material.RENDER_PRIORITY_MAX)
var _camera := Camera3D.new()
## The second camera's, the composite, the small image and the history. Each is a child of the next, and so drawn before it.
var _views: Array[SubViewport] = []
var _steps: Array[ShaderMaterial] = []
var _copied := Environment.new().get_property_list().filter(_is_copied).map(func(property: Dictionary) -> StringName: return property.name)
var _seconds := INF
var _dither := 0.0


func _init() -> void:
	_mask.layers = OWN_LAYER
	_camera.environment = Environment.new()
	_add_view(SIDE).add_child(_camera)
	_views[0].disable_3d = false
	_views[0].msaa_3d = Viewport.MSAA_4X
	_add_step(COMPOSE, 4 * SIDE)
	_add_step(REDUCE, 2 * SIDE)
	_add_step(REDUCE, SIDE)
	_views[3].render_target_clear_mode = SubViewport.CLEAR_MODE_ONCE
	_combine.material_override.set_shader_parameter("image", _views[3].get_texture())
	add_child(_views[3])


## `exposure` is the look's own.
func advance(look: Dictionary, exposure: float, seconds: float) -> void:
	var camera := get_parent() as Camera3D
	var environment := camera.environment if camera.environment else get_world_3d().environment
	visible = look.glare != 0.0 or look.bloom > 0.0
	for view in _views:
		view.render_target_update_mode = SubViewport.UPDATE_ALWAYS if look.bloom > 0.0 else SubViewport.UPDATE_DISABLED
	global_transform = camera.get_camera_transform()
	var glare := pow(2.0, look.glare)
	_combine.layers = camera.cull_mask
	_combine.material_override.set_shader_parameter("values", Vector4(look.farDistance, glare, environment.tonemap_exposure, 0))
	_combine.material_override.set_shader_parameter("bloom", look.tint * look.bloom)
	_seconds += seconds
	if look.bloom <= 0.0:
		_seconds = INF
		return
	_follow(camera, environment)
	var fresh: float = 1.0 - pow(2.0, -_seconds / look.afterglow) if look.afterglow > 0.0 else 1.0
	_seconds = 0.0
	# The history is in half floats, whose rounding would stop a slow afterglow short of its end.
	_dither = fmod(_dither + 0.618034, 1.0)
	_mask.material_override.set_shader_parameter("values", Vector4(look.farDistance, 0, 0, 1))
	_steps[0].set_shader_parameter("values", Vector4(environment.tonemap_exposure, glare, 0, 0))
	_steps[1].set_shader_parameter("values", Vector4(2 * SIDE, exposure, 1, 1))
	_steps[2].set_shader_parameter("values", Vector4(SIDE, exposure, 1.0 + (_dither - 0.5) / maxf(1024.0 * fresh, 1.0), fresh))


func _follow(camera: Camera3D, environment: Environment) -> void:
	var main := camera.get_viewport()
	_views[0].size = Vector2i(roundi(4 * SIDE * main.get_visible_rect().size.aspect()), 4 * SIDE)
	if _views[0].positional_shadow_atlas_size != main.positional_shadow_atlas_size:
		_views[0].positional_shadow_atlas_size = main.positional_shadow_atlas_size
	for property: StringName in [&"projection", &"fov", &"size", &"near", &"far", &"frustum_offset", &"keep_aspect", &"attributes"]:
		_camera.set(property, camera.get(property))
	_camera.cull_mask = camera.cull_mask | OWN_LAYER
	_camera.global_transform = global_transform
	for property: StringName in _copied:
		if _camera.environment.get(property) != environment.get(property):
			_camera.environment.set(property, environment.get(property))


# The small picture has all of the environment but what comes with or after the tone curve.
static func _is_copied(property: Dictionary) -> bool:
	return ["background_", "sky", "ambient_", "reflected_", "fog_", "tonemap_exposure"].any(property.name.begins_with)


func _quad(main: String, priority: int) -> MeshInstance3D:
	var quad := MeshInstance3D.new()
	quad.mesh = QuadMesh.new()
	quad.material_override = _material(QUAD % [COLORS.code + STEPS.code + COMMON, main])
	quad.material_override.render_priority = priority
	quad.extra_cull_margin = 16384.0
	quad.ignore_occlusion_culling = true
	quad.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	add_child(quad)
	return quad


static func _material(code: String) -> ShaderMaterial:
	var material := ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = code
	return material


func _add_view(side: int) -> SubViewport:
	var view := SubViewport.new()
	view.size = Vector2i(side, side)
	view.use_hdr_2d = true
	view.disable_3d = true
	if _views:
		view.add_child(_views[-1])
	_views.append(view)
	return view


func _add_step(main: String, side: int) -> void:
	var rectangle := ColorRect.new()
	rectangle.size = Vector2(side, side)
	rectangle.material = _material(CANVAS % [STEPS.code + COMMON, main])
	rectangle.material.set_shader_parameter("image", _views[-1].get_texture())
	_steps.append(rectangle.material)
	_add_view(side).add_child(rectangle)
