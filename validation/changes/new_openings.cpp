// A new opening shows in one of two ways. Mostly the map of the air has a portal there. But where so much wall is gone
// that a room has run into another, or into the open, the map draws no border; then the record's wall samples tell.
#include <fmt/format.h>

#include <map>

#include "air/air_map.h"
#include "base/parallel.h"
#include "geometry/groups.h"
#include "geometry/union_find.h"
#include "validation/advice.h"
#include "validation/changes/changes.h"

namespace lt {
namespace {

/// Twice, less what measuring an opening is unsure of.
constexpr float kDoubled = 1.93f;
/// Openings, and the pieces that leave them, belong together when they are this near.
constexpr float kTouching = 0.3f;

struct Breach {
    OpeningBox box;  ///< its z leads into `room`
    AreaId room, beyond;
    std::array<std::string, 2> names;
    bool isPortal = false;
    float areaBefore = 0;
};

class BreachFinder {
public:
    explicit BreachFinder(const LevelComparison& comparison)
        : comparison_{comparison}, level_{comparison.level}, walls_{airMapOf(*level_.geometry).walls} {
        std::vector<Box> boxes;
        boxes.reserve(comparison.before.openings.size());
        for (const OpeningBox& opening : comparison.before.openings)
            boxes.push_back(recorded_.emplace_back(comparison.move(opening)).boundsIn());
        recordedTree_ = BoxTree{boxes};
        boxes.clear();
        for (const auto* pieces : {&comparison.pieces.before, &comparison.pieces.after})
            for (const PieceRecord& piece : *pieces) boxes.push_back(piece.bounds);
        changedTree_ = BoxTree{boxes};
    }

    /// Where the air hardly narrows, the map may draw its borders otherwise in a level that has only moved. So a portal
    /// is new only where some piece has changed.
    std::optional<Breach> atPortal(const Portal& portal) const {
        const OpeningBox whole{portal.axes, portal.centre, portal.halfSize};
        if (!portal.joinsAreas() || !changedTree_.any(comparison_.move.inverse()(whole).boundsIn().grown(kTouching)))
            return {};
        Breach breach{measureOpening(comparison_.light.tracer, portal), portal.front, portal.back, {}, true};
        if (breach.room == AreaId::Exterior) {
            std::swap(breach.room, breach.beyond);
            breach.box.axes = {-portal.axes[0], portal.axes[1], -portal.axes[2]};
        }
        breach.names = {level_.areas->name(breach.room), level_.areas->name(breach.beyond)};
        return isNew(breach) ? std::optional{breach} : std::nullopt;
    }

    std::vector<Breach> inWallsOf(AreaId area) const {
        const RoomRecord& room = comparison_.before.rooms[size_t(area)];
        std::vector<WallSample> gone;
        for (WallSample sample : room.walls) {
            sample.point = comparison_.move(sample.point);
            sample.normal = comparison_.move.turn * sample.normal;
            if (isGone(sample, area)) gone.push_back(sample);
        }
        const auto isOneWall = [&](uint a, uint b) { return dot(gone[a].normal, gone[b].normal) > 0.7f; };
        std::vector<Breach> breaches;
        for (const std::vector<uint>& group : groupPoints(pointsOf(gone), 2.5f * room.wallSpacing, isOneWall)) {
            const std::vector<WallSample> samples = pick(gone, group);
            const WallSample& central = samples[mostCentral(pointsOf(samples))];
            Breach breach{boxRound(samples, central, room.wallSpacing),
                          comparison_.heirOf(area).value_or(AreaId::Exterior),
                          comparison_.heirOf(central.beyond).value_or(AreaId::Exterior),
                          {room.name, comparison_.before.rooms[size_t(central.beyond)].name}};
            if (breach.room != breach.beyond)
                breach.names = {level_.areas->name(breach.room), level_.areas->name(breach.beyond)};
            if (isNew(breach)) breaches.push_back(std::move(breach));
        }
        return breaches;
    }

private:
    /// Whether a point of the air is in what has become of a recorded space, or sees it.
    bool leadsTo(vec3 point, AreaId space) const {
        const std::optional<AreaId> heir = comparison_.heirOf(space);
        const auto isSeen = [&](vec3 recorded) {
            const vec3 offset = comparison_.move(recorded) - point;
            return length(offset) > kLift && spaceAt(level_, point + offset) == heir &&
                   !walls_.caster().isBlocked(point, normalize(offset), length(offset));
        };
        return heir && (spaceAt(level_, point) == heir ||
                        std::ranges::any_of(comparison_.before.rooms[size_t(space)].points, isSeen));
    }

