"""The sidebar's panel for the active object's keys."""

import bpy

from ..keys import KEYS
from ..volumes import kind_of
from .panels import Sidebar


class LIGHTTIGHT_PT_keys(Sidebar, bpy.types.Panel):
    bl_label = ""
    bl_order = 2  # last, as Blender 3.4 is slow to move a panel out of the way when this one grows

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return context.object is not None

    def draw_header(self, context: bpy.types.Context) -> None:
        kind = kind_of(context.object.name)
        self.layout.label(text=kind.title if kind else "Object")

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        column = self.layout.column()
        column.prop(context.object, "name")
        for key in KEYS[kind_of(context.object.name)]:
            column.prop(context.object, key.attribute)


register, unregister = bpy.utils.register_classes_factory((LIGHTTIGHT_PT_keys,))
