"""Makes the export hold the instances that a render shows, each once."""

import contextlib

import bpy

from .. import glb

_REALIZER = "Lighttight Realize"


def realize_geometry_nodes(restore: contextlib.ExitStack) -> None:
    """The exporter drops the instances that Geometry Nodes make, so for a while they are made real."""
    users = [obj for obj in bpy.data.objects if any(modifier.type == "NODES" for modifier in obj.modifiers)]
    if not users:
        return
    group = _new_realizer()
    restore.callback(bpy.data.node_groups.remove, group)
    for obj in users:
        active = obj.modifiers.active
        modifier = obj.modifiers.new(_REALIZER, "NODES")
        restore.callback(setattr, obj.modifiers, "active", active)
        restore.callback(obj.modifiers.remove, modifier)
        modifier.node_group = group


def evaluate_as_rendered(restore: contextlib.ExitStack) -> None:
    """The exporter applies the modifiers that are on in the viewport."""
    for obj in bpy.data.objects:
        for modifier in obj.modifiers:
            if modifier.show_viewport != modifier.show_render:
                restore.callback(setattr, modifier, "show_viewport", modifier.show_viewport)
                modifier.show_viewport = modifier.show_render


def free_children_of_instances(restore: contextlib.ExitStack) -> None:
    """The exporter loses what is parented to an instance of a collection, so for a while a new child is that."""
    parents = {obj.parent for obj in bpy.data.objects if obj.parent and obj.parent.instance_type == "COLLECTION"}
    for parent in parents:
        holders = [collection for collection in parent.users_collection if not collection.library]
        if not holders:
            continue
        child = bpy.data.objects.new(parent.name, None)
        restore.callback(bpy.data.objects.remove, child)
        child.parent, child.hide_render = parent, parent.hide_render
        child.instance_type, child.instance_collection = "COLLECTION", parent.instance_collection
        for collection in holders:
            collection.objects.link(child)
        restore.callback(setattr, parent, "instance_type", "COLLECTION")
        parent.instance_type = "NONE"


def members_of_instances() -> dict[str, set[str]]:
    """By the name of each instance of a collection, those of the objects that are its children in an export."""
    members = {
        obj.name: {member.name for member in obj.instance_collection.all_objects if not member.parent}
        for obj in bpy.data.objects
        if obj.instance_type == "COLLECTION" and obj.instance_collection
    }
    for obj in bpy.data.objects:
        if obj.parent and obj.parent.name in members:
            members[obj.parent.name].add(obj.name)
    return members


def drop_repeats(root: glb.Json, members: dict[str, set[str]]) -> None:
    """Blender 5 exports the sub-collections of an instanced collection twice: as objects, and as collections."""
    nodes = root.get("nodes", [])
    for node in nodes if bpy.app.version >= (4, 0) else []:
        if node.get("name") not in members or "children" not in node:
            continue
        # Each object's name is its own, so the first child of that name is the object, and all else is a repeat.
        firsts = {nodes[child].get("name"): child for child in reversed(node["children"])}
        node["children"] = sorted(child for name, child in firsts.items() if name in members[node["name"]])
        if not node["children"]:
            del node["children"]


def _new_realizer() -> bpy.types.NodeTree:
    group = bpy.data.node_groups.new(_REALIZER, "GeometryNodeTree")
    if bpy.app.version >= (4, 0):
        for side in ("INPUT", "OUTPUT"):
            group.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    else:
        for sockets in (group.inputs, group.outputs):
            sockets.new("NodeSocketGeometry", "Geometry")
    first, middle, last = map(group.nodes.new, ("NodeGroupInput", "GeometryNodeRealizeInstances", "NodeGroupOutput"))
    group.links.new(first.outputs[0], middle.inputs[0])
    group.links.new(middle.outputs[0], last.inputs[0])
    return group
