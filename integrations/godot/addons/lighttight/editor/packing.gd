@tool
extends EditorExportPlugin
## Adds to an exported game what Godot cannot know that it needs: the files that scripts load, and the levels' folders.

const Level := preload("../level.gd")

var _add_on := (Level as Script).resource_path.get_base_dir()
## The files that Godot has packed, and those that we have.
var _packed := {}
var _added := {}


func _get_name() -> String:
	return "Lighttight"


func _export_begin(_features: PackedStringArray, _is_debug: bool, _path: String, _flags: int) -> void:
	_packed.clear()
	_added.clear()
	_add_folder(_add_on)


func _export_file(path: String, type: String, _features: PackedStringArray) -> void:
	if _added.has(path):
		skip()
		return
	_packed[path] = true
	if type == "PackedScene" and path.get_extension() in ["tscn", "scn"]:
		for folder in _levels_in(load(path).get_state()):
			_add_folder(folder)


# An instance may set the folder of a node whose script is in another scene, so the property is known by what it names.
static func _levels_in(scene: SceneState) -> PackedStringArray:
	var folders := PackedStringArray()
	for node in scene.get_node_count():
		for property in scene.get_node_property_count(node):
			var value: Variant = scene.get_node_property_value(node, property)
			if scene.get_node_property_name(node, property) == &"folder" and value is String and FileAccess.file_exists(value.path_join("tables.dds")):
				folders.append(value)
	return folders


func _add_folder(folder: String) -> void:
	for name in DirAccess.get_files_at(folder):
		var path := folder.path_join(name)
		if name.get_extension() in ["gd", "gdshaderinc", "json", "dds", "glb"] and not _packed.has(path) and not _added.has(path):
			_add(path)
	for name in DirAccess.get_directories_at(folder):
		if name != "editor":
			_add_folder(folder.path_join(name))


# Godot packs level.glb as it was imported whenever it packs all resources. Otherwise the level reads the file itself.
func _add(path: String) -> void:
	if path.get_extension() == "glb" and get_export_preset().get_export_filter() == EditorExportPreset.EXPORT_ALL_RESOURCES:
		return
	_added[path] = true
	add_file(path, FileAccess.get_file_as_bytes(path), false)
