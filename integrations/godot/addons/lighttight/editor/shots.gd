@tool
extends RefCounted
## Renders the cameras of a shots.json in a scene's own world, with whatever light Godot gives it.

const GI := preload("../in_place/gi.gd")
const Survey := preload("survey.gd")
const Whitewash := preload("whitewash.gd")

## In metres.
const NEAR := 0.02
const FAR := 2000.0
## Shadows, the sky's radiance and a VoxelGI's lamps each lag a frame behind.
const SETTLING_FRAMES := 4

## Why it has failed, once it has. Setting it stops the shots.
var error := ""

var _root: Node
var _survey: Survey
var _viewport: SubViewport
var _camera: Camera3D


func _init(root: Node, survey: Survey) -> void:
	_root = root
	_survey = survey


## Writes the pictures beside the folder's shots.json, and names the kind of GI in that file. `progressed` is told a stage and a fraction.
func take(folder: String, progressed: Callable) -> void:
	var path := folder.path_join("shots.json")
	var plan: Variant = JSON.parse_string(FileAccess.get_file_as_string(path))
	if not _has_scene():
		return
	if DisplayServer.get_name() == "headless":
		error = "Godot draws nothing with --headless. Run it on a display, such as that of xvfb-run."
	elif plan is not Dictionary or plan.get("version") != 1:
		error = "The program wrote no shots.json that this add-on can read. Install the add-on that came with it."
	if error:
		return
	plan.erase("cellSize")
	plan.merge(_describe_gi(), true)
	if _nodes("Node3D").any(func(node: Node) -> bool: return node is GI and node.data):
		plan.shows = "final"  # as our own bake is part of the materials
	var tree := _root.get_tree()
	_set_up_viewport()
	tree.root.add_child(_viewport)
	var strangers := _strangers()
	for node in strangers:
		RenderingServer.instance_set_visible(node.get_instance(), false)
	for i: int in plan.shots.size():
		progressed.call("taking the shots", float(i) / plan.shots.size())
		await _take_one(tree, plan.shots[i], plan.get("shows", "light") == "light", folder)
		if error:
			break
	for node: Variant in strangers:
		if is_instance_valid(node):
			RenderingServer.instance_set_visible(node.get_instance(), node.is_visible_in_tree())
	_viewport.queue_free()
	if not error:
		_save_plan(plan, path)


# And whether it is to go on.
func _has_scene() -> bool:
	if not error and not (is_instance_valid(_root) and _root.is_inside_tree()):
		error = "The scene was left before its shots were taken."
	return not error


func _nodes(type: String) -> Array[Node]:
	return _root.find_children("*", type, true, false).filter(func(node: Node3D) -> bool: return node.is_visible_in_tree())


# Where there are several, a lightmap wins over a VoxelGI, and that over SDFGI.
func _describe_gi() -> Dictionary:
	if _nodes("LightmapGI").any(func(gi: LightmapGI) -> bool: return gi.light_data != null):
		return {engine = "godot-lightmapgi"}
	var voxel := 0.0
	for gi: VoxelGI in _nodes("VoxelGI") if _is_forward_plus() else []:
		if gi.data:
			voxel = maxf(voxel, gi.size[gi.size.max_axis_index()] / (64 << gi.subdiv))
	if voxel:
		return {engine = "godot-voxelgi", cellSize = voxel}
	if _has_sdfgi():
		return {engine = "godot-sdfgi", cellSize = _survey.environment.sdfgi_min_cell_size}
	return {engine = "godot"}


static func _is_forward_plus() -> bool:
	return RenderingServer.get_current_rendering_method() == "forward_plus"


func _has_sdfgi() -> bool:
	return _is_forward_plus() and _survey.environment and _survey.environment.sdfgi_enabled


