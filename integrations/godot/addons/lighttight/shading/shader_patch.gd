@tool
extends RefCounted
## Adds the baked light to the text of a spatial shader, in place of Godot's ambient light.

const LIGHT := preload("light.gdshaderinc")
const AMBIENT := preload("../lighttight.gdshaderinc")
const ENDING := """
	vec3 lighttight_view = PROJECTION_MATRIX[3][3] == 1.0 ? vec3(0.0, 0.0, 1.0) : VIEW; // which ignores an orthogonal camera
	mat3 lighttight_shaded = lighttight_shade(INV_VIEW_MATRIX, VERTEX, %s, lighttight_view, FRONT_FACING, ALBEDO, METALLIC, ROUGHNESS);
	EMISSION = lighttight_linear(EMISSION) + %s * lighttight_shaded[0];
	%s
	EMISSION = lighttight_output(EMISSION);
"""
const FOR_LIGHT := """lighttight_base = vec4(EMISSION, SPECULAR);
	lighttight_passes = lighttight_shaded[1];
	lighttight_lamps = vec4(lighttight_shaded[2].xy, lsaoStateAt(lsaoLists() + 1).y, lsaoStateAt(3).w);
	lighttight_panes = vec3(lsaoPanes());
	lighttight_from_view = transpose(mat4(lsaoStateAt(0), lsaoStateAt(1), lsaoStateAt(2), vec4(0.0))) * INV_VIEW_MATRIX;
	lighttight_point = (lighttight_from_view * vec4(VERTEX, 1.0)).xyz;"""
const LIGHT_CHOICES := "\nconst bool lighttight_is_burley = %s;\nconst bool lighttight_has_highlight = %s;\n"
## A shader with one of the first keeps Godot's light() in any renderer. The others are given up only where the passes
## would otherwise be far too bright.
const OWN_LIGHTING := "\\bvoid\\s+light\\s*\\(|\\b(vertex_lighting|diffuse_toon|specular_toon|shadow_to_opacity)\\b"
const RARE_LIGHTING := "\\b(diffuse_lambert_wrap|RIM|CLEARCOAT|ANISOTROPY|BACKLIGHT|SSS_TRANSMITTANCE_COLOR)\\b"
const BENT_NORMAL := "lighttight_bent(NORMAL, TANGENT, BINORMAL, NORMAL_MAP, NORMAL_MAP_DEPTH)"
const MAX_INCLUDE_DEPTH := 25  # as in Godot


## Null for one that takes no ambient light, or that has ours already. `path` is where its includes are looked for.
## `corrects_lights` says whether the level has panes, or lamps whose range Godot gets wrong.
static func lit_shader(source: String, path: String, corrects_lights: bool) -> Shader:
	var code := _regex("//[^\\n]*|/\\*[\\s\\S]*?\\*/").sub(_with_includes(source, path, 0), "", true)
	var type := _regex("\\bshader_type\\s+spatial\\s*;").search(code)
	if not type or "lsaoTables" in code or _regex("\\brender_mode\\b[^;]*\\b(unshaded|ambient_light_disabled)\\b").search(code):
		return null
	var has_light := corrects_lights and not _regex(RARE_LIGHTING).search(code)
	has_light = (has_light or RenderingServer.get_current_rendering_method() == "gl_compatibility") and not _regex(OWN_LIGHTING).search(code)
	var normal := BENT_NORMAL if _regex("\\bNORMAL_MAP\\b").search(code) else "NORMAL"
	var ending := ENDING % [normal, "AO" if _regex("\\bAO\\b").search(code) else "1.0", FOR_LIGHT if has_light else ""]
	var fragments := _regex("\\bvoid\\s+fragment\\s*\\(\\s*\\)\\s*\\{").search_all(code)
	fragments.reverse()
	for fragment in fragments:
		code = code.insert(_end_of_block(code, fragment.get_end()), ending)
	if fragments.is_empty():
		code += "\nvoid fragment() {%s}\n" % ending
	var header := _with_includes(AMBIENT.code, AMBIENT.resource_path, 0)
	if has_light:
		header += LIGHT_CHOICES % ["diffuse_burley" in code, "specular_disabled" not in code] + LIGHT.code
	# Godot takes a local variable for the uniform or the varying of its name, so ours make way. A struct's members need not.
	for global in _regex("\\b(?:uniform|varying)\\b[^;:=\\[]*\\b(\\w+)\\s*[;:=\\[]").search_all(code):
		header = _regex("\\bstruct\\s+\\w+\\s*\\{[^}]*(*SKIP)(*FAIL)|(?<![.\\w])%s\\b" % global.get_string(1)).sub(header, "lighttight_own_$0", true)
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
