@tool
extends RefCounted
## All in a scene that the bake depends on, read on the main thread. Names are the nodes' paths from the root.

const Level := preload("../level.gd")
const Surfaces := preload("../shading/surfaces.gd")
const Units := preload("../units.gd")

const VOLUME_PREFIXES := ["VIS_", "PORTAL_", "SCENEBOX_"]
const MOVING_PROPERTIES := ["position", "rotation", "rotation_degrees", "quaternion", "scale", "transform", "basis"]
## Each is baked by itself, so further lamps share one.
const MAX_OWN_LAMP_GROUPS := 24

## Each has a "name", a "path", a "mesh", its "box" and "materials", a "transform", "extras", whether it "moves",
## and the index of its "carrier", or -1.
var pieces: Array[Dictionary] = []
## The same but for "box", "materials" and "moves". One with no mesh is a cube of 2 m.
var volumes: Array[Dictionary] = []
## Each has a "name", a "path", a "kind", a "transform", its "light", "group" and "carrier", and Godot's own parameters.
var lamps: Array[Dictionary] = []
## The nodes that move, with all that is under them. Each has a "name", a "path", a "transform" and its own "carrier".
var carriers: Array[Dictionary] = []
var environment: Environment
## The nits that count as a light of 1.
var white := 1.0
## What cannot be baked as it is drawn.
var notes := PackedStringArray()

## By a mesh's instance ID, until it changes.
static var _mesh_hashes := {}

var _root: Node
var _animated := {}


func _init(root: Node) -> void:
	_root = root
	environment = root.get_viewport().find_world_3d().fallback_environment
	for world: WorldEnvironment in root.find_children("*", "WorldEnvironment", true, false).slice(0, 1):
		environment = world.environment
		white = Units.white_of(world.camera_attributes)
	for camera: Camera3D in root.find_children("*", "Camera3D", true, false):
		if camera.attributes:
			white = Units.white_of(camera.attributes)
	for player: AnimationMixer in root.find_children("*", "AnimationMixer", true, false):
		_note_animated(player)
	_visit(root, Transform3D.IDENTITY, {}, -1, true)
	_group_lamps()


## It is the same for as long as a new bake would be. What moves has no part in it.
func fingerprint() -> String:
	var parts := [_plain_properties(environment), white]
	if environment and environment.sky:
		parts.append(_plain_properties(environment.sky.sky_material))
	var known := {}
	for piece in pieces + volumes:
		if not piece.get("moves", false):
			var materials: Array = piece.get("materials", [])
			if not known.has(materials):
				known[materials] = materials.map(_plain_properties)
			parts.append([piece.name, piece.transform, _hash_of(piece.mesh), known[materials], piece.extras])
	for lamp in lamps:
		var fixed := lamp.duplicate()
		fixed.erase("carrier")
		if lamp.carrier >= 0:
			fixed.erase("transform")
		parts.append(fixed)
	return var_to_str(parts).md5_text()


## The "path" and the "transform" of one of the carriers.
func carrier_named(name: String) -> Dictionary:
	var carrier := carriers[carriers.find_custom(func(other: Dictionary) -> bool: return other.name == name)]
	return {path = carrier.path, transform = carrier.transform}


## A Node3D's metadata, and the extras that it was imported with.
static func extras_of(object: Object) -> Dictionary:
	var imported: Variant = object.get_meta("extras", {})
	var extras: Dictionary = imported.duplicate() if imported is Dictionary else {}
	for key in object.get_meta_list():
		var value: Variant = object.get_meta(key)
		if value is Color:
			value = [value.srgb_to_linear().r, value.srgb_to_linear().g, value.srgb_to_linear().b]
		if key != &"extras" and not key.begins_with("_") and typeof(value) in [TYPE_BOOL, TYPE_INT, TYPE_FLOAT, TYPE_STRING, TYPE_ARRAY]:
			extras[String(key)] = value
	return extras


