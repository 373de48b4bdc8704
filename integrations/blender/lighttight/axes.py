"""glTF has Y up, and Blender has Z up."""

from mathutils import Matrix

BLENDER_FROM_GLTF = Matrix(((1, 0, 0, 0), (0, 0, -1, 0), (0, 1, 0, 0), (0, 0, 0, 1))).freeze()
