// A greedy cover: each area has points spread over its surfaces, and cameras that each see some of them.
#include "validation/shots/choose_shots.h"

#include <fmt/format.h>

#include <bitset>
#include <utility>

#include "base/parallel.h"
#include "level/trace/sampling.h"
#include "validation/area_patches.h"

namespace lt {
namespace {

constexpr size_t kMarks = 384;  ///< points on an area's surfaces
using MarkSet = std::bitset<kMarks>;

constexpr float kShotFov = 75;
/// Face on and this far off, a surfel still has a few pixels.
constexpr float kMaxShotDistance = 20;
/// A further shot must show this share of its room anew, or this many square metres.
constexpr float kMinNewShare = 0.12f;
constexpr float kMinNewSurface = 40;

struct Candidate {
    Camera camera;
    MarkSet seen;
};

struct AreaCover {
    AreaId area{};
    float surface = 0;  ///< in square metres
    float light = 0;    ///< the median on it
    std::vector<Receiver> marks;
    std::vector<Candidate> candidates;
    MarkSet seen;
    size_t taken = 0;

    size_t newIn(const Candidate& candidate) const { return (candidate.seen & ~seen).count(); }
    const Candidate& best() const {
        return *std::ranges::max_element(candidates, {}, [&](const Candidate& c) { return newIn(c); });
    }
};

/// By area, the triangles that face it. The exterior has only what lies round the rooms, and not all of its terrain.
std::vector<std::vector<Triangle>> patchesToSee(const Level& level) {
    constexpr float kSurroundings = 6;
    Box rooms;
    for (const AreaPart& part : level.areas->parts()) rooms.add(part.shape.bounds());
    const Box near = (rooms.empty() ? level.bounds : rooms).grown(kSurroundings);
    const float maxEdge = std::max(maxOf(near.size()) / 8, kSurroundings);
    std::vector<std::vector<Triangle>> areas = patchesByArea(level, near);
    std::vector<Triangle>& outdoors = areas[size_t(AreaId::Exterior)];
    const auto addOutdoors = [&](const auto& self, const Triangle& patch) -> void {
        if (!patch.bounds().overlaps(near)) return;
        if (patch.edgeLength(patch.longestEdge()) <= maxEdge) return outdoors.push_back(patch);
        for (const Triangle& half : patch.halves()) self(self, half);
    };
    for (const Triangle& patch : std::exchange(outdoors, {})) addOutdoors(addOutdoors, patch);
    return areas;
}

/// Leaves out what another thing covers, such as the floor under a cupboard.
void spreadMarks(const PosedLevel& posed, std::span<const Triangle> patches, AreaCover& cover, Random& random) {
    constexpr float kMinGap = 0.1f;
    const double each = surfaceOf(patches) / kMarks;
    const auto atRandom = [&] { return vec2{random.unit(), random.unit()}; };
    for (const auto [point, normal] : spreadPoints(patches, each, atRandom)) {
        const vec3 lifted = point + normal * kLift;
        if (posed.freeDistance(lifted, normal, kMinGap) < kMinGap || !posed.tracer.isAir(lifted)) continue;
        cover.marks.push_back({lifted, normal, cover.area});
        cover.surface += float(each);
    }
}

float medianLight(const PosedLevel& posed, std::span<const Receiver> marks, Random& random) {
    constexpr size_t kPoints = 15;
    constexpr int kPaths = 64;
    std::array<float, kPoints> lights{};
    for (size_t i = 0; i < kPoints; ++i) {
        const Receiver& mark = marks[i * marks.size() / kPoints];
        lights[i] = luminance((posed.directAt(mark, 4, random) + posed.indirectAt(mark, kPaths, random)) * vec4{1});
    }
    std::ranges::sort(lights);
    return lights[kPoints / 2];
}

/// How far an eye is from the nearest thing, up to what any camera needs.
float clearanceOfEye(const PosedLevel& posed, vec3 eye) {
    float clearance = 0.4f;
    for (int i = 0; i < 27; ++i)
        if (const vec3 way = vec3{i % 3, i / 3 % 3, i / 9} - 1.0f; way != vec3{0})
            clearance = posed.freeDistance(eye, normalize(way), clearance);
    return clearance;
}

/// At a person's height over a floor where there is room for that, and else before any surface.
std::vector<vec3> eyesIn(const PosedLevel& posed, const AreaCover& cover, Random& random) {
    constexpr size_t kEyes = 24;
    constexpr float kEyeHeight = 1.6f;
    constexpr float kMinClearance = 0.1f;
    std::vector<std::pair<float, vec3>> ranked;
    for (const Receiver& mark : cover.marks) {
        const bool isFloor = mark.normal.y > kMinFloorRise;
        const vec3 way = isFloor ? vec3{0, 1, 0} : mark.normal;
        const vec3 eye = mark.point + way * std::min(kEyeHeight, 0.6f * posed.freeDistance(mark.point, way));
        if (posed.level.areas->placeAt(eye).area != cover.area || !posed.tracer.isAir(eye)) continue;
        if (const float clearance = clearanceOfEye(posed, eye); clearance >= kMinClearance)
            ranked.emplace_back(clearance + (isFloor ? 0.2f : 0) + 0.05f * random.unit(), eye);
    }
    std::ranges::sort(ranked, std::greater{}, &std::pair<float, vec3>::first);
    std::vector<vec3> eyes;
    for (size_t i = 0; i < std::min(ranked.size(), kEyes); ++i) eyes.push_back(ranked[i].second);
    return eyes;
}

bool isInSight(const PosedLevel& posed, vec3 eye, const Receiver& mark) {
    const float away = distance(eye, mark.point);
    const vec3 back = (eye - mark.point) / away;
    return dot(back, mark.normal) * kMaxShotDistance * kMaxShotDistance > away * away &&
           posed.freeDistance(mark.point, back, away) >= away;
}

bool isInFrame(const Camera& camera, ivec2 size, vec3 point) {
    const vec3 at = camera.project(point, size);
    return at.z > 0 && at.x > 0 && at.y > 0 && at.x < float(size.x) && at.y < float(size.y);
}

void addCandidates(const PosedLevel& posed, vec3 eye, ivec2 size, AreaCover& cover) {
    constexpr int kHeadings = 12;
    std::vector<size_t> inSight;
    for (size_t i = 0; i < cover.marks.size(); ++i)
        if (isInSight(posed, eye, cover.marks[i])) inSight.push_back(i);
    for (int heading = 0; heading < kHeadings; ++heading) {
        for (const float rise : {-0.15f, 0.3f, -0.7f}) {
            const float angle = 2 * kPi * (float(heading) + 0.4f) / kHeadings;
            Candidate candidate{
                lookAt(eye, eye + vec3{std::cos(angle), rise, std::sin(angle)}, glm::radians(kShotFov))};
            for (const size_t i : inSight) candidate.seen[i] = isInFrame(candidate.camera, size, cover.marks[i].point);
            if (candidate.seen.any()) cover.candidates.push_back(candidate);
        }
    }
}

/// Such as "03-wine_cellar". Every engine and file system takes it as it is.
std::string nameOfShot(size_t index, std::string area) {
    std::ranges::replace_if(area, [](unsigned char c) { return c > 127 || std::isalnum(c) == 0; }, '_');
    return fmt::format("{:02}-{:.32}", index + 1, area);
}

float coverageOf(const PosedLevel& posed, std::span<const AreaCover> covers, std::span<const Shot> shots) {
    std::vector<Camera> cameras;
    for (const Shot& shot : shots) cameras.push_back(shot.cameraIn(*posed.level.scene));
    double seen = 0;
    double all = 0;
    for (const AreaCover& cover : covers) {
        const auto isSeen = [&](const Receiver& mark) {
            return std::ranges::any_of(cameras, [&](const Camera& camera) {
                return isInFrame(camera, shots[0].size, mark.point) && isInSight(posed, camera.position, mark);
            });
        };
        all += cover.surface;
        seen += cover.surface * double(std::ranges::count_if(cover.marks, isSeen)) /
                double(std::max<size_t>(cover.marks.size(), 1));
    }
    return all > 0 ? float(seen / all) : 0;
}

}  // namespace

ChosenShots chooseShots(const PosedLevel& posed, size_t maxCount, ivec2 size, const Progress& progress) {
    const Scene& scene = *posed.level.scene;
    const std::vector<std::vector<Triangle>> patches = patchesToSee(posed.level);
    std::vector<AreaCover> covers(patches.size());
    parallelFor(covers.size(), progress, "choosing cameras", [&](size_t i) {
        AreaCover& cover = covers[i];
        cover.area = AreaId(i);
        Random random{1};
        spreadMarks(posed, patches[i], cover, random);
        if (cover.marks.empty()) return;
        cover.light = medianLight(posed, cover.marks, random);
        for (const vec3 eye : eyesIn(posed, cover, random)) addCandidates(posed, eye, size, cover);
    });

    std::vector<AreaCover*> rooms;
    for (AreaCover& cover : std::span{covers}.subspan(1))
        if (!cover.candidates.empty()) rooms.push_back(&cover);
    std::ranges::stable_sort(rooms, {}, [](const AreaCover* room) { return std::pair{room->light, -room->surface}; });
    ChosenShots chosen{.rooms = covers.size() - 1};
    const auto take = [&](AreaCover& cover) {
        const Candidate& best = cover.best();
        cover.seen |= best.seen;
        ++cover.taken;
        const dvec3 eye = dvec3{best.camera.position} + scene.origin;
        chosen.shots.push_back({nameOfShot(chosen.shots.size(), posed.level.areas->name(cover.area)), eye,
                                eye + 4.0 * dvec3{best.camera.forward()}, kShotFov, size});
    };

    // The brightest place tells the gains best, as a leak adds least to it.
    AreaCover* brightest = rooms.empty() ? nullptr : rooms.back();
    if (!covers[0].candidates.empty() && (!brightest || covers[0].light > brightest->light)) brightest = covers.data();
    if (!brightest) return chosen;
    for (AreaCover* room : rooms)
        if (room != brightest && chosen.shots.size() + 1 < maxCount) take(*room);
    take(*brightest);
    const std::span wanted = rooms.empty() ? std::span{covers}.first(1) : std::span{covers}.subspan(1);
    if (rooms.empty()) rooms.push_back(brightest);
    while (chosen.shots.size() < maxCount) {
        AreaCover* next = nullptr;
        float most = 0;
        for (size_t rank = 0; rank < rooms.size(); ++rank) {
            AreaCover& room = *rooms[rank];
            const float share = float(room.newIn(room.best())) / float(room.marks.size());
            const float darkness = 3 - 2 * float(rank) / float(rooms.size());
            const bool addsEnough = share >= kMinNewShare || share * room.surface >= kMinNewSurface;
            if (const float worth = share * room.surface * darkness; addsEnough && worth > most)
                std::tie(next, most) = std::pair{&room, worth};
        }
        if (!next) break;
        take(*next);
    }
    chosen.roomsSeen =
        size_t(std::count_if(covers.begin() + 1, covers.end(), [](const AreaCover& room) { return room.taken > 0; }));
    chosen.coverage = coverageOf(posed, wanted, chosen.shots);
    return chosen;
}

}  // namespace lt
