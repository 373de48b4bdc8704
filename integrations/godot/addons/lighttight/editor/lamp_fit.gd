@tool
extends RefCounted
## Godot's lamps fade by rules of their own, and the bake's with the square of the distance. So each is baked with the
## intensity at which it puts as much light on the surfaces round it as it does in Godot.

const Survey := preload("survey.gd")

const RAYS := 256
## What is nearer than this, in metres, is the lamp's own fitting.
const FITTING := 0.25

var _surfaces := TriangleMesh.new()


## `arrays` has each mesh's surfaces.
func _init(survey: Survey, arrays: Dictionary) -> void:
	var reaches := survey.lamps.filter(func(lamp: Dictionary) -> bool: return lamp.kind != "directional").map(_reach_of)
	var faces := PackedVector3Array()
	var of_mesh := {}
	for piece in survey.pieces:
		if piece.moves or not reaches.any((piece.transform * piece.box).intersects):
			continue
		if not of_mesh.has(piece.mesh):
			of_mesh[piece.mesh] = _faces_of(arrays[piece.mesh])
		faces.append_array(piece.transform * of_mesh[piece.mesh])
	if faces:
		_surfaces.create_from_faces(faces)


## glTF's cone is then half as bright where Godot's is, if it can be.
static func inner_angle_of(lamp: Dictionary) -> float:
	var half := 1.0 - pow(0.5, 1.0 / lamp.rim_power) * (1.0 - cos(lamp.angle))
	return minf(acos(minf(cos(lamp.angle) + (half - cos(lamp.angle)) / sqrt(0.5), 1.0)), 0.999 * lamp.angle)


func gain_of(lamp: Dictionary) -> float:
	var widest := cos(lamp.angle) if lamp.kind == "spot" else -1.0
	var in_godot := 0.0
	var in_gltf := 0.0
	for i in RAYS:
		var rim := (i + 0.5) / RAYS
		var cosine := lerpf(1.0, widest, rim)
		var aside := Vector2.from_angle(i * PI * (3.0 - sqrt(5.0))) * sqrt(1.0 - cosine * cosine)
		var direction: Vector3 = lamp.transform.basis * Vector3(aside.x, aside.y, -cosine)
		var hit := _surfaces.intersect_ray(lamp.transform.origin + direction * FITTING, direction)
		var away: float = hit.position.distance_to(lamp.transform.origin) if hit else INF
		if away >= lamp.range:
			continue
		var window := 1.0 - pow(away / lamp.range, 4.0)
		var is_spot: bool = lamp.kind == "spot"
		in_godot += window * window * pow(away, 2.0 - lamp.decay) * (1.0 - pow(rim, lamp.rim_power) if is_spot else 1.0)
		in_gltf += window * (pow(minf(inverse_lerp(widest, cos(inner_angle_of(lamp)), cosine), 1.0), 2.0) if is_spot else 1.0)
	return in_godot / in_gltf if in_gltf > 0.0 else 1.0


static func _reach_of(lamp: Dictionary) -> AABB:
	return AABB(lamp.transform.origin, Vector3.ZERO).grow(lamp.range)


static func _faces_of(surfaces: Array) -> PackedVector3Array:
	var faces := PackedVector3Array()
	for arrays: Array in surfaces:
		if not arrays or arrays[Mesh.ARRAY_VERTEX] is not PackedVector3Array:
			continue
		var vertices: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
		for index: int in arrays[Mesh.ARRAY_INDEX] if arrays[Mesh.ARRAY_INDEX] else range(vertices.size()):
			faces.append(vertices[index])
	return faces
