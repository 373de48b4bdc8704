@tool
extends RefCounted
## Loads an exported level.glb with its collisions, and merges its static meshes.

## A mesh whose copies have more vertices than this in all is left to Godot's instancing.
const MAX_REPEATED_VERTICES := 100_000


## What the export has put into the node's extras.
static func carried_by(node: Node) -> Dictionary:
	return node.get_meta("extras", {}).get("lighttight", {})


## The same for a node that has become a bone.
static func carried_by_bone(skeleton: Skeleton3D, bone: int) -> Dictionary:
	return skeleton.get_bone_meta(bone, "extras").get("lighttight", {}) if skeleton.has_bone_meta(bone, "extras") else {}


## Only the editor imports, and it may not have run since the export. Null if the file cannot be read.
static func load_from(path: String) -> Node3D:
	var import := ConfigFile.new()
	var imported: String = import.get_value("remap", "path", "") if import.load(path + ".import") == OK else ""
	if FileAccess.file_exists(imported):
		if not FileAccess.file_exists(path) or FileAccess.get_modified_time(imported) >= FileAccess.get_modified_time(path):
			return _without_undrawn(load(path).instantiate())
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	state.handle_binary_image = GLTFState.HANDLE_BINARY_EMBED_AS_UNCOMPRESSED
	if document.append_from_file(path, state) != OK:
		return null
	for texture in state.get_images():
		if texture is ImageTexture:
			var image := texture.get_image()
			if image and image.generate_mipmaps() == OK:
				texture.set_image(image)
	var scene := document.generate_scene(state)
	for mesh: MeshInstance3D in scene.find_children("*", "MeshInstance3D", true, false):
		_add_collision(mesh)
	return _without_undrawn(scene)


## Draws all that has one material and one kind of shadow as one mesh. The nodes stay, with their bodies and children.
static func merge_static_meshes(scene: Node3D) -> void:
	var meshes := scene.find_children("*", "MeshInstance3D", true, false).filter(_can_merge)
	var copies := {}
	for mesh: MeshInstance3D in meshes:
		copies[mesh.mesh] = copies.get(mesh.mesh, 0) + 1
	var arrays := {}
	var merged := {}
	for mesh: MeshInstance3D in meshes:
		if not arrays.has(mesh.mesh):
			arrays[mesh.mesh] = range(mesh.mesh.get_surface_count()).map(mesh.mesh.surface_get_arrays)
		var surfaces: Array = arrays[mesh.mesh]
		var vertices: int = surfaces.reduce(func(sum: int, surface: Array) -> int: return sum + surface[Mesh.ARRAY_VERTEX].size(), 0)
		if (copies[mesh.mesh] - 1) * vertices > MAX_REPEATED_VERTICES:
			continue
		for i in surfaces.size():
			var kinds: Array = surfaces[i].map(func(array: Variant) -> bool: return array != null)
			var sum: Array = merged.get_or_add([mesh.get_active_material(i), mesh.cast_shadow, kinds], [])
			_append(sum, surfaces[i], placement_in(scene, mesh))
		mesh.mesh = null
	for key: Array in merged:
		var whole := MeshInstance3D.new()
		whole.mesh = ArrayMesh.new()
		whole.mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, merged[key])
		whole.material_override = key[0]
		whole.cast_shadow = key[1]
		whole.set_meta("extras", {lighttight = {merged = true}})
		scene.add_child(whole)


static func _without_undrawn(scene: Node3D) -> Node3D:
	for mesh: MeshInstance3D in scene.find_children("*", "MeshInstance3D", true, false):
		if carried_by(mesh).get("undrawn", false):
			mesh.mesh = null
	return scene


# As the importer does for the hints in a node's name.
static func _add_collision(mesh: MeshInstance3D) -> void:
	var hint := RegEx.create_from_string("(?i)[-_$](rigid|(conv)?col(only)?)[\\d_. ]*$").search(mesh.name)
	if not hint or not mesh.mesh:
		return
	var is_rigid := hint.get_string(1).to_lower() == "rigid"
	var shape := CollisionShape3D.new()
	var body: PhysicsBody3D = RigidBody3D.new() if is_rigid else StaticBody3D.new()
	body.add_child(shape)
	if is_rigid or hint.get_string(2):
		shape.shape = mesh.mesh.create_convex_shape()
	else:
		shape.shape = mesh.mesh.create_trimesh_shape()
	if not is_rigid:
		mesh.add_child(body)
		return
	# A body cannot be scaled, so the scale stays with its children.
	body.transform = mesh.transform.orthonormalized()
	mesh.transform = body.transform.affine_inverse() * mesh.transform
	shape.shape.points = mesh.transform * shape.shape.points
	mesh.add_sibling(body)
	mesh.owner = null
	mesh.reparent(body, false)


static func _can_merge(mesh: MeshInstance3D) -> bool:
	var carried := carried_by(mesh)
	if not mesh.mesh or "places" not in carried or "room" in carried or "moves" in carried:
		return false
	for i in mesh.mesh.get_surface_count():
		var material := mesh.get_active_material(i) as BaseMaterial3D
		var is_sorted := material and material.transparency in [BaseMaterial3D.TRANSPARENCY_ALPHA, BaseMaterial3D.TRANSPARENCY_ALPHA_DEPTH_PRE_PASS]
		var format: int = mesh.mesh.surface_get_format(i)
		if is_sorted or format & (Mesh.ARRAY_FORMAT_CUSTOM0 | Mesh.ARRAY_FORMAT_BONES) or not format & Mesh.ARRAY_FORMAT_INDEX:
			return false
	return mesh.mesh.get_blend_shape_count() == 0


## Not through global transforms, whose rounding would depend on where the level stands.
static func placement_in(scene: Node3D, node: Node3D) -> Transform3D:
	return Transform3D.IDENTITY if node == scene else placement_in(scene, node.get_parent()) * node.transform


static func _append(sum: Array, surface: Array, placement: Transform3D) -> void:
	var is_mirrored := placement.basis.determinant() < 0.0
	var part := surface.duplicate(true)
	part[Mesh.ARRAY_VERTEX] = placement * part[Mesh.ARRAY_VERTEX]
	part[Mesh.ARRAY_NORMAL] = Transform3D(placement.basis.inverse().transposed(), Vector3.ZERO) * part[Mesh.ARRAY_NORMAL]
	if part[Mesh.ARRAY_TANGENT]:
		var tangents: PackedFloat32Array = part[Mesh.ARRAY_TANGENT]
		for i in range(0, tangents.size(), 4):
			var tangent := placement.basis * Vector3(tangents[i], tangents[i + 1], tangents[i + 2])
			tangents[i] = tangent.x
			tangents[i + 1] = tangent.y
			tangents[i + 2] = tangent.z
			tangents[i + 3] *= -1.0 if is_mirrored else 1.0
	var indices: PackedInt32Array = part[Mesh.ARRAY_INDEX]
	if is_mirrored:
		indices.reverse()
	if sum.is_empty():
		sum.assign(part)
		return
	var first: int = sum[Mesh.ARRAY_VERTEX].size()
	for i in indices.size():
		indices[i] += first
	for kind in part.size():
		if part[kind] != null:
			sum[kind].append_array(part[kind])
