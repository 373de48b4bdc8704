// CMake makes the precompiled header for a target, and a target needs a source.
