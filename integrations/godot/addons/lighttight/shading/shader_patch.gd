@tool
extends RefCounted
## Adds the baked light to the text of a spatial shader, in place of Godot's ambient light.

const LAMP_PASSES := preload("lamp_passes.gdshaderinc")
const AMBIENT := preload("../lighttight.gdshaderinc")
const ENDING := """
	EMISSION = lighttight_linear(EMISSION) + %s * lighttight_ambient(INV_VIEW_MATRIX, VERTEX, %s, VIEW, FRONT_FACING, ALBEDO, METALLIC, ROUGHNESS);
	%s
	EMISSION = lighttight_output(EMISSION);
"""
const BENT_NORMAL := "lighttight_bent(NORMAL, TANGENT, BINORMAL, NORMAL_MAP, NORMAL_MAP_DEPTH)"
const MAX_INCLUDE_DEPTH := 25  # as in Godot


## Null for one that takes no ambient light, or that has ours already. `path` is where its includes are looked for.
static func lit_shader(source: String, path: String) -> Shader:
	var code := _regex("//[^\\n]*|/\\*[\\s\\S]*?\\*/").sub(_with_includes(source, path, 0), "", true)
	var type := _regex("\\bshader_type\\s+spatial\\s*;").search(code)
	if not type or "lsaoTables" in code or _regex("\\brender_mode\\b[^;]*\\b(unshaded|ambient_light_disabled)\\b").search(code):
		return null
	var adds_passes := RenderingServer.get_current_rendering_method() == "gl_compatibility"
	adds_passes = adds_passes and not _regex("\\bvoid\\s+light\\s*\\(|\\b(vertex_lighting|diffuse_toon|specular_toon)\\b").search(code)
	var ending := ENDING % [
		"AO" if _regex("\\bAO\\b").search(code) else "1.0",
		BENT_NORMAL if _regex("\\bNORMAL_MAP\\b").search(code) else "NORMAL",
		"lighttight_base = vec4(EMISSION, SPECULAR);" if adds_passes else "",
	]
	var fragments := _regex("\\bvoid\\s+fragment\\s*\\(\\s*\\)\\s*\\{").search_all(code)
	fragments.reverse()
	for fragment in fragments:
		code = code.insert(_end_of_block(code, fragment.get_end()), ending)
	if fragments.is_empty():
		code += "\nvoid fragment() {%s}\n" % ending
	var header := _with_includes(AMBIENT.code, AMBIENT.resource_path, 0) + (LAMP_PASSES.code if adds_passes else "")
	# Godot takes a local variable for the uniform or the varying of its name, so ours make way.
	for global in _regex("\\b(?:uniform|varying)\\b[^;:=\\[]*\\b(\\w+)\\s*[;:=\\[]").search_all(code):
		header = _regex("(?<![.\\w])%s\\b" % global.get_string(1)).sub(header, "lighttight_own_$0", true)
	var shader := Shader.new()
	shader.code = code.insert(type.get_end(), "\nrender_mode ambient_light_disabled;\n" + header)
	return shader


static func _regex(pattern: String) -> RegEx:
	return RegEx.create_from_string(pattern)


static func _with_includes(code: String, path: String, depth: int) -> String:
	var includes := _regex("(?m)^[ \\t]*#include\\s+\"([^\"]+)\"").search_all(code)
	includes.reverse()
	for include in includes if depth < MAX_INCLUDE_DEPTH else []:
		var name: String = include.get_string(1)
		var file := name if name.is_absolute_path() else path.get_slice("::", 0).get_base_dir().path_join(name).simplify_path()
		var text := _with_includes(load(file).code, file, depth + 1) if ResourceLoader.exists(file) else ""
		code = code.left(include.get_start()) + text + code.substr(include.get_end())
	return code


# The index of the brace that closes the block in which `from` lies.
static func _end_of_block(code: String, from: int) -> int:
	var depth := 1
	for brace in _regex("[{}]").search_all(code, from):
		depth += 1 if brace.get_string() == "{" else -1
		if depth == 0:
			return brace.get_start()
	return code.length()