    /// A wall that has only moved still keeps its two spaces apart, and a crack is too narrow.
    bool isGone(const WallSample& sample, AreaId room) const {
        const vec3 inner = sample.point + sample.normal * kWideClearance;
        const vec3 outer = sample.point - sample.normal * (sample.depth + kWideClearance);
        if (walls_.caster().isBlocked(inner, -sample.normal, distance(inner, outer)) ||
            walls_.nearest(mix(inner, outer, 0.5f), kWideClearance) || !leadsTo(inner, room))
            return false;
        // The room may have taken over a porch, or the space under the eaves, so the line is followed on to its end.
        constexpr float kFarEnough = 100;
        const float free = walls_.freePath(outer, -sample.normal, kFarEnough);
        return leadsTo(outer, sample.beyond) ||
               spaceAt(level_, outer - sample.normal * std::max(free - kWideClearance, 0.0f)) ==
                   comparison_.heirOf(sample.beyond).value_or(AreaId::Exterior);
    }

    /// It reaches from the samples to the rim that is left, or else half way to the next samples.
    OpeningBox boxRound(std::span<const WallSample> samples, const WallSample& central, float spacing) const {
        const vec3 z = central.normal;
        const vec3 level = cross(vec3{0, 1, 0}, z);
        const vec3 x = normalize(length(level) > 0.01f ? level : cross(z, cross(comparison_.move.turn[0], z)));
        const mat3 axes = std::isfinite(x.x) ? mat3{x, cross(z, x), z} : frameAround(z);
        const vec3 middle = central.point - z * (central.depth / 2);
        Box box{{0, 0, -central.depth / 2}, {0, 0, central.depth / 2}};
        for (const WallSample& sample : samples) box.add((sample.point - middle) * axes);
        for (int face = 0; face < 4; ++face) {
            const vec3 step = mat3{1}[face / 2] * (face % 2 == 0 ? 1.0f : -1.0f);
            const float sampled = std::max(dot(box.min, step), dot(box.max, step));
            const float reach = sampled + 2 * spacing;
            const float free = walls_.freePath(middle, axes * step, reach);
            box.add(step * (free < reach ? free : sampled + spacing / 2));
        }
        return {axes, middle + axes * box.centre(), box.size() / 2.0f, box.size().x * box.size().y};
    }

    /// Whether the record has nothing there, or half as much. It notes how much.
    bool isNew(Breach& breach) const {
        constexpr float kSameFacing = 0.5f;
        const OpeningBox& box = breach.box;
        const vec3 reach{-0.01f, -0.01f, kTouching};
        const Box own{box.centre * box.axes - box.halfSize - reach, box.centre * box.axes + box.halfSize + reach};
        recordedTree_.forEach(box.boundsIn().grown(kTouching), [&](uint i) {
            const OpeningBox& old = recorded_[i];
            if (std::abs(dot(old.axes[2], box.axes[2])) > kSameFacing && old.boundsIn(box.axes).overlaps(own))
                breach.areaBefore += old.area;
        });
        return box.area >= std::max(kDoubled * breach.areaBefore, 0.75f * kMinOpeningWidth * kMinOpeningWidth);
    }

