// What is done to a scene's findings as a whole: their IDs, the joining of copies, and their order.
#include <fmt/core.h>
#include <xxhash.h>

#include <map>
#include <set>
#include <tuple>

#include "validation/finding.h"

namespace lt {
namespace {

/// More findings than this with one cause are a habit of the exporter or the kit, and are told as one.
constexpr size_t kMaxAlike = 12;

/// The metre cube that a point is in. The offset keeps the round numbers that people build at off the cubes' faces.
glm::i64vec3 cubeOf(vec3 point, dvec3 origin) {
    return floor(dvec3{point} + origin + 0.337);
}

uint32_t hashOf(const std::string& area, const std::string& subject, uint64_t repeat) {
    const std::string key = area + "\n" + subject;
    return uint32_t(XXH64(key.data(), key.size(), repeat));
}

std::string subjectOf(glm::i64vec3 cube) {
    return fmt::format("{} {} {}", cube.x, cube.y, cube.z);
}

std::string freshId(FindingKind kind, const std::string& area, const std::string& subject,
                    std::set<std::string>& taken) {
    for (uint64_t repeat = 0;; ++repeat)
        if (std::string id = fmt::format("{}-{:08x}", nameOf(kind), hashOf(area, subject, repeat));
            taken.insert(id).second)
            return id;
}

void rank(std::vector<Finding>& findings) {
    std::ranges::stable_sort(findings, {}, [](const Finding& f) {
        return std::tuple{!f.isError, !isLeak(f.kind), -f.onScreen, -f.stops, f.kind};
    });
}

/// The findings are ranked, so the worst of those that are joined stands for them.
std::vector<Finding> joinCopies(std::vector<Finding> findings, std::set<std::string>& ids) {
    constexpr size_t kMaxNodes = 6;
    std::map<std::string, size_t> causeCounts;
    for (const Finding& finding : findings) ++causeCounts[finding.keys.sharedCause];
    const auto isCommon = [&](const Finding& f) {
        return !f.keys.sharedCause.empty() && causeCounts[f.keys.sharedCause] > kMaxAlike;
    };
    const auto keyOf = [&](const Finding& f) {
        return std::pair{f.kind, isCommon(f) ? f.keys.sharedCause : f.keys.fault};
    };

    std::vector<Finding> joined;
    std::map<std::pair<FindingKind, std::string>, size_t> firsts;
    for (Finding& finding : findings) {
        const auto key = keyOf(finding);
        const auto [first, isFirst] = firsts.try_emplace(key, joined.size());
        if (isFirst || key.second.empty()) {
            joined.push_back(std::move(finding));
            continue;
        }
        Finding& kept = joined[first->second];
        if (kept.places.empty()) kept.places = kept.allPlaces();
        const std::string& node = kept.places.emplace_back(finding.allPlaces()[0]).node;
        if (kept.nodes.size() < kMaxNodes && std::ranges::count(kept.nodes, node) == 0) kept.nodes.push_back(node);
    }
    for (Finding& finding : joined) {
        if (finding.places.empty()) continue;
        const size_t count = finding.places.size();
        finding.id = freshId(finding.kind, "", keyOf(finding).second, ids);
        finding.message = isCommon(finding) ? fmt::format(fmt::runtime(finding.keys.sharedCause), count) +
                                                  " The worst: " + finding.message
                                            : fmt::format("{} The same fault is in {} places.", finding.message, count);
    }
    return joined;
}

/// An ID holds a fault's area and metre cube. Better inference numbers the rooms otherwise, and a better check puts a
/// fault a little aside; so an ID also fits the cubes round a place, under any number of an inferred room.
bool couldBeIdOf(const std::set<uint32_t>& hashes, const Finding::Occurrence& place, dvec3 origin,
                 std::set<uint32_t>& used) {
    constexpr int kMaxRoomNumber = 600;
    constexpr float kSlack = 0.3f;
    constexpr float kMaxReach = 2.5f;  // from its middle; each further try could match by chance, once in 2^32
    std::vector<std::string> areas{place.area};
    for (int number = 1; number <= kMaxRoomNumber && place.area.starts_with("room_"); ++number)
        areas.push_back(fmt::format("room_{}", number));
    const vec3 reach = min(place.bounds.size() / 4.0f + kSlack, kMaxReach);
    const glm::i64vec3 first = cubeOf(place.bounds.centre() - reach, origin);
    const glm::i64vec3 size = cubeOf(place.bounds.centre() + reach, origin) - first + int64_t{1};
    bool fits = false;
    for (int64_t i = 0; i < size.x * size.y * size.z; ++i) {
        const std::string subject =
            subjectOf(first + glm::i64vec3{i % size.x, i / size.x % size.y, i / size.x / size.y});
        for (const std::string& area : areas)
            if (const uint32_t hash = hashOf(area, subject, 0); hashes.contains(hash)) fits |= used.insert(hash).second;
    }
    return fits;
}

}  // namespace

void rankAndName(std::vector<Finding>& findings, dvec3 origin) {
    std::ranges::stable_sort(findings, {}, [](const Finding& f) {
        const vec3 at = f.storedPosition();
        return std::tuple{at.x, at.y, at.z};
    });
    std::set<std::string> ids;
    for (Finding& finding : findings) {
        const vec3 middle = finding.bounds.empty() ? finding.position : finding.bounds.centre();
        finding.id =
            freshId(finding.kind, finding.area,
                    finding.keys.subject.empty() ? subjectOf(cubeOf(middle, origin)) : finding.keys.subject, ids);
    }
    rank(findings);
    findings = joinCopies(std::move(findings), ids);
}

void addFindings(std::vector<Finding>& findings, std::vector<Finding> more, dvec3 origin) {
    rankAndName(more, origin);
    std::ranges::move(more, std::back_inserter(findings));
    rank(findings);
}

std::optional<FindingKind> kindOfId(std::string_view id) {
    const size_t dash = id.find_last_not_of("0123456789abcdef");
    if (dash == std::string_view::npos || id[dash] != '-' || id.size() - dash != 9) return {};
    const auto* kind = std::ranges::find(kFindingKindNames, id.substr(0, dash));
    return kind == kFindingKindNames.end() ? std::nullopt
                                           : std::optional{FindingKind(kind - kFindingKindNames.begin())};
}

std::optional<std::string> takeEarlierId(std::set<std::string>& ids, FindingKind kind, const Finding::Occurrence& place,
                                         dvec3 origin) {
    const std::string prefix = fmt::format("{}-", nameOf(kind));
    std::set<uint32_t> hashes;
    for (const std::string& id : ids)
        if (kindOfId(id) == kind) hashes.insert(uint32_t(std::strtoul(id.c_str() + prefix.size(), nullptr, 16)));
    std::set<uint32_t> used;
    if (hashes.empty() || !isLeak(kind) || !couldBeIdOf(hashes, place, origin, used)) return {};
    std::optional<std::string> taken;
    for (const uint32_t hash : used)
        if (std::string id = fmt::format("{}{:08x}", prefix, hash); ids.erase(id) > 0) taken = std::move(id);
    return taken;
}

}  // namespace lt
