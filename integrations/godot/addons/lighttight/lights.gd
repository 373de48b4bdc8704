@tool
extends RefCounted
## The direct light, which is Godot's own: the sun that the level was baked for, and its lamps, all with shadows.

const Bake := preload("bake.gd")

var sun := DirectionalLight3D.new()
## Each has a "light", its "full" energy, and its "energy" as its group now is.
var lamps: Array[Dictionary] = []

## By directional lamp and by emissive material, its "group" and its "full" energy.
var _others := {}


func _init(scene: Node3D, bake: Bake) -> void:
	# Godot takes glTF's candela for its own unit, and lets light fall off with the distance and not with its square.
	var size := Bake.triple(bake.data.bounds.max).distance_to(Bake.triple(bake.data.bounds.min))
	for light: Light3D in scene.find_children("*", "Light3D", true, false):
		light.light_energy *= bake.data.lampScale
		light.shadow_enabled = light.get_meta("extras", {}).get("lighttight", {}).get("castsShadow", true)
		if light is DirectionalLight3D:
			_others[light] = {group = _carried_by(light).get("group"), full = light.light_energy}
		else:
			light.light_size = _carried_by(light).get("radius", 0.0)
			light.set_param(Light3D.PARAM_RANGE, minf(light.get_param(Light3D.PARAM_RANGE), 2.0 * size))
			light.set_param(Light3D.PARAM_ATTENUATION, 2.0)
			lamps.append({light = light, full = light.light_energy, group = _carried_by(light).get("group")})
	for mesh: MeshInstance3D in scene.find_children("*", "MeshInstance3D", true, false):
		for surface in mesh.get_surface_override_material_count():
			var lit := mesh.get_active_material(surface) as ShaderMaterial
			var source: Material = lit.get_meta(&"lighttight_source", lit) if lit else null
			if source is BaseMaterial3D and "group" in _carried_by(source):
				_others[lit] = {group = _carried_by(source).group, full = source.emission_energy_multiplier}
	dim(bake.groups)

	var color: Vector3 = bake.colors.sun
	var peak := maxf(color[color.max_axis_index()], 1e-6)
	var to_sun := Bake.triple(bake.data.daylight.toSun)
	sun.basis = Basis.looking_at(-to_sun, Vector3.UP if absf(to_sun.y) < 0.99 else Vector3.FORWARD)
	sun.light_color = Color(color.x / peak, color.y / peak, color.z / peak).linear_to_srgb()
	sun.light_energy = peak
	sun.shadow_enabled = true
	scene.add_child(sun)


## Gives the lamps and the emissive materials their groups' factors.
func dim(groups: Dictionary) -> void:
	for lamp in lamps:
		lamp.energy = lamp.full * groups.get(lamp.group, 1.0)
		lamp.light.light_energy = lamp.energy
	for source: Object in _others:
		var energy: float = _others[source].full * groups.get(_others[source].group, 1.0)
		if source is Light3D:
			source.light_energy = energy
		else:
			source.set_shader_parameter("emission_energy_multiplier", energy)


## Of too many lamps, those that are brightest at the eye are on. Each fades out before the next takes its turn.
func update(eye: Vector3, max_lamps: int) -> void:
	if lamps.size() <= max_lamps:
		return
	for lamp in lamps:
		lamp.worth = lamp.energy / (1.0 + eye.distance_squared_to(lamp.light.global_position))
	lamps.sort_custom(func(a: Dictionary, b: Dictionary) -> bool: return a.worth > b.worth)
	var cutoff: float = lamps[max_lamps].worth
	for rank in lamps.size():
		lamps[rank].light.visible = rank < max_lamps
		lamps[rank].light.light_energy = lamps[rank].energy * smoothstep(cutoff, 1.3 * cutoff, lamps[rank].worth)


static func _carried_by(owner: Object) -> Dictionary:
	return owner.get_meta("extras", {}).get("lighttight", {})
