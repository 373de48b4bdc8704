#include "air/rooms/openings.h"

#include <map>

#include "base/parallel.h"
#include "geometry/polygon.h"

namespace lt {
namespace {

/// Meetings this near to each other are one opening. It is over the spacing of their samples.
constexpr float kOneOpening = 0.15f;
/// How far a portal reaches into its rim, over the grooves of a floor and the joints of an arch.
constexpr float kRimOverlap = 0.04f;

/// +x, -x, +y, -y.
vec3 stepOf(int face) {
    return mat3{1}[face / 2] * (face % 2 == 0 ? 1.0f : -1.0f);
}

class OpeningFinder {
public:
    OpeningFinder(const AirMap& map, const std::vector<Meeting>& meetings) : map_{map}, meetings_{meetings} {
        std::vector<Box> boxes;
        boxes.reserve(meetings.size());
        for (const Meeting& meeting : meetings) boxes.push_back(meeting.bounds);
        tree_ = BoxTree{boxes};
    }

    /// One box, or several if the opening bends.
    void fit(std::vector<uint> group, std::vector<Opening>& openings) const {
        const Meeting& first = meetings_[group[0]];
        const float maxDepth = first.isGlass ? 0.5f : 2.5f;  // a border in open air is as ragged as its cells
        Opening opening{first.between, axesThrough(map_.air, meetings_, group), {}, first.isGlass};
        Box middles;
        for (const uint i : group) {
            for (const vec3 corner : map_.air.polygonOf(linkOf(i))) opening.box.add(corner * opening.axes);
            middles.add(linkOf(i).point * opening.axes);
        }
        if (opening.box.size().z > maxDepth && maxOf(middles.size()) > maxDepth) {
            const int axis = largestAxis(middles.size());
            const auto beyond = std::ranges::stable_partition(
                group, [&](uint i) { return dot(linkOf(i).point, opening.axes[axis]) < middles.centre()[axis]; });
            fit({group.begin(), beyond.begin()}, openings);
            fit({beyond.begin(), beyond.end()}, openings);
            return;
        }
        if (!opening.isGlazed) addCorners(opening);
        openings.push_back(filledOut(opening));
    }

private:
    const AirLink& linkOf(uint meeting) const { return map_.air.links[meetings_[meeting].link]; }

    /// Seen through the opening, whether the meeting touches what its portal will cover. A slit beyond a frame does
    /// not.
    bool adjoins(const Opening& opening, uint meeting) const {
        Box own;
        for (const vec3 corner : map_.air.polygonOf(linkOf(meeting))) own.add(corner * opening.axes);
        const vec3 reach{kRimOverlap, kRimOverlap, kInfinity};
        return own.overlaps({opening.box.min - reach, opening.box.max + reach});
    }

    /// Whether one side of the gap goes on past a mouth, as the floor does under the lowest bar of a gate.
    bool liesInPassage(const Opening& opening, const Meeting& meeting) const {
        constexpr float kPastMouth = 0.1f;
        const vec3 through = opening.axes[2];
        vec2 mouths{0};  // from the throat
        for (const vec3 point : std::span{meeting.way}.subspan(1, meeting.way.size() - 2)) {
            const float along = dot(point - meeting.throat, through);
            mouths = {std::min(mouths.x, along), std::max(mouths.y, along)};
        }
        return map_.walls.nearest(meeting.throat + through * (mouths.x - kPastMouth), meeting.width) ||
               map_.walls.nearest(meeting.throat + through * (mouths.y + kPastMouth), meeting.width);
    }

