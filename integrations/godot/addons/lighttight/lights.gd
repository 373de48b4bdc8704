@tool
extends RefCounted
## The direct light, which is Godot's own: the sun that the level was baked for, and its lamps, all with shadows.

const Bake := preload("bake.gd")
const Lamps := preload("shading/lamps.gd")
const Units := preload("units.gd")

## Godot squares the window that ends a lamp's range. Over this much more range, the square is nearest to glTF's window, and
## light.gdshaderinc puts the rest right.
const RANGE_STRETCH := 1.13
## The range that Godot's importer gives a lamp that has none.
const ENDLESS := 4096.0
## A projector's picture is spread over a plane, so it cannot cover a cone that is much wider.
const MAX_PROJECTED_DEGREES := 75.0

var sun := DirectionalLight3D.new()

## By lamp and by emissive material, its "group" and its "full" energy.
var _sources := {}
var _all: Array[Node]
var _white := 0.0


func _init(scene: Node3D, bake: Bake, lamps: Lamps) -> void:
	# Godot takes glTF's candela for its own unit, and lets light fall off with the distance and not with its square.
	var size := Bake.triple(bake.data.bounds.max).distance_to(Bake.triple(bake.data.bounds.min))
	for light: Light3D in scene.find_children("*", "Light3D", true, false):
		light.light_energy *= bake.data.lampScale
		light.shadow_enabled = light.get_meta("extras", {}).get("lighttight", {}).get("castsShadow", true)
		_sources[light] = {group = _carried_by(light).get("group"), full = light.light_energy}
		if light is DirectionalLight3D:
			continue
		var gltf := {range = light.get_param(Light3D.PARAM_RANGE) if has_range(light) else 0.0}
		if light is SpotLight3D:
			gltf.outer = deg_to_rad(light.spot_angle)
			# Godot's importer has turned the ratio of the two angles into this.
			gltf.inner = gltf.outer * clampf(1.0 - 0.2 / (light.spot_angle_attenuation + 0.1), 0.0, 0.999)
			_shape_cone(light, gltf.inner, gltf.outer)
		light.light_size = _carried_by(light).get("radius", 0.0)
		light.set_param(Light3D.PARAM_RANGE, minf(RANGE_STRETCH * light.get_param(Light3D.PARAM_RANGE), 2.0 * size))
		light.set_param(Light3D.PARAM_ATTENUATION, 2.0)
		lamps.adopt(light, _carried_by(light).get("lamp", ""), gltf)
	for mesh: MeshInstance3D in scene.find_children("*", "MeshInstance3D", true, false):
		for surface in mesh.get_surface_override_material_count():
			var lit := mesh.get_active_material(surface) as BaseMaterial3D
			if lit and lit.emission_enabled:
				var group: Variant = null if _carried_by(mesh).get("sky", false) else _carried_by(lit).get("group")
				_sources[lit] = {group = group, full = lit.emission_energy_multiplier}
	dim(bake.groups)

	var color: Vector3 = bake.colors.sun
	var peak := maxf(color[color.max_axis_index()], 1e-6)
	var to_sun := Bake.triple(bake.data.daylight.toSun)
	sun.basis = Basis.looking_at(-to_sun, Vector3.UP if absf(to_sun.y) < 0.99 else Vector3.FORWARD)
	sun.light_color = Color(color.x / peak, color.y / peak, color.z / peak).linear_to_srgb()
	sun.light_energy = peak
	sun.shadow_enabled = true
	scene.add_child(sun)
	_all = scene.find_children("*", "Light3D", true, false)
	for light: Light3D in _all if Units.are_physical() else []:  # where the default temperature is not quite white
		light.light_color = (light.light_color.srgb_to_linear() / light.get_correlated_color().srgb_to_linear()).linear_to_srgb()


static func has_range(imported: Light3D) -> bool:
	return imported is not DirectionalLight3D and imported.get_param(Light3D.PARAM_RANGE) < ENDLESS