func _note_animated(player: AnimationMixer) -> void:
	var base := player.get_node_or_null(player.root_node)
	for name in player.get_animation_list() if base else PackedStringArray():
		var animation := player.get_animation(name)
		for track in animation.get_track_count():
			var path := animation.track_get_path(track)
			var is_transform := animation.track_get_type(track) in [Animation.TYPE_POSITION_3D, Animation.TYPE_ROTATION_3D, Animation.TYPE_SCALE_3D]
			if not is_transform and not (path.get_subname_count() > 0 and String(path.get_subname(0)) in MOVING_PROPERTIES):
				continue
			for key in range(1, animation.track_get_key_count(track)):
				if animation.track_get_key_value(track, key) != animation.track_get_key_value(track, 0):
					_animated[base.get_node_or_null(NodePath(path.get_concatenated_names()))] = true


func _visit(node: Node, placement: Transform3D, inherited: Dictionary, carrier: int, is_shown: bool) -> void:
	if node is Level or node is Viewport or node is CharacterBody3D or node is Skeleton3D:
		return
	if node != _root and VOLUME_PREFIXES.any(node.name.begins_with):
		_add_volume(node, placement, carrier)
		return
	var own := extras_of(node)
	var tags := inherited.duplicate()
	for key: String in ["visArea", "castsShadow", "role"]:
		if key in own:
			tags[key] = own[key]
	if own.get("role", "dynamic") != "dynamic":
		carrier = -1
	elif "role" in own or node is RigidBody3D or node is AnimatableBody3D or _animated.has(node):
		carrier = _add_carrier(node, placement, carrier)
	is_shown = is_shown and (node is not Node3D or node.visible) and tags.get("role") not in ["ignore", "character"]
	if is_shown and node is Light3D:
		_add_lamp(node, placement, own, carrier)
	elif is_shown:
		_add_pieces(node, placement, tags, carrier)
	for child in node.get_children():
		_visit(child, _placement_of(child, placement), tags, carrier, is_shown)


func _add_carrier(node: Node, placement: Transform3D, carrier: int) -> int:
	var path := _root.get_path_to(node)
	carriers.append({name = "%s:moves" % path, path = path, transform = placement, carrier = carrier})
	return carriers.size() - 1


func _placement_of(node: Node, parents: Transform3D) -> Transform3D:
	if node is not Node3D:
		return parents
	if node.top_level or node.get_parent() is not Node3D:
		return _root.global_transform.affine_inverse() * node.transform if _root is Node3D else node.transform
	return parents * node.transform


func _add_pieces(node: Node, placement: Transform3D, tags: Dictionary, carrier: int) -> void:
	var extras := tags.duplicate()
	if node is GeometryInstance3D:
		if node.visibility_range_begin > 0.0:  # a lower level of detail
			return
		if carrier < 0 and node.gi_mode != GeometryInstance3D.GI_MODE_STATIC and node is not MultiMeshInstance3D and "role" not in tags:
			carrier = _add_carrier(node, placement, carrier)
		if node.cast_shadow == GeometryInstance3D.SHADOW_CASTING_SETTING_OFF:
			extras.castsShadow = false
	var path := _root.get_path_to(node)
	var add := func(suffix: String, mesh: Mesh, transform: Transform3D) -> void:
		var materials := range(mesh.get_surface_count()).map(func(i: int) -> Material: return Surfaces.material_of(node, mesh, i))
		var name := (String(node.name) if node == _root else String(path)) + suffix
		pieces.append({
			name = name, path = path, mesh = mesh, box = mesh.get_aabb(), materials = materials,
			transform = transform, extras = extras, moves = carrier >= 0, carrier = carrier,
		})
	if node is GridMap and node.mesh_library:
		var library: MeshLibrary = node.mesh_library
		var items := library.get_item_list()
		var cells: Array[Vector3i] = node.get_used_cells()
		cells.sort()
		for cell in cells:
			var item: int = node.get_cell_item(cell)
			if item in items and library.get_item_mesh(item):
				var in_map := Transform3D(node.get_cell_item_basis(cell).scaled(Vector3.ONE * node.cell_scale), node.map_to_local(cell))
				add.call(" %s" % cell, library.get_item_mesh(item), placement * in_map * library.get_item_mesh_transform(item))
	elif node is MultiMeshInstance3D and Surfaces.meshes_of(node) and carrier < 0:
		var copies: MultiMesh = node.multimesh
		for i in copies.instance_count if copies.visible_instance_count < 0 else copies.visible_instance_count:
			add.call(" [%d]" % i, copies.mesh, placement * copies.get_instance_transform(i))
	elif node is CSGShape3D or (node is MeshInstance3D and not node.skin):
		for mesh: Mesh in Surfaces.meshes_of(node):
			add.call("", mesh, placement)


