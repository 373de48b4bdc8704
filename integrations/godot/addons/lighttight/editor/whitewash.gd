@tool
extends RefCounted
## Draws a scene's surfaces white and diffuse. Only the rendering server is told, so the scene stays as it is.
##
## Godot's own view of the lighting would lose each surface's holes, and the back of each two-sided one.

const Surfaces := preload("../shading/surfaces.gd")

const SHADER := """shader_type spatial;
render_mode %s, diffuse_lambert, specular_disabled;
uniform sampler2D holes;
uniform vec4 scale_and_offset;
uniform float cutoff;
void fragment() {
	ALBEDO = vec3(1.0);
	SPECULAR = 0.0;
	%s
}
"""
const CUT_OUT := "ALPHA = texture(holes, UV * scale_and_offset.xy + scale_and_offset.zw).a; ALPHA_SCISSOR_THRESHOLD = cutoff;"
## In the order of BaseMaterial3D.CullMode.
const CULL_MODES: Array[String] = ["cull_back", "cull_front", "cull_disabled"]

## By their code.
static var _shaders := {}
## By the material that each stands in for, until they are removed.
static var _whites := {}


static func apply(root: Node) -> void:
	_dress(root, func(own: Material) -> RID:
		if not _whites.has(own):
			_whites[own] = _white_for(own)
		return _whites[own].get_rid())


static func remove(root: Node) -> void:
	_dress(root, func(own: Material) -> RID: return own.get_rid() if own else RID())
	_whites.clear()


static func _dress(node: Node, rid_for: Callable) -> void:
	for mesh: Mesh in Surfaces.meshes_of(node):
		for surface in mesh.get_surface_count():
			RenderingServer.mesh_surface_set_material(mesh.get_rid(), surface, rid_for.call(mesh.surface_get_material(surface)))
			var own: Material = node.get_surface_override_material(surface) if node is MeshInstance3D else null
			if own:
				RenderingServer.instance_set_surface_override_material(node.get_instance(), surface, rid_for.call(own))
	if node is GeometryInstance3D and node.material_override:
		RenderingServer.instance_geometry_set_material_override(node.get_instance(), rid_for.call(node.material_override))
	for child in node.get_children():
		_dress(child, rid_for)


# What is blended stays as it is, and so does a shader whose holes only its own code knows.
static func _white_for(own: Material) -> Material:
	var white := ShaderMaterial.new()
	var cull := CULL_MODES[0]
	var cut_out := ""
	if own is ShaderMaterial and own.shader:
		if RegEx.create_from_string("\\b(ALPHA|discard)\\b").search(own.shader.code):
			return own
		for mode in CULL_MODES:
			if mode in own.shader.code:
				cull = mode
	elif own is BaseMaterial3D:
		var has_holes: bool = own.transparency in [BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR, BaseMaterial3D.TRANSPARENCY_ALPHA_HASH]
		var is_opaque: bool = own.transparency == BaseMaterial3D.TRANSPARENCY_DISABLED and own.blend_mode == BaseMaterial3D.BLEND_MODE_MIX
		if own.refraction_enabled or not (has_holes or is_opaque):
			return own
		cull = CULL_MODES[own.cull_mode]
		if has_holes:
			cut_out = CUT_OUT
			white.set_shader_parameter("holes", own.albedo_texture)
			white.set_shader_parameter("scale_and_offset", Vector4(own.uv1_scale.x, own.uv1_scale.y, own.uv1_offset.x, own.uv1_offset.y))
			white.set_shader_parameter("cutoff", own.alpha_scissor_threshold)
	var code := SHADER % [cull, cut_out]
	if not _shaders.has(code):
		_shaders[code] = Shader.new()
		_shaders[code].code = code
	white.shader = _shaders[code]
	return white
