// A flat range of threads. Program::dispatchThreads folds it into x and y, as a dispatch may be only 65,535 groups wide.
layout(local_size_x = 64) in;

uint threadIndex() {
    return gl_GlobalInvocationID.y * gl_NumWorkGroups.x * gl_WorkGroupSize.x + gl_GlobalInvocationID.x;
}
