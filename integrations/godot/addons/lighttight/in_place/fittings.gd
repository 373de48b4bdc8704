@tool
extends RefCounted
## A lamp's fitting, such as a flame, casts no shadow in the bake. This makes it so in Godot too.
##
## The node's own shadow is turned off in the rendering server. A hidden child casts that of its other triangles.

var _casters: Array[MeshInstance3D] = []


## `data` is what level.json holds. Its names are the paths from `root`.
func spare(root: Node, data: Dictionary) -> void:
	restore()
	for fitting: Dictionary in data.get("source", {}).get("fittings", []):
		var node := root.get_node_or_null(fitting.name) as MeshInstance3D
		if not node or not node.mesh or node.cast_shadow == GeometryInstance3D.SHADOW_CASTING_SETTING_OFF:
			continue
		var caster := MeshInstance3D.new()
		caster.mesh = _without(node, fitting.triangles)
		caster.layers = node.layers
		caster.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_SHADOWS_ONLY
		node.add_child(caster, false, Node.INTERNAL_MODE_BACK)
		RenderingServer.instance_geometry_set_cast_shadows_setting(node.get_instance(), RenderingServer.SHADOW_CASTING_SETTING_OFF)
		_casters.append(caster)


func restore() -> void:
	for caster in _casters:
		if is_instance_valid(caster):
			caster.get_parent().cast_shadow = caster.get_parent().cast_shadow
			caster.hide()
			caster.queue_free()
	_casters.clear()


# `spared` goes by primitive, as scene_glb.gd has written them, and so counts the triangles from the end.
static func _without(node: MeshInstance3D, spared: Array) -> ArrayMesh:
	var mesh := ArrayMesh.new()
	for surface in mini(node.mesh.get_surface_count(), spared.size()):
		var arrays := node.mesh.surface_get_arrays(surface)
		var indices := PackedInt32Array(arrays[Mesh.ARRAY_INDEX] if arrays[Mesh.ARRAY_INDEX] else range(arrays[Mesh.ARRAY_VERTEX].size()))
		var firsts := {}
		for triangle: int in spared[surface]:
			firsts[indices.size() - 3 * (triangle + 1)] = true
		var kept := PackedInt32Array()
		for first in range(0, indices.size(), 3):
			if first not in firsts:
				kept.append_array(indices.slice(first, first + 3))
		if kept:
			arrays[Mesh.ARRAY_INDEX] = kept
			mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
			mesh.surface_set_material(mesh.get_surface_count() - 1, node.get_active_material(surface))
	return mesh
