"""The tags' keys as typed fields of an object, such as `lighttight_exposure`.

A field stores nothing of its own. It reads and writes the custom property that has the key's name, so a level keeps
its keys without the add-on, and those that were typed in by hand show.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty

from .volumes import AREA, PORTAL, SCENE_BOX, Kind

_ROLES = (
    ("", "Automatic", "As its parent; or else static, or dynamic if it is animated"),
    ("static", "Static", "Baked and drawn"),
    ("dynamic", "Dynamic", "Drawn, and left out of the bake"),
    ("character", "Character", "Dynamic, with the bone blur in place of the camera blur"),
    ("sky", "Sky", "Drawn; it blocks no light and is not checked"),
    ("ignore", "Ignore", "Neither baked nor drawn"),
)
_MIN_CELL_SIZE = 0.25


@dataclass
class Key:
    name: str
    label: str
    description: str
    declare: Callable[..., Any]  # one of bpy.props
    default: Any
    load: Callable[[Any], Any]  # the field's value from the custom property's, which may be text
    store: Callable[[Any], Any] = lambda value: value  # the reverse; None removes the custom property
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def attribute(self) -> str:
        return f"lighttight_{self.name}"

    def get(self, obj: bpy.types.Object, *, is_volume: bool) -> Any:
        for holder in (obj, obj.data) if is_volume else (obj,):
            if holder and self.name in holder:
                try:
                    return self.load(holder[self.name])
                except (ValueError, TypeError):
                    break  # the check says what is wrong with it
        return self.default

    def set(self, obj: bpy.types.Object, value: Any) -> None:
        if (stored := self.store(value)) is not None:
            obj[self.name] = stored
        elif self.name in obj:
            del obj[self.name]


def _number(name: str, label: str, description: str, default: float, **options: Any) -> Key:
    return Key(name, label, description, FloatProperty, default, float, lambda value: round(value, 6), options)


def _flag(name: str, label: str, description: str, *, default: bool) -> Key:
    return Key(
        name, label, description, BoolProperty, default, lambda v: str(v).strip().lower() in ("1", "1.0", "true")
    )


def _text(name: str, label: str, description: str) -> Key:
    def load(value: Any) -> str:
        return ", ".join(value) if isinstance(value, list) else str(value)

    return Key(name, label, description, StringProperty, "", load, lambda value: value.strip() or None)


def _load_color(value: Any) -> tuple[float, float, float]:
    red, green, blue, *_ = map(float, re.findall(r"[^\s,()\[\]]+", value) if isinstance(value, str) else value)
    return red, green, blue


_CELL_SIZE = Key(
    "cellSize",
    "Cell Size",
    "Metres between this area's cells, from 0.25 to 8. With 0 it is the level's own",
    FloatProperty,
    0.0,
    float,
    lambda value: max(round(value, 6), _MIN_CELL_SIZE) if value > 0 else None,
    {"min": 0, "max": 8, "step": 25},
)
_TINT = Key(
    "tint",
    "Tint",
    "The bloom's colour",
    FloatVectorProperty,
    (1.0, 1.0, 1.0),
    _load_color,
    list,
    {"subtype": "COLOR", "min": 0, "soft_max": 1},
)
_ROLE = Key(
    "role",
    "Role",
    "How this object and its children are baked and drawn",
    EnumProperty,
    0,
    lambda value: [role[0] for role in _ROLES].index(str(value).lower()),
    lambda index: _ROLES[index][0] or None,
    {"items": [(role or "automatic", label, description) for role, label, description in _ROLES]},
)
_INFERRED = _flag(
    "inferred",
    "Inferred",
    "No person drew it, so its faults are only warnings. Untick it once you edit it",
    default=False,
)

# By the kind of volume. Every other object has the keys under None.
KEYS: dict[Kind | None, tuple[Key, ...]] = {
    AREA: (_CELL_SIZE, _INFERRED),
    PORTAL: (
        _text("joins", "Joins", "Two areas' names, with a comma between them. If empty, the areas that it touches"),
        _flag("open", "Open", "Light passes. For a door, this is its first state", default=True),
        _flag("door", "Door", "It can open and shut at run time with no new bake", default=False),
        _INFERRED,
    ),
    SCENE_BOX: (
        _number("priority", "Priority", "Where boxes overlap the highest wins, and then the smaller", 0, step=100),
        _number("exposure", "Exposure", "Stops added to the whole picture", 0, min=-20, max=20),
        _number("farDistance", "Far Distance", "Metres at which the distant view begins", 30, min=0, max=1e5),
        _number("glare", "Glare", "Stops added to the distant view, which washes it towards white", 0, min=-20, max=20),
        _number("bloom", "Bloom", "How much of the blurred distant view is added back", 0, min=0, soft_max=2, max=100),
        _TINT,
        _number("veil", "Veil", "How much of a wide glow from all that is over white", 0, min=0, soft_max=2, max=100),
        _number("haze", "Haze", "The air's thickness, in optical depths a kilometre", 0, min=0, soft_max=100, max=1000),
        _number("afterglow", "Afterglow", "The half-life of the bloom and the veil, in seconds", 0, min=0, max=60),
        _number("transition", "Transition", "Seconds to blend to this look on entering the box", 1, min=0, max=60),
    ),
    None: (_ROLE, _text("visArea", "Area", "The area that lights its surfaces. If empty, the one that each faces")),
}
_ALL_KEYS = {key.attribute: key for keys in KEYS.values() for key in keys}


def _declare(key: Key) -> Any:
    is_volume = key not in KEYS[None]  # only a volume's keys may be on its mesh
    return key.declare(
        name=key.label,
        description=key.description,
        default=key.default,
        get=lambda obj: key.get(obj, is_volume=is_volume),
        set=lambda obj, value: key.set(obj, value),
        options=set(),  # it cannot be animated
        **key.options,
    )


def register() -> None:
    for attribute, key in _ALL_KEYS.items():
        setattr(bpy.types.Object, attribute, _declare(key))


def unregister() -> None:
    for attribute in _ALL_KEYS:
        delattr(bpy.types.Object, attribute)
