// Reads ambient and light from a Lighttight bake, in HLSL for shader model 5. It needs no other file. The build makes
// lsao.hlsl from lsao.glsl, and it has the same functions.
//
// Bind the first four tables of lighttightTable() by name, as the structured buffers lsaoGrids, lsaoBricks, lsaoPortals
// and lsaoCellWords. For lsaoLight(), define LSAO_COLOR, and also bind lsaoLampWords and lsaoSunWords.
#ifndef LSAO_CONSTRUCTORS

// GLSL's constructors also spread a scalar, and drop a vector's last parts.
#define LSAO_CONSTRUCTORS(T, T2, T3, T4, make2, make3, make4) \
    T2 make2(T x) { return T2(x, x); }                        \
    T2 make2(T x, T y) { return T2(x, y); }                   \
    T2 make2(T2 v) { return v; }                              \
    T2 make2(T3 v) { return v.xy; }                           \
    T3 make3(T x) { return T3(x, x, x); }                     \
    T3 make3(T x, T y, T z) { return T3(x, y, z); }           \
    T3 make3(T3 v) { return v; }                              \
    T3 make3(T4 v) { return v.xyz; }                          \
    T4 make4(T x) { return T4(x, x, x, x); }                  \
    T4 make4(T3 v, T w) { return T4(v, w); }

LSAO_CONSTRUCTORS(float, float2, float3, float4, lsao_float2, lsao_float3, lsao_float4)
LSAO_CONSTRUCTORS(int, int2, int3, int4, lsao_int2, lsao_int3, lsao_int4)
LSAO_CONSTRUCTORS(uint, uint2, uint3, uint4, lsao_uint2, lsao_uint3, lsao_uint4)
int3 lsao_int3(float3 v) { return int3(v); }
uint3 lsao_uint3(int3 v) { return uint3(v); }
#endif
