// A thread for each pixel. Program::dispatchPixels runs a large image in bands of rows.
layout(local_size_x = 8, local_size_y = 8) in;

uniform uint firstRow;

ivec2 threadPixel() {
    return ivec2(gl_GlobalInvocationID.x, gl_GlobalInvocationID.y + firstRow);
}
