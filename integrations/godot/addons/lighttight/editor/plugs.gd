@tool
extends RefCounted
## Makes nodes of the plugs that the program has written.

## Of Godot's importer. Rounded positions would open the crack again.
const FORCE_DISABLE_MESH_COMPRESSION := 64
## Godot's default for a lightmap, in metres.
const TEXEL_SIZE := 0.2


## Each is placed in the level's frame.
static func read(path: String) -> Array[MeshInstance3D]:
	var plugs: Array[MeshInstance3D] = []
	var state := GLTFState.new()
	if GLTFDocument.new().append_from_file(path, state, FORCE_DISABLE_MESH_COMPRESSION) != OK:
		return plugs
	for node in state.get_nodes():
		var source := state.get_meshes()[node.mesh].mesh
		var mesh := ArrayMesh.new()
		for surface in source.get_surface_count():
			var faces := SurfaceTool.new()
			faces.begin(Mesh.PRIMITIVE_TRIANGLES)
			faces.set_material(source.get_surface_material(surface))
			faces.set_smooth_group(-1)  # flat
			var arrays := source.get_surface_arrays(surface)
			var corners: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
			for index: int in arrays[Mesh.ARRAY_INDEX] if arrays[Mesh.ARRAY_INDEX] else range(corners.size()):
				faces.add_vertex(corners[index])
			faces.generate_normals()
			faces.commit(mesh)
		var plug := MeshInstance3D.new()
		plug.name = node.original_name
		plug.transform = node.xform
		plug.mesh = mesh
		mesh.lightmap_unwrap(plug.transform, TEXEL_SIZE)  # or a LightmapGI would bake as if it were not there
		plugs.append(plug)
	return plugs
