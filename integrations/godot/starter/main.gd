extends Node3D
## A start for your own game: it flies through the level. Once you change it, exports leave it alone.

const Level := preload("addons/lighttight/level.gd")

@onready var level: Level = $Level
@onready var camera: Camera3D = $Camera


func _ready() -> void:
	if not level.bake:
		return
	var data := level.bake.data
	camera.fov = rad_to_deg(data.viewpoint.yFov)
	camera.position = Level.Bake.triple(data.viewpoint.eye)
	var forward := Level.Bake.triple(data.viewpoint.forward)
	camera.rotation = Vector3(asin(forward.y), atan2(-forward.x, -forward.z), 0)

	var sky: ProceduralSkyMaterial = $Environment.environment.sky.sky_material
	sky.sky_top_color = _color_of(data.daylight.zenithColor)
	sky.sky_horizon_color = _color_of(data.daylight.horizonColor)
	sky.ground_horizon_color = sky.sky_horizon_color
	sky.ground_bottom_color = sky.sky_horizon_color.darkened(0.12)

	for portal: Dictionary in data.portals:
		if portal.door:
			var door := CheckButton.new()
			door.text = portal.leaves[0] if portal.leaves else portal.name
			door.size_flags_horizontal = Control.SIZE_SHRINK_BEGIN
			door.add_theme_constant_override("outline_size", 6)
			door.button_pressed = portal.open > 0.5
			door.toggled.connect(func(is_open: bool) -> void: level.set_door(portal.name, float(is_open)))
			$Panel.add_child(door)


func _process(seconds: float) -> void:
	var move := camera.basis * Vector3(_axis(KEY_A, KEY_D), 0, _axis(KEY_W, KEY_S)) + Vector3.UP * _axis(KEY_Q, KEY_E)
	camera.position += move * seconds * (15.0 if Input.is_key_pressed(KEY_SHIFT) else 4.0)
	$Panel/Help.text = "%s. Drag to look, W A S D Q E to fly, B to carry a ball." % level.area_at(camera.position)


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and event.button_mask != 0:
		camera.rotation.y -= 0.004 * event.relative.x
		camera.rotation.x = clampf(camera.rotation.x - 0.004 * event.relative.y, -1.55, 1.55)
	if event is InputEventKey and event.pressed and not event.echo and event.physical_keycode == KEY_B:
		$Camera/Ball.visible = not $Camera/Ball.visible


static func _axis(less: Key, more: Key) -> float:
	return float(Input.is_physical_key_pressed(more)) - float(Input.is_physical_key_pressed(less))


static func _color_of(linear: Array) -> Color:
	return Color(linear[0], linear[1], linear[2]).linear_to_srgb()
