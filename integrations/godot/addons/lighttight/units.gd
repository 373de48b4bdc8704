@tool
extends RefCounted
## Godot's units of light. A light of 1 is what the camera shows as 1 before its tone curve.

# Godot's own constant for an aperture of f/16 and 1/100 s.
const PRACTICAL_SENSITIVITY := 3072007.0


static func are_physical() -> bool:
	return ProjectSettings.get_setting("rendering/lights_and_shadows/use_physical_light_units")


## The nits that a camera with these attributes shows as 1. It is 1 without physical units.
static func white_of(attributes: CameraAttributes) -> float:
	if not attributes or not are_physical():
		return 1.0
	if attributes is CameraAttributesPhysical:
		return 120.0 * attributes.exposure_aperture ** 2 * attributes.exposure_shutter_speed / attributes.exposure_sensitivity
	return PRACTICAL_SENSITIVITY / attributes.exposure_sensitivity


## The lux or lumens with which it makes a white surface show 1 nit, from a metre away.
static func intensity_of_one_nit(light: Light3D) -> float:
	if light is DirectionalLight3D:
		return PI
	return PI * PI if light is SpotLight3D else 4.0 * PI * PI


## What a light gives the bake.
static func light_of(light: Light3D, white: float) -> Vector3:
	return direct_light_of(light, white) * light.light_indirect_energy


## In linear RGB, on a surface that faces it from a metre away.
static func direct_light_of(light: Light3D, white: float) -> Vector3:
	var color := light.light_color.srgb_to_linear() * light.light_energy
	if are_physical():
		color *= light.get_correlated_color().srgb_to_linear()
		color *= light.get_param(Light3D.PARAM_INTENSITY) / (intensity_of_one_nit(light) * white)
	return Vector3(color.r, color.g, color.b)


static func luminance(color: Vector3) -> float:
	return color.dot(Vector3(0.2126, 0.7152, 0.0722))