## Under physical light units, this makes an energy of 1 give that many nits.
func set_white(nits: float) -> void:
	if nits == _white or not Units.are_physical():
		return
	_white = nits
	for light: Light3D in _all:
		light.set_param(Light3D.PARAM_INTENSITY, nits * Units.intensity_of_one_nit(light))
	for source: Object in _sources:
		if source is BaseMaterial3D:
			source.emission_intensity = nits


## Gives the lamps and the emissive materials their groups' factors.
func dim(groups: Dictionary) -> void:
	for source: Object in _sources:
		var energy: float = _sources[source].full * groups.get(_sources[source].group, 1.0)
		if source is Light3D:
			source.light_energy = energy
		else:
			source.emission_energy_multiplier = _multiplier_for(source, energy)


# The Compatibility renderer multiplies an emission in sRGB, and then decodes it with a cubic, which Newton's method undoes.
static func _multiplier_for(material: BaseMaterial3D, energy: float) -> float:
	if RenderingServer.get_current_rendering_method() != "gl_compatibility" or energy <= 0.0:
		return energy
	var peak := material.emission.v if material.emission.v > 0.0 else 1.0
	var wanted := energy * Color(peak, 0, 0).srgb_to_linear().r
	var stored := pow(wanted, 0.4)
	for _step in 6:
		stored -= (((0.305306011 * stored + 0.682171111) * stored + 0.012522878) * stored - wanted) / ((0.915918033 * stored + 1.364342222) * stored + 0.012522878)
	return stored / peak


# glTF's cone fades as the square of a ramp in the cosine, and Godot's as 1 - rim^k, where rim runs from 0 on the axis to 1.
static func _shape_cone(spot: SpotLight3D, inner: float, outer: float) -> void:
	var is_compatibility := RenderingServer.get_current_rendering_method() == "gl_compatibility"
	if is_compatibility and not Engine.is_editor_hint():  # it has no projectors, so light.gdshaderinc fades the cone
		spot.spot_angle_attenuation = 0.001
		return
	if spot.shadow_enabled and not is_compatibility and spot.spot_angle <= MAX_PROJECTED_DEGREES:
		spot.light_projector = _picture_of_cone(inner, outer)
		spot.spot_angle_attenuation = 0.001
		return
	# The two curves then meet where they pass 0.8 and 0.15.
	var bright := 1.0 - lerpf(cos(outer), cos(inner), sqrt(0.8))
	var dim := 1.0 - lerpf(cos(outer), cos(inner), sqrt(0.15))
	var power := log(0.85 / 0.2) / log(dim / bright)
	spot.spot_angle = rad_to_deg(acos(1.0 - dim / pow(0.85, 1.0 / power)))
	spot.spot_angle_attenuation = 1.0 / power


static func _picture_of_cone(inner: float, outer: float) -> Texture2D:
	const STEPS := 64
	var offsets := PackedFloat32Array()
	var colors := PackedColorArray()
	for step in STEPS + 1:
		var angle := lerpf(inner, outer, float(step) / STEPS)
		var ramp := inverse_lerp(cos(outer), cos(inner), cos(angle))
		offsets.append(tan(angle) / tan(outer))
		colors.append((Color.WHITE * ramp * ramp).linear_to_srgb() + Color.BLACK)
	var picture := GradientTexture2D.new()
	picture.gradient = Gradient.new()
	picture.gradient.offsets = offsets
	picture.gradient.colors = colors
	picture.width = 256
	picture.height = 256
	picture.fill = GradientTexture2D.FILL_RADIAL
	picture.fill_from = Vector2(0.5, 0.5)
	picture.fill_to = Vector2(1.0, 0.5)
	return ImageTexture.create_from_image(picture.get_image())


static func _carried_by(owner: Object) -> Dictionary:
	return owner.get_meta("extras", {}).get("lighttight", {})
