@tool
extends RefCounted
## Works out how open a door is from where its leaves are: by the share of the diffuse light that gets past them.

const LINES := 96
## A leaf that stands at right angles to its doorway stops up to this share, and reflects most of that into the room.
const SHADE_OF_OPEN_LEAF := 0.35

var portal: int
## From what the leaves pass when they are shut, to 1.
var open: float

var _when_shut: float
var _leaves: Array
## Pairs of ends, through the leaves as they were baked.
var _lines := PackedVector3Array()
var _placements := []


## Each leaf has a "path", and the "transform" and the "box" that it had when it was shut.
func _init(index: int, when_shut: float, leaves: Array) -> void:
	portal = index
	open = when_shut
	_when_shut = when_shut
	_leaves = leaves
	_placements = leaves.map(func(leaf: Dictionary) -> Transform3D: return leaf.transform)
	var total: float = leaves.reduce(func(sum: float, leaf: Dictionary) -> float: return sum + _face_of(leaf), 0.0)
	for leaf: Dictionary in leaves:
		_add_lines(leaf, roundi(LINES * _face_of(leaf) / maxf(total, 1e-9)))


## Says whether a leaf has moved. One that is hidden or freed is out of the way.
func follow(root: Node, level_from_world: Transform3D) -> bool:
	var placements := []
	var has_moved := false
	for i in _leaves.size():
		var node := root.get_node_or_null(_leaves[i].path) as Node3D
		placements.append(null)
		if node and node.is_visible_in_tree() and node.global_basis.determinant() != 0.0:
			placements[i] = level_from_world * node.global_transform
		var is_there: bool = placements[i] != null
		has_moved = has_moved or is_there != (_placements[i] != null) or (is_there and not placements[i].is_equal_approx(_placements[i]))
	if has_moved:
		_placements = placements
		open = lerpf(_when_shut, 1.0, _measure())
	return has_moved


func _measure() -> float:
	var blocked := {}
	var turned := 0.0
	for i in _leaves.size():
		if _placements[i] == null:
			continue
		var leaf: Dictionary = _leaves[i]
		var ends: PackedVector3Array = _placements[i].affine_inverse() * _lines
		for line in range(0, ends.size(), 2):
			if leaf.box.grow(0.0001).intersects_segment(ends[line], ends[line + 1]) != null:
				blocked[line] = true
		var across := _sizes_of(leaf).min_axis_index()
		turned = maxf(turned, _placements[i].basis[across].normalized().cross(leaf.transform.basis[across].normalized()).length())
	var passed := 1.0 - 2.0 * blocked.size() / maxi(_lines.size(), 1)
	var widest := 1.0 - SHADE_OF_OPEN_LEAF * turned
	return minf(passed + (1.0 - widest) * pow(minf(passed / widest, 1.0), 4.0), 1.0)


# Evenly over the leaf's face, and by the cosine round its normal.
func _add_lines(leaf: Dictionary, count: int) -> void:
	var sizes := _sizes_of(leaf)
	var across := sizes.min_axis_index()
	var axes: Basis = leaf.transform.basis.orthonormalized()
	for i in count:
		var spread := (Vector4(0.8566749, 0.7338919, 0.6287067, 0.5385973) * i + Vector4.ONE / 2).posmod(1.0)
		var in_box := Vector3.ONE / 2
		in_box[(across + 1) % 3] = lerpf(0.02, 0.98, spread.x)
		in_box[(across + 2) % 3] = lerpf(0.02, 0.98, spread.y)
		var point: Vector3 = leaf.transform * (leaf.box.position + leaf.box.size * in_box)
		var aside := Vector2.from_angle(TAU * spread.z) * sqrt(spread.w)
		var direction := axes[across] * sqrt(1.0 - spread.w) + axes[(across + 1) % 3] * aside.x + axes[(across + 2) % 3] * aside.y
		_lines.append_array([point - direction * sizes.length(), point + direction * sizes.length()])


static func _sizes_of(leaf: Dictionary) -> Vector3:
	return leaf.box.size * leaf.transform.basis.get_scale().abs()


static func _face_of(leaf: Dictionary) -> float:
	var sizes := _sizes_of(leaf)
	var across := sizes.min_axis_index()
	return sizes[(across + 1) % 3] * sizes[(across + 2) % 3]