    /// No ball reaches into an opening's corners, or beside a curtain that hangs in it, and those gaps are no cracks.
    void addCorners(Opening& opening) const {
        constexpr float kMinBeside = 0.025f;  // a narrower gap that runs on from an opening is a crack
        const Box hole = opening.box;
        for (Box near; near.size() != opening.box.grown(kMinOpeningWidth).size();) {
            near = opening.box.grown(kMinOpeningWidth);
            Box world;
            for (int corner = 0; corner < 8; ++corner) world.add(opening.axes * near.corner(corner));
            tree_.forEach(world, [&](uint i) {
                const Meeting& meeting = meetings_[i];
                if (meeting.between != opening.between) return;
                const bool runsOn = meeting.width >= kMinBeside && !meeting.isOpening() && !meeting.isThroughHidden;
                if (!runsOn && !adjoins(opening, i) && !liesInPassage(opening, meeting)) return;
                Box reach = runsOn ? near : hole.grown(kMinOpeningWidth);
                reach.min.z = std::max(reach.min.z, hole.min.z - kMaxPortalGrowth);
                reach.max.z = std::min(reach.max.z, hole.max.z + kMaxPortalGrowth);
                for (const Meeting::Sample& sample : meeting.samples)
                    if (reach.contains(sample.point * opening.axes)) opening.box.add(sample.point * opening.axes);
            });
        }
    }

    /// Over its frame, and through the whole thickness of its wall.
    Opening filledOut(Opening opening) const {
        constexpr float kMaxFrameWidth = 0.2f;
        constexpr float kStep = 0.01f;
        constexpr int kMaxSteps = 90;
        constexpr float kProud = 0.03f;
        const Box hole = opening.box;
        for (const float sign : {-1.0f, 1.0f}) {
            Box reveal;
            int step = 0;
            for (; step < kMaxSteps; ++step) {
                // Off the middle, where a mullion would be.
                const vec3 at = hole.centre() + hole.size() * vec3{0.13f, 0.07f, 0} +
                                vec3{0, 0, sign * (float(step) + 0.5f) * kStep};
                const Box most = hole.grown(kMaxFrameWidth);
                Box section;
                int walls = 0;
                for (int face = 0; face < 4; ++face) {
                    const float reach = std::abs((face % 2 == 0 ? most.max : most.min)[face / 2] - at[face / 2]);
                    const float clearance = map_.walls.freePath(opening.axes * at, opening.axes * stepOf(face), reach);
                    walls += int(clearance < reach);
                    section.add(at + stepOf(face) * clearance);
                }
                if (walls < 4) break;
                reveal.add(section);
            }
            if (step < kMaxSteps) opening.box.add(reveal);  // or else it is a corridor
        }
        constexpr vec3 kOverlap{kRimOverlap, kRimOverlap, 0};
        opening.box = {opening.box.min - kOverlap, opening.box.max + kOverlap};
        opening.box.min.z -= kProud;
        opening.box.max.z += kProud;
        // The two areas' cells are blended within it.
        constexpr vec3 kHalfBlend{0, 0, 0.1f};
        if (!opening.isGlazed) opening.box.add({hole.min - kHalfBlend, hole.max + kHalfBlend});
        return opening;
    }

