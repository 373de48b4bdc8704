# Writes OUTPUT, which is the whole lsao.glsl of INPUT in HLSL. The languages differ only in what is replaced here, and in what
# lsao/hlsl_prelude.hlsl defines. Macros alone cannot do it, as HLSL has no vec3(x) and no vec3(someVec4).
file(READ ${CMAKE_CURRENT_LIST_DIR}/../lsao/hlsl_prelude.hlsl prelude)
file(READ ${INPUT} code)
string(FIND "${code}" "#ifndef LSAO_TABLES\n" start)
string(SUBSTRING "${code}" ${start} -1 code)

foreach(pair "ivec;int" "uvec;uint" "vec;float")
    list(GET pair 0 glsl)
    list(GET pair 1 hlsl)
    string(REGEX REPLACE "([^A-Za-z_])${glsl}([234])\\(" "\\1lsao_${hlsl}\\2(" code "${code}")
    string(REGEX REPLACE "([^A-Za-z_])${glsl}([234])\\(" "\\1lsao_${hlsl}\\2(" code "${code}")  # one inside another
    string(REGEX REPLACE "([^A-Za-z_])${glsl}([234])" "\\1${hlsl}\\2" code "${code}")
endforeach()
foreach(pair "mix;lerp" "bitCount;countbits" "uintBitsToFloat;asfloat")
    list(GET pair 0 glsl)
    list(GET pair 1 hlsl)
    string(REGEX REPLACE "([^A-Za-z_])${glsl}\\(" "\\1${hlsl}(" code "${code}")
endforeach()
string(REGEX REPLACE "([^A-Za-z_])point( =|[,;)])" "\\1spot\\2" code "${code}")  # a keyword
string(REPLACE "\nconst " "\nstatic const " code "${code}")
string(REGEX REPLACE "layout\\([^)]*\\) readonly buffer [A-Za-z]+ { ([A-Za-z]+) ([A-Za-z]+)\\[\\]; }"
       "StructuredBuffer<\\1> \\2" code "${code}")
string(REPLACE "#ifdef LSAO_LAYER_SLOT" "#ifdef LSAO_COLOR" code "${code}")
string(REGEX REPLACE "#ifndef LSAO_FIRST_SLOT\n[^\n]*\n#endif\n\n" "" code "${code}")
file(WRITE ${OUTPUT} "${prelude}\n${code}")
