@tool
extends CompositorEffect
## The glare, the bloom and the afterglow, which are drawn over the picture before its tone curve.

const STEPS := preload("../look_steps.gdshaderinc")
const CONTEXT := &"lighttight"
const SIDE := 64
const VERTEX := """#version 450
layout(location = 0) out vec2 uv;
void main() {
	uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
	gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
}"""
const FRAGMENT := """#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;
layout(set = 0, binding = 0) uniform sampler2D source;
layout(set = 0, binding = 1) uniform %s second;
layout(push_constant) uniform Values { vec4 values; };
%s
void main() {
	ivec2 pixel = ivec2(gl_FragCoord.xy);
	%s
}"""
const COMPOSE := "result = lookCompose(texelFetch(source, pixel, 0).rgb, texelFetch(second, pixel, 0).r <= values.x, values.y);"
## By step, what it does with its four values.
const MAINS := {
	compose = COMPOSE,
	compose_msaa = COMPOSE,
	reduce = """result = lookReduce(source, uv, values.x, values.y);
		if (values.z > 0.0) result.rgb = mix(result.rgb, texelFetch(second, pixel, 0).rgb * values.w, values.z);""",
	combine = "result = vec4(texelFetch(source, pixel, 0).rgb + lookEnlarge(second, uv) * values.rgb, 1.0);",
}

var _look := {}
var _exposure := 1.0
var _is_exposed := false
## Since the last frame that was drawn.
var _seconds := INF
var _exposure_of_history := 1.0
var _turn := 0
var _shaders := {}
var _pipelines := {}
var _sampler: RID


func _init() -> void:
	effect_callback_type = EFFECT_CALLBACK_TYPE_POST_TRANSPARENT
	access_resolved_color = true
	access_resolved_depth = true
	enabled = false


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and _sampler.is_valid():
		for rid: RID in _shaders.values() + [_sampler]:
			RenderingServer.call_on_render_thread(RenderingServer.get_rendering_device().free_rid.bind(rid))


## `is_exposed` says whether the picture has been multiplied by the exposure already.
func advance(look: Dictionary, exposure: float, is_exposed: bool, seconds: float) -> void:
	_look = look.duplicate()
	_exposure = exposure
	_is_exposed = is_exposed
	_seconds += seconds
	if enabled != (look.glare != 0.0 or look.bloom > 0.0):
		enabled = not enabled
		_seconds = INF


func _render_callback(_type: int, render_data: RenderData) -> void:
	var buffers := render_data.get_render_scene_buffers() as RenderSceneBuffersRD
	if not buffers or buffers.get_internal_size().x == 0:
		return
	var kept: float = pow(2.0, -_seconds / _look.afterglow) if _look.afterglow > 0.0 and buffers.has_texture(CONTEXT, &"history 0") else 0.0
	var unexposed := 1.0 if _is_exposed else _exposure
	var rescale := _exposure / _exposure_of_history if _is_exposed else 1.0
	var bloom: Vector3 = _look.tint * _look.bloom
	# The Mobile renderer does not resolve the depth, whatever an effect asks for.
	var has_samples := buffers.get_msaa_3d() != RenderingServer.VIEWPORT_MSAA_DISABLED and RenderingServer.get_current_rendering_method() == "mobile"
	_seconds = 0.0
	_exposure_of_history = _exposure
	_turn = 1 - _turn
	for view in buffers.get_view_count():
		var image := func(name: String, size: Vector2i) -> RID: return _image(buffers, name, size, view)
		var composite: RID = image.call("composite", buffers.get_internal_size())
		var large: RID = image.call("large", Vector2i.ONE * 4 * SIDE)
		var small: RID = image.call("small", Vector2i.ONE * 2 * SIDE)
		var history: RID = image.call("history %d" % _turn, Vector2i.ONE * SIDE)
		var before: RID = image.call("history %d" % (1 - _turn), Vector2i.ONE * SIDE)
		var far := render_data.get_render_scene_data().get_view_projection(view) * Vector4(0, 0, -maxf(_look.farDistance, 0.001), 1)
		var picture := buffers.get_color_layer(view)
		var depth := buffers.get_depth_layer(view, has_samples)
		_draw("compose_msaa" if has_samples else "compose", composite, picture, depth, [maxf(far.z / far.w, 0.0), pow(2.0, _look.glare), 0, 0])
		_draw("reduce", large, composite, before, [4 * SIDE, unexposed, 0, 0])
		_draw("reduce", small, large, before, [2 * SIDE, unexposed, 0, 0])
		_draw("reduce", history, small, before, [SIDE, unexposed, kept, rescale])
		_draw("combine", picture, composite, history, [bloom.x, bloom.y, bloom.z, 0])