func _set_up_viewport() -> void:
	_viewport = SubViewport.new()
	_viewport.world_3d = _root.get_viewport().find_world_3d()
	_viewport.use_hdr_2d = true
	_viewport.mesh_lod_threshold = 0.0  # a small picture would get coarser meshes than the game's
	const SHADOWS := "rendering/lights_and_shadows/positional_shadow/atlas_"
	_viewport.positional_shadow_atlas_size = ProjectSettings.get_setting(SHADOWS + "size")
	_viewport.positional_shadow_atlas_16_bits = ProjectSettings.get_setting(SHADOWS + "16_bits")
	for quadrant in 4:
		_viewport.set_positional_shadow_atlas_quadrant_subdiv(quadrant, ProjectSettings.get_setting(SHADOWS + "quadrant_%d_subdiv" % quadrant))

	var environment: Environment = _survey.environment.duplicate() if _survey.environment else Environment.new()
	environment.tonemap_mode = Environment.TONE_MAPPER_LINEAR
	environment.tonemap_exposure = 1.0
	for effect: String in ["glow", "fog", "volumetric_fog", "adjustment"]:
		environment.set(effect + "_enabled", false)
	_camera = Camera3D.new()
	_camera.environment = environment
	_camera.compositor = Compositor.new()
	_camera.attributes = CameraAttributesPractical.new()
	_camera.attributes.exposure_sensitivity = Survey.Units.PRACTICAL_SENSITIVITY / _survey.white
	_camera.near = NEAR
	_camera.far = FAR
	_viewport.add_child(_camera)


# What Godot would draw and the export lacks: characters, particles, lamps that are not baked, the editor's own sun.
func _strangers() -> Array:
	var exported := {}
	for part in _survey.pieces + _survey.lamps:
		exported[_root.get_node_or_null(part.path)] = true
	var is_stranger := func(node: VisualInstance3D) -> bool:
		if exported.has(node) or node.get_world_3d() != _viewport.world_3d:
			return false
		if node is GeometryInstance3D:
			return node.visibility_range_begin == 0.0
		return node is Light3D or node is Decal
	return _root.get_tree().root.find_children("*", "VisualInstance3D", true, false).filter(is_stranger)


func _take_one(tree: SceneTree, shot: Dictionary, is_white: bool, folder: String) -> void:
	var frames := SETTLING_FRAMES
	if _has_sdfgi():
		frames += 5 * (1 + ProjectSettings.get_setting("rendering/global_illumination/sdfgi/frames_to_converge"))
	_viewport.size = Vector2i(shot.size[0], shot.size[1])
	_camera.fov = shot.fov
	var eye := Vector3(shot.eye[0], shot.eye[1], shot.eye[2])
	var aimed := Transform3D(Basis.IDENTITY, eye).looking_at(Vector3(shot.target[0], shot.target[1], shot.target[2]))
	for frame in frames:
		# SDFGI lights a share of its cells in each frame, by the frame's number. So the editor's own must not take turns with ours.
		if frame % SETTLING_FRAMES == 0:
			await tree.process_frame
		if not _has_scene():
			return
		_camera.transform = (_root.global_transform * aimed).orthonormalized() if _root is Node3D else aimed
		_camera.force_update_transform()
		# Only the last frame is white, so SDFGI has seen the level's own colours.
		var is_whitened := is_white and frame == frames - 1
		if is_whitened:
			Whitewash.apply(_root)
		_viewport.render_target_update_mode = SubViewport.UPDATE_ONCE
		RenderingServer.force_draw(false)
		if is_whitened:
			Whitewash.remove(_root)
	_save_picture(_viewport.get_texture().get_image(), folder.path_join(shot.name + ".exr"))


func _save_picture(picture: Image, path: String) -> void:
	picture.convert(Image.FORMAT_RGBF)
	if RenderingServer.get_current_rendering_method() == "gl_compatibility":  # whose viewports are always sRGB
		for y in picture.get_height():
			for x in picture.get_width():
				picture.set_pixel(x, y, picture.get_pixel(x, y).srgb_to_linear())
	var saved := picture.save_exr(path)
	if saved != OK:
		error = "Cannot write %s: %s." % [path, error_string(saved)]


func _save_plan(plan: Dictionary, path: String) -> void:
	# Godot reads every number as a float, and would write it back as one.
	plan.version = int(plan.version)
	for shot: Dictionary in plan.shots:
		shot.size = [int(shot.size[0]), int(shot.size[1])]
	var file := FileAccess.open(path, FileAccess.WRITE)
	if not file or not file.store_string(JSON.stringify(plan, " ", false, true)):
		error = "Cannot write %s." % path
