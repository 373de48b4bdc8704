// With COLOR, a kernel bakes a colour layer and not the ambient.
#ifdef COLOR
const int kChannels = 3;
#else
const int kChannels = 1;
#endif

#include "bake/cells/cell_state.glsl"
#include "bake/cells/cell_sums.glsl"