# Its shape is its own mesh, or else the boxes of its CollisionShape3D children.
func _add_volume(node: Node, placement: Transform3D, carrier: int) -> void:
	var volume := {name = String(node.name), path = _root.get_path_to(node), mesh = null, transform = placement, extras = extras_of(node), carrier = carrier}
	var shapes := node.find_children("*", "CollisionShape3D", false, false)
	for mesh: Mesh in Surfaces.meshes_of(node):
		volume.mesh = mesh
		shapes = []
	if shapes.is_empty():
		volumes.append(volume)
	for shape: CollisionShape3D in shapes:
		if shape.shape is BoxShape3D:
			volumes.append(volume.merged({transform = (placement * shape.transform).scaled_local(shape.shape.size / 2)}, true))
		else:
			notes.append("%s: only a BoxShape3D can give a volume its shape" % _root.get_path_to(shape))


func _add_lamp(light: Light3D, placement: Transform3D, extras: Dictionary, carrier: int) -> void:
	var path := _root.get_path_to(light)
	if light.light_bake_mode == Light3D.BAKE_DISABLED or light.editor_only or Units.luminance(Units.light_of(light, white)) <= 0.0:
		return
	if light is DirectionalLight3D and (light.sky_mode == DirectionalLight3D.SKY_MODE_SKY_ONLY or carrier >= 0):
		return
	if light.light_negative:
		notes.append("%s: a negative light is not baked" % path)
		return
	if not light.shadow_enabled:
		notes.append("%s: it has no shadow, so Godot lets it shine through walls" % path)
	lamps.append({
		name = String(path),
		path = path,
		kind = "directional" if light is DirectionalLight3D else ("spot" if light is SpotLight3D else "point"),
		transform = placement.orthonormalized(),
		light = Units.light_of(light, white),
		group = str(extras.get("group", "static lamps" if light.light_bake_mode == Light3D.BAKE_STATIC else "")),
		carrier = carrier,
		has_shadow = light.shadow_enabled,
		range = light.get_param(Light3D.PARAM_RANGE),
		decay = light.get_param(Light3D.PARAM_ATTENUATION),
		angle = deg_to_rad(minf(light.get_param(Light3D.PARAM_SPOT_ANGLE), 90.0)),
		rim_power = 1.0 / maxf(light.get_param(Light3D.PARAM_SPOT_ATTENUATION), 0.001),
	})


func _group_lamps() -> void:
	var sun := {}
	for lamp in lamps:
		if lamp.kind == "directional" and (not sun or Units.luminance(lamp.light) > Units.luminance(sun.light)):
			sun = lamp
	var own_groups := 0
	for lamp in lamps:
		if is_same(lamp, sun):
			lamp.group = ""
		elif not lamp.group:
			own_groups += 1
			lamp.group = lamp.name if own_groups <= MAX_OWN_LAMP_GROUPS else "other lamps"
	if own_groups > MAX_OWN_LAMP_GROUPS:
		notes.append("only %d lights drive their own baked light; give those that never change the bake mode Static" % MAX_OWN_LAMP_GROUPS)


static func _plain_properties(resource: Resource) -> int:
	var values := []
	for property in resource.get_property_list() if resource else []:
		if property.usage & PROPERTY_USAGE_STORAGE and not property.name.begins_with("resource_") and not property.name.begins_with("tonemap_"):
			var value: Variant = resource.get(property.name)
			# What is built into a scene has no path until that is saved.
			values.append(value if value is not Resource else ("" if value.is_built_in() else value.resource_path))
	return var_to_str(values).hash()


static func _hash_of(mesh: Mesh) -> int:
	if not mesh:
		return 0
	var id := mesh.get_instance_id()
	if not _mesh_hashes.has(id):
		var surfaces := range(mesh.get_surface_count()).map(mesh.surface_get_arrays)
		_mesh_hashes[id] = hash(surfaces.map(func(arrays: Array) -> Array: return [arrays[Mesh.ARRAY_VERTEX], arrays[Mesh.ARRAY_INDEX]]))
		mesh.changed.connect(func() -> void: _mesh_hashes.erase(id), CONNECT_ONE_SHOT)
	return _mesh_hashes[id]