# Half floats would stop a slow afterglow short of its end, so only the composite has those.
static func _image(buffers: RenderSceneBuffersRD, name: String, size: Vector2i, view: int) -> RID:
	var format := RenderingDevice.DATA_FORMAT_R16G16B16A16_SFLOAT if name == "composite" else RenderingDevice.DATA_FORMAT_R32G32B32A32_SFLOAT
	var usage := RenderingDevice.TEXTURE_USAGE_SAMPLING_BIT | RenderingDevice.TEXTURE_USAGE_COLOR_ATTACHMENT_BIT
	buffers.create_texture(CONTEXT, name, format, usage, RenderingDevice.TEXTURE_SAMPLES_1, size, buffers.get_view_count(), 1, true, false)
	return buffers.get_texture_slice(CONTEXT, name, view, 0, 1, 1)


func _draw(step: String, target: RID, source: RID, second: RID, values: PackedFloat32Array) -> void:
	var device := RenderingServer.get_rendering_device()
	var framebuffer := FramebufferCacheRD.get_cache_multipass([target], [], 1)
	var pipeline := _pipeline(device, step, device.framebuffer_get_format(framebuffer))
	var uniforms: Array[RDUniform] = []
	for texture: RID in [source, second]:
		var uniform := RDUniform.new()
		uniform.uniform_type = RenderingDevice.UNIFORM_TYPE_SAMPLER_WITH_TEXTURE
		uniform.binding = uniforms.size()
		uniform.add_id(_sampler)
		uniform.add_id(texture)
		uniforms.append(uniform)
	var inputs := UniformSetCacheRD.get_cache(_shaders[step], 0, uniforms)
	var list := device.draw_list_begin(framebuffer, RenderingDevice.DRAW_IGNORE_COLOR_ALL)
	device.draw_list_bind_render_pipeline(list, pipeline)
	device.draw_list_bind_uniform_set(list, inputs, 0)
	device.draw_list_set_push_constant(list, values.to_byte_array(), 16)
	device.draw_list_draw(list, false, 1, 3)
	device.draw_list_end()


func _pipeline(device: RenderingDevice, step: String, format: int) -> RID:
	if not _sampler.is_valid():
		_sampler = device.sampler_create(RDSamplerState.new())
	if not _shaders.has(step):
		var source := RDShaderSource.new()
		source.source_vertex = VERTEX
		source.source_fragment = FRAGMENT % ["sampler2DMS" if step == "compose_msaa" else "sampler2D", STEPS.code, MAINS[step]]
		_shaders[step] = device.shader_create_from_spirv(device.shader_compile_spirv_from_source(source))
	if not _pipelines.has([step, format]):
		var blend := RDPipelineColorBlendState.new()
		blend.attachments = [RDPipelineColorBlendStateAttachment.new()]
		_pipelines[[step, format]] = device.render_pipeline_create(
			_shaders[step], format, RenderingDevice.INVALID_FORMAT_ID, RenderingDevice.RENDER_PRIMITIVE_TRIANGLES,
			RDPipelineRasterizationState.new(), RDPipelineMultisampleState.new(), RDPipelineDepthStencilState.new(), blend
		)
	return _pipelines[[step, format]]
