extends SceneTree
## Lets a level's bodies fall, and counts them and its draws. Its arguments are the level's folder and two files.

const Level := preload("res://addons/lighttight/level.gd")


func _initialize() -> void:
	await process_frame
	var seen := []
	for merges: bool in [false, true]:
		var level := Level.new()
		level.merges_meshes = merges
		level.folder = OS.get_cmdline_user_args()[0]
		root.add_child(level)
		for _step in 60:
			await physics_frame
		var meshes := level.find_children("*", "MeshInstance3D", true, false).filter(func(mesh: MeshInstance3D) -> bool: return mesh.mesh != null)
		seen.append({
			fixed = level.find_children("*", "StaticBody3D", true, false).size(),
			heights = level.find_children("*", "RigidBody3D", true, false).map(func(body: Node3D) -> float: return body.global_position.y),
			surfaces = meshes.reduce(func(sum: int, mesh: MeshInstance3D) -> int: return sum + mesh.mesh.get_surface_count(), 0),
		})
		level.free()
	FileAccess.open(OS.get_cmdline_user_args()[2], FileAccess.WRITE).store_string(JSON.stringify(seen))
	quit()
