@tool
extends RefCounted
## A node that carries panes or emissive surfaces. Their tint and their light follow it.

const Bake := preload("bake.gd")
const Textures := preload("shading/textures.gd")

var _index: int
var _node: Node3D
var _node_from_level: Transform3D
var _sent: Variant


## `index` is its own in the bake's data.movers, and `rest` is where the node was in the level when that was baked.
func _init(index: int, node: Node3D, rest: Transform3D) -> void:
	_index = index
	_node = node
	_node_from_level = rest.affine_inverse()


## It stays where it was once its node is gone.
func send(bake: Bake, textures: Textures) -> void:
	if not is_instance_valid(_node) or not _node.is_inside_tree():
		return
	var motion := bake.bake_from_world * _node.get_global_transform_interpolated() * _node_from_level.translated_local(Bake.triple(bake.data.origin))
	if _sent == motion or motion.basis.determinant() == 0.0:
		return
	_sent = motion
	var baked: Dictionary = bake.data.movers[_index]
	if baked.stops.size() > 1:
		bake.move_source("mover", _index, motion * Bake.triple(baked.at), motion.basis * Bake.triple(baked.direction))
	var to_rest := motion.affine_inverse()
	for row in 3:
		textures.write(textures.first_tree + Textures.TREE_TEXELS * _index + 1 + row, to_rest.basis.transposed()[row], to_rest.origin[row])
