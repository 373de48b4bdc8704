/* For each line "x y z nx ny nz" of its input, prints the ambient by the library and by the shader, the red of the
 * colour layers' light by both, and the area. */
#include <lighttight.h>
#include <stdio.h>

#include "on_gpu.h"

int main(int count, char** words) {
    if (count != 2) {
        fputs("usage: read_bake FILE.lsao < POINTS\n", stderr);
        return 2;
    }
    char error[256];
    LighttightBake* bake = lighttightOpen(words[1], error, sizeof error);
    if (!bake) {
        fprintf(stderr, "%s: %s\n", words[1], error);
        return 2;
    }
    if (!startGpu(bake)) {
        fputs("there is no OpenGL 4.4, or the shader does not compile\n", stderr);
        return 3;
    }
    double p[3];
    float n[3];
    while (scanf("%lf %lf %lf %f %f %f", &p[0], &p[1], &p[2], &n[0], &n[1], &n[2]) == 6) {
        const LighttightPlace place = lighttightPlace(bake, p, n);
        const float white[3] = {1, 1, 1};
        float light[3];
        float onGpu[4];
        lighttightLight(bake, place, p, n, NULL, white, light);
        readOnGpu(bake, place, p, n, onGpu);
        printf("%.6g %.6g %.6g %.6g %s\n", lighttightAmbient(bake, place, p, n), onGpu[3], light[0], onGpu[0],
               lighttightAreaName(bake, place.area));
    }
    lighttightClose(bake);
    return 0;
}
