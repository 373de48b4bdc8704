@tool
extends RefCounted
## Picks the scene box, or else the area, round a point, and blends to its look in seconds, whatever the frame rate.

const Bake := preload("bake.gd")

const DEFAULTS := {exposure = 0.0, glare = 0.0, farDistance = 30.0, bloom = 0.0, tint = Vector3.ONE, afterglow = 0.0}

## As the last step left it, with the keys of DEFAULTS.
var blended := DEFAULTS.duplicate()
## Whether that step followed a cut.
var was_cut := true

var _bake: Bake
var _look: Dictionary
var _from: Dictionary
var _elapsed := INF


func _init(bake: Bake) -> void:
	_bake = bake


## The next step takes its look at once, as after a change of camera.
func cut() -> void:
	_look = {}


## Gives what the picture is to be multiplied by, for a point of the bake and the time since the last step.
## "riding" is the area of a moving room that the point is in, if any.
func advance(point: Vector3, seconds: float, riding := {}) -> float:
	var look := _look_at(point, riding if riding else _bake.area_at(point))
	was_cut = _look.is_empty()
	if not is_same(look, _look):
		_elapsed = INF if was_cut else 0.0
		_from = blended.duplicate()
		_look = look
	_elapsed += seconds
	var progress: float = _elapsed / look.transition if _elapsed < look.transition else 1.0
	for key: String in DEFAULTS:
		var wanted: Variant = look.get(key, DEFAULTS[key])
		blended[key] = lerp(_from[key], Bake.triple(wanted) if wanted is Array else wanted, progress)
	return pow(2.0, blended.exposure + _bake.data.exposure)


# The present box is a little larger, and wins a tie, so that a walk along its edge does not flicker.
func _look_at(point: Vector3, area: Dictionary) -> Dictionary:
	var best := area
	var best_rank := Vector2(-INF, 0)
	for box: Dictionary in _bake.data.sceneBoxes:
		var is_present := is_same(box, _look)
		var rank := Vector2(box.priority, -box.volume * (0.999 if is_present else 1.0))
		if rank > best_rank and _bake.follow(box.stayTree if is_present else box.enterTree, point) == 1:
			best = box
			best_rank = rank
	return best
