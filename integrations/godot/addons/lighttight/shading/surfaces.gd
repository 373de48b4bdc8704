@tool
extends RefCounted
## Finds the materials that nodes draw with, and goes on looking, as scripts give them others.

const Materials := preload("materials.gd")

## How many nodes are looked at again in a frame.
const POLLED := 100

## Godot's default material, which a script cannot reach. It stands in wherever a surface has none.
static var plain := _make_plain()

## By instance ID.
var _watched := {}
var _fresh := []
var _round := []


## The meshes that a node draws.
static func meshes_of(node: Node) -> Array:
	var meshes := []
	if node is MeshInstance3D:
		meshes = [node.mesh]
	elif node is MultiMeshInstance3D and node.multimesh:
		meshes = [node.multimesh.mesh]
	elif node is CSGShape3D:
		meshes = node.get_meshes().slice(1, 2)
	elif node is GridMap and node.mesh_library:
		meshes = Array(node.mesh_library.get_item_list()).map(node.mesh_library.get_item_mesh)
	elif node is CPUParticles3D:
		meshes = [node.mesh]
	elif node is GPUParticles3D:
		meshes = range(node.draw_passes).map(node.get_draw_pass_mesh)
	return meshes.filter(func(mesh: Variant) -> bool: return mesh is Mesh)


## Null if it has none.
static func material_of(node: Node, mesh: Mesh, surface: int) -> Material:
	if node is MeshInstance3D:
		return node.get_active_material(surface)
	return node.material_override if node is GeometryInstance3D and node.material_override else mesh.surface_get_material(surface)


## That node alone.
func watch(node: Node) -> void:
	if (node is GeometryInstance3D or node is GridMap) and not _watched.has(node.get_instance_id()):
		_watched[node.get_instance_id()] = true
		_fresh.append(node.get_instance_id())


func watch_all_under(node: Node) -> void:
	watch(node)
	for child in node.get_children():
		if not child is Viewport:
			watch_all_under(child)


## The next poll looks at all of them.
func start_again() -> void:
	_fresh = _watched.keys()


## Lights the materials of the new nodes, and of some of the others.
func poll(materials: Materials) -> void:
	if _round.is_empty():
		_round = _watched.keys()
	var ids := _round.slice(-POLLED)
	_round.resize(_round.size() - ids.size())
	for id: int in _fresh + ids:
		var node := instance_from_id(id) as Node
		if not node:
			_watched.erase(id)
		elif node.is_inside_tree():
			_light(node, materials)
	_fresh.clear()


func _light(node: Node, materials: Materials) -> void:
	for mesh: Mesh in meshes_of(node):
		for surface in mesh.get_surface_count():
			var material := material_of(node, mesh, surface)
			if not material:
				material = plain
				if RenderingServer.mesh_surface_get_material(mesh.get_rid(), surface) != plain.get_rid():
					RenderingServer.mesh_surface_set_material(mesh.get_rid(), surface, plain.get_rid())
			materials.light(material)


static func _make_plain() -> StandardMaterial3D:
	var material := StandardMaterial3D.new()
	material.albedo_color = Color(0.6, 0.6, 0.6).linear_to_srgb()
	material.roughness = 0.8
	material.metallic = 0.2
	return material
