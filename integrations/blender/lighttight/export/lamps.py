"""Gives the export's lamps the light that they have in Cycles."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass

import bpy
from mathutils import Color

from .. import glb

EXTENSION = "KHR_lights_punctual"

_LUMENS_PER_WATT = 683
# glTF has no area lamp, and a glowing face would stop light. Two spots that are 180 degrees wide add up to nearly its
# cosine, with the same power and the same intensity on the axis. These are the cosines of their inner angles, and
# their shares.
_LOBES = ((1.0, 0.6), (0.375, 0.4))
_SPOT_SPACING = 1.0  # metres; a larger area lamp gets several pairs
_MAX_SPOTS_ALONG = 3


@dataclass
class AreaLamp:
    width: float
    height: float
    is_round: bool


def disguise_area_lamps(restore: contextlib.ExitStack) -> dict[str, AreaLamp]:
    """The exporter leaves area lamps out, so for a while they are spots. Gives their shapes, by their data's names."""
    shapes = {}
    for lamp in bpy.data.lights:
        if lamp.type == "AREA" and not getattr(getattr(lamp, "cycles", None), "is_portal", False):
            height = lamp.size_y if lamp.shape in ("RECTANGLE", "ELLIPSE") else lamp.size
            shapes[lamp.name] = AreaLamp(lamp.size, height, lamp.shape in ("DISK", "ELLIPSE"))
            restore.callback(setattr, lamp, "type", "AREA")
            lamp.type = "SPOT"
    return shapes


def put_right(root: glb.Json, areas: dict[str, AreaLamp], metres_per_unit: float) -> None:
    lights = root.get("extensions", {}).get(EXTENSION, {}).get("lights", [])
    for light in lights:
        lamp = bpy.data.lights[light["name"]]
        color = _watts_of(lamp, areas.get(lamp.name))
        peak = max(*color, 0)
        light["color"] = [max(channel, 0) / peak if peak else 1 for channel in color]
        # Cycles knows no unit of length, so a lamp that is to look the same in a smaller level must be weaker.
        per_watt = 1 if lamp.type == "SUN" else metres_per_unit**2 / _solid_angle_of(lamp)
        light["intensity"] = peak * per_watt * _LUMENS_PER_WATT
    for node in list(root.get("nodes", [])):
        index = node.get("extensions", {}).get(EXTENSION, {}).get("light")
        if index is not None and lights[index]["name"] in areas:
            _spread_out(root, node, lights[index], areas[lights[index]["name"]], metres_per_unit)


def emission_of(lamp: bpy.types.Light) -> bpy.types.Node | None:
    """The node that gives its light, if it has nodes."""
    uses_nodes = lamp.node_tree and (bpy.app.version >= (5, 1) or lamp.use_nodes)
    output = lamp.node_tree.get_output_node("CYCLES") if uses_nodes else None
    return output.inputs["Surface"].links[0].from_node if output and output.inputs["Surface"].links else None


def _watts_of(lamp: bpy.types.Light, area: AreaLamp | None) -> Color:
    color = lamp.color * lamp.energy * 2 ** getattr(lamp, "exposure", 0)
    factors = [lamp.temperature_color] if getattr(lamp, "use_temperature", False) else []
    if (emission := emission_of(lamp)) and emission.type == "EMISSION":
        tint, strength = emission.inputs["Color"], emission.inputs["Strength"]
        if strength.links and strength.links[0].from_node.type == "LIGHT_FALLOFF":
            strength = strength.links[0].from_node.inputs["Strength"]
        factors += [] if tint.links else [tint.default_value[:3]]
        color *= 1 if strength.links else strength.default_value
    for factor in factors:
        color = Color([own * other for own, other in zip(color, factor, strict=True)])
    if not getattr(lamp, "normalize", True) and lamp.type != "SUN":
        color *= area.width * area.height * (math.pi / 4 if area.is_round else 1) if area else lamp.area()
    return color


def _solid_angle_of(lamp: bpy.types.Light) -> float:
    """What its watts are divided by for its intensity on its axis."""
    if lamp.type != "AREA":
        return 4 * math.pi
    return math.pi if bpy.app.version >= (4, 0) else 4


def _spread_out(root: glb.Json, node: glb.Json, light: glb.Json, area: AreaLamp, metres_per_unit: float) -> None:
    """The spots are the node's children, and take its tags, or in Blender 3 its parent's."""
    lights = root["extensions"][EXTENSION]["lights"]
    places = list(_places_on(area, metres_per_unit))
    del node["extensions"][EXTENSION]
    if not node["extensions"]:
        del node["extensions"]
    name = node["name"].removesuffix("_Orientation")
    extras = next((other for other in root["nodes"] if other.get("name") == name), node).get("extras", {})
    for cosine, share in _LOBES:
        spot = {"innerConeAngle": math.acos(cosine), "outerConeAngle": math.pi / 2}
        lights.append({**light, "intensity": light["intensity"] * share / len(places), "spot": spot})
        for place in places:
            node.setdefault("children", []).append(len(root["nodes"]))
            lamp = {EXTENSION: {"light": len(lights) - 1}}
            root["nodes"].append({"name": name, "translation": place, "extensions": lamp, "extras": extras})


def _places_on(area: AreaLamp, metres_per_unit: float) -> Iterator[list[float]]:
    def along(size: float) -> list[float]:
        count = min(max(math.ceil(size * metres_per_unit / _SPOT_SPACING), 1), _MAX_SPOTS_ALONG)
        side = size * (math.sqrt(math.pi) / 2 if area.is_round else 1)  # of a rectangle that is as large
        return [side * ((i + 0.5) / count - 0.5) for i in range(count)]

    return ([x, y, 0] for x in along(area.width) for y in along(area.height))
