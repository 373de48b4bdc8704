extends SceneTree
## Takes the shots that shots.d.ts describes. Its arguments are the level's folder, the shots' file and the answer's.

const Level := preload("res://addons/lighttight/level.gd")

var level := Level.new()
var view := SubViewport.new()
var camera := Camera3D.new()
var patch := MeshInstance3D.new()
var ball := MeshInstance3D.new()
var viewer := Node3D.new()


func _initialize() -> void:
	await process_frame
	var arguments := OS.get_cmdline_user_args()
	set_up(arguments[0])
	var pictures := []
	for shot: Dictionary in JSON.parse_string(FileAccess.get_file_as_string(arguments[1])):
		pictures.append(await shoot(shot))
	FileAccess.open(arguments[2], FileAccess.WRITE).store_string(JSON.stringify(pictures, "", true, true))
	quit()


func set_up(folder: String) -> void:
	var white := StandardMaterial3D.new()
	white.metallic_specular = 0.0
	white.diffuse_mode = BaseMaterial3D.DIFFUSE_LAMBERT
	patch.mesh = QuadMesh.new()
	patch.mesh.size = Vector2(0.01, 0.01)
	ball.mesh = SphereMesh.new()
	ball.mesh.radius = 0.3
	ball.mesh.height = 0.6
	for mesh in [patch, ball]:
		mesh.mesh.material = white
		mesh.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
		mesh.add_to_group("lighttight")

	# The camera's own environment draws, so the pictures are from before the exposure that the level sets.
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color.WHITE
	level.world_environment = WorldEnvironment.new()
	level.world_environment.environment = Environment.new()
	level.folder = folder
	level.viewer = viewer
	view.own_world_3d = true
	view.use_hdr_2d = true
	view.positional_shadow_atlas_size = 4096
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	for node in [camera, viewer, patch, ball, level.world_environment, level]:
		view.add_child(node)
	root.add_child(view)
	level.set_process(false)


func aim(node: Node3D, from: Vector3, direction: Vector3) -> void:
	node.look_at_from_position(from, from + direction.normalized(), Vector3.UP if absf(direction.normalized().y) < 0.99 else Vector3.BACK)


func shoot(shot: Dictionary) -> Dictionary:
	var triple := Level.Bake.triple
	aim(camera, triple.call(shot.eye), triple.call(shot.target) - triple.call(shot.eye))
	if "span" in shot:
		camera.set_orthogonal(shot.span, 0.001, 100)
	else:
		camera.set_perspective(90, 0.002, 100)
	patch.visible = "patch" in shot
	if patch.visible:
		aim(patch, triple.call(shot.patch.position), -triple.call(shot.patch.normal))
	ball.visible = "ball" in shot
	if ball.visible:
		ball.position = triple.call(shot.ball)
	for light: Light3D in level.find_children("*", "Light3D", true, false):
		light.visible = shot.get("direct", false)
	for mesh: MeshInstance3D in level.find_children("*", "MeshInstance3D", true, false):
		mesh.layers = 2
	camera.cull_mask = 1 if shot.get("hidesLevel", false) and not shot.get("direct", false) else 3
	for door: String in shot.get("doors", {}):
		level.set_door(door, shot.doors[door])
	for group: String in shot.get("lamps", {}):
		level.set_lamp_group(group, shot.lamps[group])
	if "room" in shot:
		level.moving_rooms[0].node.position = triple.call(shot.room)
	if "carried" in shot:
		level.find_child("carried", true, false).position = triple.call(shot.carried)
		var skeleton: Skeleton3D = level.find_children("*", "Skeleton3D", true, false)[0]
		skeleton.set_bone_pose_position(skeleton.find_bone("bone"), triple.call(shot.carried))
	if "seconds" not in shot:
		level.exposure.cut()
	viewer.position = triple.call(shot.get("viewer", shot.eye))
	var size := maxi(shot.get("size", 1), 33)  # Forward+ leaves the lamps out of a picture that is smaller than a cluster
	view.size = Vector2i(size, size)
	await process_frame
	level._process(shot.get("seconds", 0.0))
	if not shot.get("glows", false):
		level.world_environment.compositor = null
		for quads: Node3D in camera.get_children(true):
			quads.hide()

	await RenderingServer.frame_post_draw
	var image := view.get_texture().get_image()
	var mean := Vector3.ZERO
	var peak := 0.0
	for y in 0 if "viewer" in shot else size:
		for x in size:
			var pixel := read(image, x, y)
			mean += pixel / (size * size)
			peak = maxf(peak, pixel[pixel.max_axis_index()])
	var centre := read(image, size >> 1, size >> 1)
	image.convert(Image.FORMAT_RGBAF)
	for i in size * size if shot.get("glows", false) and RenderingServer.get_current_rendering_method() == "gl_compatibility" else 0:
		@warning_ignore("integer_division")
		image.set_pixel(i % size, i / size, image.get_pixel(i % size, i / size).srgb_to_linear())
	return {
		pixels = Marshalls.raw_to_base64(image.get_data()) if shot.get("glows", false) else "",
		centre = [centre.x, centre.y, centre.z],
		mean = [mean.x, mean.y, mean.z],
		peak = peak,
		exposure = log(level.world_environment.environment.tonemap_exposure) / log(2.0),
		area = level.area_at(camera.position),
	}


func read(image: Image, x: int, y: int) -> Vector3:
	var pixel := image.get_pixel(x, y)
	if RenderingServer.get_current_rendering_method() == "gl_compatibility":
		pixel = pixel.srgb_to_linear()
	return Vector3(pixel.r, pixel.g, pixel.b)
