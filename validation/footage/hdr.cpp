// The two curves of ITU-R BT.2100. No tone curve follows them, as that would bend the fades that are to be timed.
#include "validation/footage/hdr.h"

#include "base/parallel.h"
#include "geometry/geometry.h"

namespace lt {
namespace {

constexpr double kWhiteNits = 203;

double nitsOfPq(double signal) {
    constexpr double kM1 = 2610.0 / 16384, kM2 = 2523.0 / 32;
    constexpr double kC1 = 3424.0 / 4096, kC2 = 2413.0 / 128, kC3 = 2392.0 / 128;
    const double root = std::pow(signal, 1 / kM2);
    return 10000 * std::pow(std::max(root - kC1, 0.0) / (kC2 - kC3 * root), 1 / kM1);
}

/// From 0 to 1.
double sceneLightOfHlg(double signal) {
    constexpr double kA = 0.17883277, kB = 0.28466892, kC = 0.55991073;
    return signal <= 0.5 ? signal * signal / 3 : (std::exp((signal - kC) / kA) + kB) / 12;
}

std::vector<float> tableOfCurve(double (*curve)(double)) {
    std::vector<float> table(size_t{1} << 16);
    for (size_t code = 0; code < table.size(); ++code)
        table[code] = float(curve(double(code) / double(table.size() - 1)));
    return table;
}

/// On the reference display, which has 1,000 cd/m² and a gamma of 1.2.
vec3 nitsOfHlg(vec3 sceneLight) {
    return sceneLight * (1000 * std::pow(dot(sceneLight, {0.2627f, 0.6780f, 0.0593f}), 0.2f));
}

}  // namespace

FloatImage lightOfHdr(const ImageOf<uint16_t>& codes, Transfer transfer) {
    static const std::vector<float> pq = tableOfCurve(nitsOfPq);
    static const std::vector<float> hlg = tableOfCurve(sceneLightOfHlg);
    const std::vector<float>& table = transfer == Transfer::Pq ? pq : hlg;
    const mat3 rec709FromRec2020{
        {1.6605f, -0.1246f, -0.0182f}, {-0.5876f, 1.1329f, -0.1006f}, {-0.0728f, -0.0083f, 1.1187f}};
    FloatImage image{codes.width, codes.height};
    parallelFor(size_t(codes.height), [&](size_t row) {
        for (int x = 0; x < codes.width; ++x) {
            const uint16_t* code = codes.at(x, int(row));
            const vec3 decoded{table[code[0]], table[code[1]], table[code[2]]};
            const vec3 nits = transfer == Transfer::Pq ? decoded : nitsOfHlg(decoded);
            const vec4 light{rec709FromRec2020 * nits / float(kWhiteNits), 1};
            std::copy_n(&light.x, 4, image.at(x, int(row)));
        }
    });
    return image;
}

}  // namespace lt
