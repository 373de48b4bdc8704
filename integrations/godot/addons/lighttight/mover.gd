@tool
extends RefCounted
## A node or a bone that carries panes or emissive surfaces. Their tint and their light follow it.

const Bake := preload("bake.gd")
const Textures := preload("shading/textures.gd")

var _index: int
var _node: Node3D
var _bone: int
var _node_from_level: Transform3D
var _sent: Variant


## `index` is its own in the bake's data.movers, and `rest` is where the node was in the level when that was baked.
## With a `bone`, the node is its skeleton, which is at rest.
func _init(index: int, node: Node3D, rest: Transform3D, bone := -1) -> void:
	_index = index
	_node = node
	_bone = bone
	_node_from_level = (rest * _pose_of_bone()).affine_inverse()


## It stays where it was once its node is gone.
func send(bake: Bake, textures: Textures) -> void:
	if not is_instance_valid(_node) or not _node.is_inside_tree():
		return
	var motion := bake.bake_from_world * _node.get_global_transform_interpolated() * _pose_of_bone() * _node_from_level.translated_local(Bake.triple(bake.data.origin))
	if _sent == motion or motion.basis.determinant() == 0.0:
		return
	_sent = motion
	var baked: Dictionary = bake.data.movers[_index]
	if Bake.travels(baked):
		bake.move_source("mover", _index, motion * Bake.triple(baked.at), motion.basis * Bake.triple(baked.direction))
	var to_rest := motion.affine_inverse()
	for row in 3:
		textures.write(textures.first_tree + Textures.TREE_TEXELS * _index + 1 + row, to_rest.basis.transposed()[row], to_rest.origin[row])


func _pose_of_bone() -> Transform3D:
	return Transform3D.IDENTITY if _bone < 0 else (_node as Skeleton3D).get_bone_global_pose(_bone)