    const LevelComparison& comparison_;
    const Level& level_;
    const Walls& walls_;
    std::vector<OpeningBox> recorded_;  ///< in the level's positions
    BoxTree recordedTree_;
    BoxTree changedTree_;  ///< in the record's positions
};

/// Says what has become of the recorded piece that lay most in the opening, and adds the names of all that did.
std::string blameFor(const LevelComparison& comparison, const OpeningBox& opening, Finding& finding) {
    constexpr size_t kMaxNodes = 6;
    const Box box = comparison.move.inverse()(opening).boundsIn();
    const auto overlapOf = [&](const PieceRecord* piece) {
        const Box near = piece->bounds.grown(kGrowth);
        const vec3 size = min(near.max, box.max) - max(near.min, box.min);
        return size.x * size.y * size.z;
    };
    std::vector<const PieceRecord*> suspects;
    for (const PieceRecord& piece : comparison.pieces.before)
        if (piece.bounds.grown(kGrowth).overlaps(box)) suspects.push_back(&piece);
    if (suspects.empty()) return "Close it";
    std::ranges::stable_sort(suspects, std::greater{}, overlapOf);
    for (const PieceRecord* piece : suspects)
        if (finding.nodes.size() < kMaxNodes && std::ranges::count(finding.nodes, piece->name) == 0)
            finding.nodes.push_back(piece->name);

    const PieceRecord& old = *suspects[0];
    const PieceRecord* twin = nullptr;
    for (const PieceRecord& piece : comparison.pieces.after)
        if (piece.name == old.name &&
            (!twin || distance(piece.centre, old.centre) < distance(twin->centre, old.centre)))
            twin = &piece;
    if (!twin) return fmt::format("'{}' is gone from there, or stops no light now. Put it back", old.name);
    const vec3 back = comparison.move.turn * (old.centre - twin->centre);
    const bool isShifted = twin->triangles == old.triangles && length(back) > kLift &&
                           distance(twin->bounds.size(), old.bounds.size()) < kLift &&
                           distance(twin->bounds.min - twin->centre, old.bounds.min - old.centre) < kLift;
    if (isShifted)
        return fmt::format("'{}' has moved. Move it back {} {}", old.name, formatLength(length(back)),
                           nameOfDirection(back));
    return fmt::format("Something has changed in {}. Close it",
                       nameOfPiece(comparison.level, old.name, opening.centre));
}

Finding describeBreaches(const LevelComparison& comparison, const std::vector<Breach>& parts) {
    // A portal's measures are the finer ones.
    const Breach& main =
        std::ranges::max_element(parts, {}, [](const Breach& b) { return b.box.area * (b.isPortal ? 2.0f : 1.0f); })[0];
    const OpeningBox& box = main.box;
    const auto [width, length] = std::minmax({2 * box.halfSize.x, 2 * box.halfSize.y});
    const Tracer& tracer = comparison.light.tracer;
    const auto stepAlong = [&](vec3 direction) {
        return box.centre + direction * std::min(1.0f, tracer.trace(box.centre, direction).distance / 2);
    };
    Finding finding{.kind = FindingKind::NewOpening,
                    .isError = true,
                    .area = main.names[0],
                    .position = box.centre,
                    .width = width,
                    .trail = {stepAlong(box.axes[2]), box.centre, stepAlong(-box.axes[2])},
                    .onScreen = std::min(box.area / 8, 1.0f)};
    for (const Breach& part : parts) {
        finding.bounds.add(part.box.boundsIn());
        finding.between.insert(finding.between.end(), {part.room, part.beyond});
    }
    const auto corner = [&](float x, float y) { return box.centre + box.axes * (box.halfSize * vec3{x, y, 0}); };
    finding.gap = {{corner(-1, -1), corner(1, -1)},
                   {corner(1, -1), corner(1, 1)},
                   {corner(1, 1), corner(-1, 1)},
                   {corner(-1, 1), corner(-1, -1)}};

    const std::string size = fmt::format("{} by {}", formatLength(width), formatLength(length));
    finding.message = fmt::format(
        "{} {}; or if it is meant, accept it or renew the baseline.",
        main.areaBefore > 0
            ? fmt::format("An opening between '{}' and '{}' has grown from {:.2g} m² in the baseline to {:.2g} m², {}.",
                          main.names[0], main.names[1], main.areaBefore, box.area, size)
            : fmt::format("An opening of {} joins '{}' and '{}', and the baseline has none there.", size, main.names[0],
                          main.names[1]),
        blameFor(comparison, box, finding));
    return finding;
}

}  // namespace

std::vector<Finding> findNewOpenings(const LevelComparison& comparison, const std::vector<Finding>& findings) {
    const BreachFinder finder{comparison};
    const std::vector<Portal>& portals = comparison.level.areas->portals();
    std::vector<Breach> breaches =
        parallelCollect<Breach>(portals.size() + comparison.before.rooms.size(), 1, [&](size_t i, auto& list) {
            if (i >= portals.size())
                list = finder.inWallsOf(AreaId(i - portals.size()));
            else if (const auto breach = finder.atPortal(portals[i]))
                list.push_back(*breach);
        });

    std::vector<Box> boxes;
    boxes.reserve(breaches.size());
    for (const Breach& breach : breaches) boxes.push_back(breach.box.boundsIn());
    const BoxTree tree{boxes};
    UnionFind sets{boxes.size()};
    for (uint i = 0; i < boxes.size(); ++i)
        tree.forEach(boxes[i].grown(kTouching), [&](uint j) { sets.joinUnderLower(i, j); });
    std::map<uint, std::vector<Breach>> groups;
    for (uint i = 0; i < boxes.size(); ++i) groups[sets.rootOf(i)].push_back(breaches[i]);

    // Between drawn areas a new opening has no portal, which the leak check has said.
    std::vector<Box> explained;
    for (const Finding& finding : findings)
        if (finding.kind == FindingKind::MissingPortal || finding.kind == FindingKind::BadPortal)
            for (const Finding::Occurrence& place : finding.allPlaces())
                if (place.isError) explained.push_back(place.bounds.grown(kTouching));
    std::vector<Finding> added;
    for (const auto& [root, parts] : groups) {
        Finding finding = describeBreaches(comparison, parts);
        if (std::ranges::any_of(explained, [&](const Box& box) { return box.contains(finding.position); })) continue;
        for (size_t room = 1; room < comparison.lights.size(); ++room) {
            constexpr float kDark = 1e-4f;
            const auto [before, after] = comparison.lights[room];
            if (comparison.before.rooms[room].name == finding.area ||
                (finding.between[0] != AreaId::Exterior && comparison.heirOf(AreaId(room)) == finding.between[0]))
                finding.stops = std::max(finding.stops, std::log2(std::max(after, kDark) / std::max(before, kDark)));
        }
        finding.onScreen = std::max(finding.onScreen, std::min(finding.stops, 1.0f));
        added.push_back(std::move(finding));
    }
    return added;
}

}  // namespace lt
