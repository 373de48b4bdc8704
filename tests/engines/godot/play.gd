extends SceneTree
## Plays the pack of the game that godot_game.gd has built. Its arguments are the file of points and the answer's.

const SIDE := 33  # Forward+ leaves the lamps out of a picture that is smaller than a cluster
const CLOSET := [Vector3(5, 1.5, 3), Vector3(7, 1.5, 3)]

var is_forward := RenderingServer.get_current_rendering_method() == "forward_plus"
var view := SubViewport.new()
var game: Node3D = load("res://game.tscn").instantiate()
var camera: Camera3D = game.get_node("Camera")
var gi: Node3D = game.get_node("LighttightGI")


func _initialize() -> void:
	view.own_world_3d = true
	view.use_hdr_2d = is_forward  # which would hide how few bits the others have
	view.size = Vector2i.ONE * SIDE
	view.msaa_3d = Viewport.MSAA_4X if RenderingServer.get_current_rendering_method() == "mobile" else Viewport.MSAA_DISABLED
	view.positional_shadow_atlas_size = 4096
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	view.add_child(game)
	root.add_child(view)
	await process_frame
	camera.near = 0.002
	var seen := {}
	await photograph("hall", Vector3(3.7, 1.6, 0.9), Vector3(0, 1.2, 3.4))
	await photograph("vault", Vector3(-4.3, 1.6, 3.7), Vector3(-7, 1, 1))
	await photograph("yard", Vector3(11, 4, 13), Vector3(8, 1, 4))
	# With no GPU, the second camera that a bloom takes here would double the time to compile the shaders.
	for area: Dictionary in gi.bake.data.areas if RenderingServer.get_current_rendering_method() == "gl_compatibility" else []:
		area.bloom = 0.0

	seen.vault = await vault_peak()
	var world: WorldEnvironment = gi.world_environment
	var lamp: Light3D = game.get_node("House/Lamp")
	var door := game.get_node("House/Door")
	seen.door = []
	lamp.hide()
	for degrees: float in [0, 20, 90]:
		door.swing(degrees)
		seen.door.append({closet = await green(CLOSET), open = Array(gi.bake.open).min()})
	door.swing(0)
	gi.world_environment = null
	lamp.show()

	seen.lift = await ride()
	var points: Array = JSON.parse_string(FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0]))
	seen.lit = await patches(points)
	for light: Light3D in [lamp, game.get_node("Sun")]:
		light.light_cull_mask = 0
	seen.baked = await patches(points.slice(0, 5))
	lamp.hide()
	seen.baked_without_lamp = await patches(points.slice(0, 5))
	lamp.show()

	var wall := [Vector3(2, 1.5, 0.3), Vector3(2, 1.5, 0)]
	var plaster: StandardMaterial3D = game.get_node("House/North").mesh.material
	seen.wall = [await green(wall)]
	plaster.albedo_color = (plaster.albedo_color.srgb_to_linear() * Color(0.5, 0.5, 0.5)).linear_to_srgb()
	seen.wall.append(await green(wall))
	if is_forward:
		plaster.cull_mode = BaseMaterial3D.CULL_DISABLED  # which gives it another shader
	seen.wall.append(await green(wall))

	gi.world_environment = world
	seen.draws = [await draws()]
	gi.free()
	seen.draws.append(await draws())
	await photograph("vault-unlit", Vector3(-4.3, 1.6, 3.7), Vector3(-7, 1, 1))
	seen.vault_unlit = await vault_peak()
	FileAccess.open(OS.get_cmdline_user_args()[1], FileAccess.WRITE).store_string(JSON.stringify(seen, "", true, true))
	quit()


func aim(node: Node3D, from: Vector3, direction: Vector3) -> void:
	node.look_at_from_position(from, from + direction.normalized(), Vector3.UP if absf(direction.normalized().y) < 0.99 else Vector3.BACK)


func shoot(eye: Vector3, target: Vector3) -> Image:
	aim(camera, eye, target - eye)
	if is_instance_valid(gi):
		gi.exposure.cut()
	await process_frame
	await RenderingServer.frame_post_draw
	return view.get_texture().get_image()


func green(shot: Array) -> float:
	var pixel := (await shoot(shot[0], shot[1])).get_pixel(SIDE >> 1, SIDE >> 1)
	return pixel.g if is_forward else pixel.srgb_to_linear().g