    const AirMap& map_;
    const std::vector<Meeting>& meetings_;
    BoxTree tree_;
};

/// The panes of a window, or its open and its glazed half, are one portal.
void joinOverlaps(std::vector<Opening>& openings) {
    constexpr float kSameFacing = 0.9f;
    constexpr float kMullion = 0.05f;
    constexpr float kMaxAddedFace = 1.25f;  // or else the box round both would cover much wall
    constexpr float kMaxDepth = 1.2f;       // of a wall
    const auto faceOf = [](const Box& box) { return box.size().x * box.size().y; };
    for (size_t i = 0; i < openings.size(); ++i) {
        Opening& kept = openings[i];
        for (size_t j = i + 1; j < openings.size(); ++j) {
            const Opening& other = openings[j];
            if (std::abs(dot(kept.axes[2], other.axes[2])) < kSameFacing) continue;
            Box box;
            for (int corner = 0; corner < 8; ++corner) box.add(other.axes * other.box.corner(corner) * kept.axes);
            if (!kept.box.grown(kMullion).overlaps(box)) continue;
            box.add(kept.box);
            if (faceOf(box) > kMaxAddedFace * (faceOf(kept.box) + faceOf(other.box)) || box.size().z > kMaxDepth)
                continue;
            kept.box = box;
            kept.isGlazed |= other.isGlazed;
            openings.erase(openings.begin() + ptrdiff_t(j));
            j = i;
        }
    }
}

}  // namespace

mat3 axesThrough(const AirCells& air, const std::vector<Meeting>& meetings, std::span<const uint> group) {
    constexpr float kNearFace = 0.9f;
    // The polygons add up to the opening's normal, however ragged they are. One of them often has it exactly.
    vec3 sum{0};
    for (const uint i : group) sum += meetings[i].normal * air.links[meetings[i].link].area;
    const uint largest = std::ranges::max(group, {}, [&](uint i) {
        return air.links[meetings[i].link].area * (dot(meetings[i].normal, sum) > kNearFace * length(sum) ? 1 : 1e-6f);
    });
    vec3 z = meetings[largest].normal;
    if (dot(z, sum) < kNearFace * length(sum)) z = normalize(sum);
    const vec3 level = cross(vec3{0, 1, 0}, z);
    if (length(level) > 0.01f) return {normalize(level), cross(z, normalize(level)), z};

    // In a floor, it takes the edge that gives the smallest box.
    const auto axesAlong = [&](vec3 edge) {
        return mat3{normalize(cross(edge, z)), cross(z, normalize(cross(edge, z))), z};
    };
    mat3 best = axesAlong({0, 0, 1});
    float least = kInfinity;
    for (size_t g = 0; g < group.size(); g += group.size() / 16 + 1) {
        const std::span<const vec3> polygon = air.polygonOf(air.links[meetings[group[g]].link]);
        for (size_t c = 1; c < polygon.size(); ++c) {
            if (length(cross(polygon[c] - polygon[c - 1], z)) < 0.01f) continue;
            const mat3 axes = axesAlong(polygon[c] - polygon[c - 1]);
            Box box;
            for (const uint i : group)
                for (const vec3 corner : air.polygonOf(air.links[meetings[i].link])) box.add(corner * axes);
            if (box.size().x * box.size().y >= least) continue;
            least = box.size().x * box.size().y;
            best = axes;
        }
    }
    return best;
}

std::vector<Opening> findOpenings(const AirMap& map, const std::vector<Meeting>& meetings) {
    std::vector<uint> glass;
    std::vector<uint> wide;
    for (uint i = 0; i < meetings.size(); ++i) {
        if (meetings[i].isGlass && !meetings[i].isThroughHidden) glass.push_back(i);
        if (!meetings[i].isGlass && meetings[i].isOpening()) wide.push_back(i);
    }
    std::map<std::array<Owner, 2>, std::vector<std::vector<uint>>> byOwners;
    for (std::vector<uint>& group : groupMeetings(meetings, glass, kOneOpening)) {
        float area = 0;
        for (const uint i : group) area += map.air.links[meetings[i].link].area;
        if (area >= kMinGlassArea) byOwners[meetings[group[0]].between].push_back(std::move(group));
    }
    for (std::vector<uint>& group : groupMeetings(meetings, wide, kOneOpening))
        byOwners[meetings[group[0]].between].push_back(std::move(group));

    const std::vector<decltype(byOwners)::value_type> pairs{byOwners.begin(), byOwners.end()};
    const OpeningFinder finder{map, meetings};
    return parallelCollect<Opening>(pairs.size(), 1, [&](size_t p, std::vector<Opening>& list) {
        std::vector<Opening> own;
        for (const std::vector<uint>& group : pairs[p].second) finder.fit(group, own);
        joinOverlaps(own);
        list.insert(list.end(), own.begin(), own.end());
    });
}

}  // namespace lt
