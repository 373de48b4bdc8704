// Kinds of facet that only the GPU has: the reflecting part of a slab's face, and of a sheet. Both GLSL and C++.
const uint kReflectingFace = 5u;
const uint kReflectingSheet = 6u;