# The lift's back wall, from inside and outside, with no direct light. It goes up into the open, and then into the vault.
func ride() -> Dictionary:
	var lift: Node3D = game.get_node("Lift")
	var rest := lift.transform
	var lights := game.find_children("*", "Light3D", true, false)
	for light: Light3D in lights:
		light.light_cull_mask = 0
	var inside := func() -> float: return await green([lift.to_global(Vector3(0.3, 0.2, -0.7)), lift.to_global(Vector3(0.3, 0.2, -1))])
	var seen := {lit_at_rest = await inside.call()}
	lift.transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(-3, 20, 9))
	seen.lit = await inside.call()
	lift.get_node("Lamp").hide()
	seen.shut = await inside.call()
	seen.area = gi.area_at(lift.position)
	seen.outside = await green([lift.to_global(Vector3(0.3, 0.2, -1.4)), lift.to_global(Vector3(0.3, 0.2, -1))])
	lift.get_node("Door").position.x = 2.5
	seen.open = await inside.call()
	lift.transform = Transform3D(Basis.IDENTITY, Vector3(-6, 1.3, 1.5))
	seen.open_in_vault = await inside.call()
	lift.get_node("Door").position.x = 0
	lift.get_node("Lamp").show()
	lift.transform = rest
	for light: Light3D in lights:
		light.light_cull_mask = 0xFFFFFFFF
	return seen


# With the player in it, beside a crate.
func vault_peak() -> float:
	var player: Node3D = game.get_node("Player")
	var before := player.position
	player.position = Vector3(-5, 0.9, 3)
	camera.fov = 95
	var peak := 0.0
	for direction: Vector3 in [Vector3.LEFT, Vector3.RIGHT, Vector3.UP, Vector3.DOWN, Vector3.FORWARD, Vector3.BACK]:
		var image := await shoot(Vector3(-6, 1.2, 2), Vector3(-6, 1.2, 2) + direction)
		for i in SIDE * SIDE:
			@warning_ignore("integer_division")
			var pixel := image.get_pixel(i % SIDE, i / SIDE)
			peak = maxf(peak, maxf(pixel.r, maxf(pixel.g, pixel.b)))
	# With MSAA, the wall's top edge is drawn by pixels whose middles lie in the roof.
	camera.fov = 75
	view.size = Vector2i(320, 180)
	var corner := await shoot(Vector3(-4.3, 1.6, 3.7), Vector3(-7, 1, 1))
	corner.convert(Image.FORMAT_RGBF)
	peak = maxf(peak, Array(corner.get_data().to_float32_array()).max())
	view.size = Vector2i.ONE * SIDE
	player.position = before
	return peak


# A white square that the game adds while it runs.
func patches(points: Array) -> Array:
	var patch := MeshInstance3D.new()
	patch.mesh = QuadMesh.new()
	patch.mesh.size = Vector2(0.01, 0.01)
	patch.mesh.material = StandardMaterial3D.new()
	patch.mesh.material.metallic_specular = 0.0
	patch.mesh.material.diffuse_mode = BaseMaterial3D.DIFFUSE_LAMBERT
	patch.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	game.add_child(patch)
	var pictures := []
	for point: Dictionary in points:
		var position: Vector3 = gi.Bake.triple(point.position)
		var normal: Vector3 = gi.Bake.triple(point.normal)
		aim(patch, position, -normal)
		var pixel := (await shoot(position + 0.005 * normal, position)).get_pixel(SIDE >> 1, SIDE >> 1)
		pictures.append({centre = [pixel.r, pixel.g, pixel.b]})
	patch.free()
	return pictures


func draws() -> int:
	await shoot(Vector3(0, 8, 12), Vector3.ZERO)
	await shoot(Vector3(0, 8, 12), Vector3.ZERO)
	return view.get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME)


func photograph(name: String, eye: Vector3, target: Vector3) -> void:
	if OS.has_environment("LIGHTTIGHT_PICTURES"):
		view.size = Vector2i(480, 270)
		var image := await shoot(eye, target)
		image.convert(Image.FORMAT_RGB8)
		if is_forward:
			image.linear_to_srgb()
		image.save_png(OS.get_environment("LIGHTTIGHT_PICTURES").path_join("%s-%s.png" % [name, RenderingServer.get_current_rendering_method()]))
		view.size = Vector2i.ONE * SIDE
