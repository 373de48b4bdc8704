@tool
class_name LighttightData
extends Resource
## A scene's baked light, as the dock's Bake button saves it. Paths and places are from the LighttightGI's parent.

## The baked light under the whole sky, in linear RGB. Bake takes it from the environment's ambient light.
@export var sky := Vector3.ONE

## The contents of level.json, tables.dds and colors.dds.
@export_storage var level_json := PackedByteArray()
@export_storage var tables := PackedByteArray()
@export_storage var colors := PackedByteArray()
## The same three for each room that moves, and the "path" and the "transform" of the node that carries it.
@export_storage var moving_rooms := []
## By its name in the bake, each thing that moves: its "path", its "transform" and its mesh's "box".
@export_storage var movers := {}
## By its index in level.json's movers, the "path" and the "transform" of each node that carries panes or emissive surfaces.
@export_storage var carriers := {}
## Each light's "path", "position", "light" and lamp "group". The sun has no group.
@export_storage var lamps := []
## Of all that was baked. The bake is stale once the scene's is another.
@export_storage var fingerprint := ""
