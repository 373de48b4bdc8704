@tool
extends RefCounted
## Takes the editor to a finding: it selects the nodes, draws the gap and the light's path, and looks at them.

const Bake := preload("../bake.gd")

const GAP_COLOR := Color.MAGENTA
const TRAIL_COLOR := Color.YELLOW
## In metres, for a place that has no viewpoint of its own.
const DISTANCE := 2.0

var _marks := ImmediateMesh.new()
## Of the rendering server, so that the scene has no node for it.
var _instance: RID


## `paths` gives a node's path from the root by its name in the report.
func go_to(root: Node, paths: Dictionary, place: Dictionary) -> void:
	var world_from_level: Transform3D = root.global_transform if root is Node3D else Transform3D.IDENTITY
	var position := world_from_level * Bake.triple(place.position)
	EditorInterface.set_main_screen_editor("3D")
	EditorInterface.get_selection().clear()
	for name: String in place.nodes:
		var node := root.get_node_or_null(paths[name]) if name in paths else null
		if node:
			EditorInterface.get_selection().add_node(_editable(_shape_at(node, position)))
	_draw(root, world_from_level, place)

	var trail: Array = place.get("trail", [])
	var eye := position + Vector3.ONE.normalized() * DISTANCE
	if place.get("viewpoint"):
		eye = world_from_level * Bake.triple(place.viewpoint.eye)
	elif trail:
		eye = position.move_toward(world_from_level * Bake.triple(trail[0]), DISTANCE)
	if not eye.is_equal_approx(position):
		var up := Vector3.UP if absf(eye.direction_to(position).y) < 0.999 else Vector3.FORWARD
		EditorInterface.get_editor_viewport_3d(0).get_camera_3d().look_at_from_position(eye, position, up)


func clear() -> void:
	if _instance.is_valid():
		RenderingServer.free_rid(_instance)
	_instance = RID()


# A CSG tree is one mesh. Its shape whose box's surface is nearest to the place is the one to edit.
static func _shape_at(node: Node, position: Vector3) -> Node:
	var best := node
	var nearest := INF
	for shape: CSGPrimitive3D in node.find_children("*", "CSGPrimitive3D", true, false) if node is CSGShape3D else []:
		var box := shape.get_aabb()
		var beyond := (shape.to_local(position) - box.get_center()).abs() - box.size / 2
		var away := beyond.max(Vector3.ZERO).length() + absf(minf(beyond[beyond.max_axis_index()], 0.0))
		if away < nearest:
			nearest = away
			best = shape
	return best


# A part of an instanced scene cannot be selected, unless its children are editable.
static func _editable(node: Node) -> Node:
	var root := EditorInterface.get_edited_scene_root()
	while node != root and node.owner != root and not (node.owner and root.is_editable_instance(node.owner)):
		node = node.get_parent()
	return node


func _draw(root: Node, world_from_level: Transform3D, place: Dictionary) -> void:
	clear()
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.vertex_color_use_as_albedo = true
	material.no_depth_test = true
	_marks.clear_surfaces()
	_marks.surface_begin(Mesh.PRIMITIVE_LINES, material)
	_marks.surface_set_color(GAP_COLOR)
	for axis in 3:
		for side: float in [-0.05, 0.05]:
			_marks.surface_add_vertex(Bake.triple(place.position) + Basis.IDENTITY[axis] * side)
	for segment: Array in place.get("gap", []):
		_marks.surface_add_vertex(Bake.triple(segment[0]))
		_marks.surface_add_vertex(Bake.triple(segment[1]))
	_marks.surface_set_color(TRAIL_COLOR)
	for i in range(1, place.get("trail", []).size()):
		_marks.surface_add_vertex(Bake.triple(place.trail[i - 1]))
		_marks.surface_add_vertex(Bake.triple(place.trail[i]))
	_marks.surface_end()
	_instance = RenderingServer.instance_create2(_marks.get_rid(), root.get_viewport().find_world_3d().scenario)
	RenderingServer.instance_set_transform(_instance, world_from_level)
	RenderingServer.instance_geometry_set_cast_shadows_setting(_instance, RenderingServer.SHADOW_CASTING_SETTING_OFF)
