@tool
extends RefCounted
## Puts a look on the picture: its exposure on top of the game's own, and its glare, bloom and afterglow.

const Exposure := preload("../exposure.gd")
const Glow := preload("glow.gd")
const QuadGlow := preload("quad_glow.gd")
const Units := preload("../units.gd")

## The Environment or CameraAttributes that is exposed, its property, and what the game and then we last set that to.
var _exposed: Resource
var _property: StringName
var _own := 1.0
var _written := 1.0
var _glow: Glow
var _compositor: Compositor
var _quad_glow: QuadGlow
## The environment whose tone curve has been put off.
var _deferred: Environment


func apply(world: WorldEnvironment, camera: Camera3D, exposure: Exposure, factor: float, seconds: float) -> void:
	var environment := world.environment
	if Engine.is_editor_hint():  # where a property that is set would be saved
		_choose(environment, &"tonemap_exposure")
		_own = environment.tonemap_exposure
		_written = _own
		RenderingServer.environment_set_tonemap(environment.get_rid(), environment.tonemap_mode as int, _own * factor, environment.tonemap_white)
		return
	# The Mobile renderer keeps its picture in 10 bits, so a dim room must be exposed before it is drawn.
	var exposes_first := RenderingServer.get_current_rendering_method() == "mobile"
	if exposes_first:
		_choose(_attributes_of(world, camera), &"exposure_multiplier")
	else:
		_choose(environment, &"tonemap_exposure")
	if _exposed.get(_property) != _written:
		_own = _exposed.get(_property)
	_exposed.set(_property, _own * factor)
	_written = _exposed.get(_property)
	if RenderingServer.get_rendering_device():
		_attach_glow(world, camera)
		_glow.advance(exposure.blended, factor, exposes_first, INF if exposure.was_cut else seconds)
	elif RenderingServer.get_current_rendering_method() == "gl_compatibility":
		if not is_instance_valid(_quad_glow) or _quad_glow.get_parent() != camera:
			_free_quad_glow()
			_quad_glow = QuadGlow.new()
			camera.add_child(_quad_glow, false, Node.INTERNAL_MODE_BACK)
		_quad_glow.advance(exposure.blended, factor, INF if exposure.was_cut else seconds)


## The Compatibility renderer applies the tone curve to each light's pass by itself, unless the environment has a glow.
## So one that has none gets a glow of no strength, in the rendering server alone. Null ends that.
func defer_tone_curve(environment: Environment) -> void:
	if environment and (environment.glow_enabled or environment.tonemap_mode == Environment.TONE_MAPPER_LINEAR):
		environment = null
	if _deferred and _deferred != environment:
		_deferred.glow_enabled = _deferred.glow_enabled
	_deferred = environment
	if environment:
		var levels := PackedFloat32Array([0, 0, 0, 0, 0, 0, 0])
		RenderingServer.environment_set_glow(environment.get_rid(), true, levels, 0, 1, 0, 0, RenderingServer.ENV_GLOW_BLEND_MODE_SCREEN, 1, 2, 12, 0, RID())


## Leaves the picture as the game has it.
func remove() -> void:
	_choose(null, &"")
	_attach_to(null)
	_free_quad_glow()


func _free_quad_glow() -> void:
	if is_instance_valid(_quad_glow):
		_quad_glow.hide()
		_quad_glow.queue_free()
	_quad_glow = null


func _choose(exposed: Resource, property: StringName) -> void:
	if exposed == _exposed:
		return
	if _exposed and _exposed.get(_property) == _written:
		_exposed.set(_property, _own)
	_exposed = exposed
	_property = property
	_written = NAN


static func _attributes_of(world: WorldEnvironment, camera: Camera3D) -> CameraAttributes:
	if not camera.attributes and not world.camera_attributes:
		world.camera_attributes = CameraAttributesPractical.new()
		if Units.are_physical():
			world.camera_attributes.exposure_sensitivity = Units.PRACTICAL_SENSITIVITY  # which is as with none
	return camera.attributes if camera.attributes else world.camera_attributes


func _attach_glow(world: WorldEnvironment, camera: Camera3D) -> void:
	if not _glow:
		_glow = Glow.new()
	if not camera.compositor and not world.compositor:
		world.compositor = Compositor.new()
	_attach_to(camera.compositor if camera.compositor else world.compositor)


func _attach_to(compositor: Compositor) -> void:
	if compositor == _compositor:
		return
	if _compositor:
		var effects := _compositor.compositor_effects
		effects.erase(_glow)
		_compositor.compositor_effects = effects
	_compositor = compositor
	if _compositor:
		var effects := _compositor.compositor_effects
		effects.append(_glow)
		_compositor.compositor_effects = effects
