#include "validation/shots/shot_check.h"

#include <fmt/format.h>

#include <map>

#include "base/error.h"
#include "base/text.h"
#include "geometry/groups.h"
#include "validation/advice.h"
#include "validation/leaks/checks.h"
#include "validation/shots/engine_advice.h"

namespace lt {
namespace {

/// Probes blend over their own spacing, and are pushed off surfaces by about half as much again.
float blurReachOf(const ShotList& list) {
    return std::clamp(1.5f * list.cellSize.value_or(0), 1.0f, 3.0f);
}

/// What tells a cause from others in its room. The walls round one room are one fault. IDs are made of it, so it must
/// not change.
std::string subjectOfCause(const LeakCause& cause) {
    using enum LeakCause::Kind;
    switch (cause.kind) {
        case UnshadowedLamp:
            return "lamp " + cause.culprit;
        case UnshadowedSun:
            return "sun ";
        case Ambient:
            return "ambient ";
        case Door:
            return "door " + cause.culprit;
        case Crack:
            return "crack " + cause.culprit;
        case ThinWall:
            return "wall";
        case MissingDirect:
            return "direct " + cause.culprit;
        case MissingBounce:
            return "bounce ";
        case Unknown:
            break;
    }
    return "unknown ";
}

/// Whether one change cures it in every room.
bool isLevelWide(const LeakCause& cause) {
    return cause.kind != LeakCause::Kind::ThinWall && cause.kind != LeakCause::Kind::Unknown;
}

}  // namespace

ShotCheck::ShotCheck(const Level& level, const Tracer& tracer, const std::filesystem::path& folder,
                     const Settings& settings, const LevelFaults& levelFaults, const Progress& progress)
    : folder_{folder},
      list_{readShotList(folder)},
      posed_{level, tracer, settings},
      surfels_{posed_, list_, folder, progress},
      comparison_{posed_, surfels_, fitGains(surfels_, posed_.day, folder), blurReachOf(list_)},
      stopsOff_(surfels_.all.size()) {
    comparison_.floor = settings.validate.minAmbient * comparison_.gains.white;
    if (const std::vector<std::string> engines = knownEngines();
        !list_.engine.empty() && std::ranges::count(engines, list_.engine) == 0)
        warnings_.push_back(fmt::format("the engine '{:.40}' is not known, so the advice is general{}", list_.engine,
                                        didYouMean(list_.engine, engines)));
    for (const std::string& name : surfels_.doubtfulShots)
        warnings_.push_back(
            fmt::format("the picture '{}' is left out, as its edges are not where its camera sees the level's", name));
    warnOfBlindRooms();

    const MismatchPatches bright = findTooBright(comparison_, progress);
    if (const std::optional<vec3> toSun = findOtherSun(comparison_, bright)) {
        const RenderSettings sun = withSunFrom(*toSun, {});
        throw InputError{folder,
                         fmt::format("the pictures have a sun that the scene lacks. Export it with the level, or "
                                     "add --set render.sunAzimuth={:.0f} --set render.sunElevation={:.0f}",
                                     sun.sunAzimuth, sun.sunElevation)};
    }
    addFindings(FindingKind::EngineLeak, bright, explainTooBright(comparison_, bright, settings, levelFaults));
    // Light is missing only if it is so by the lowest gains that the pictures allow.
    ShotComparison dimmest = comparison_;
    dimmest.gains.bySource = comparison_.gains.least;
    const MismatchPatches dark = findTooDark(dimmest, progress);
    std::vector<LeakCause> causes;
    for (const std::vector<Mismatch>& patch : dark) causes.push_back(explainTooDark(dimmest, patch));
    addFindings(FindingKind::EngineDark, dark, causes);
}

void ShotCheck::addFindings(FindingKind kind, const MismatchPatches& patches, std::span<const LeakCause> causes) {
    const Level& level = posed_.level;
    const bool isLeak = kind == FindingKind::EngineLeak;
    std::map<std::pair<AreaId, std::string>, std::vector<size_t>> faults;
    for (size_t i = 0; i < patches.size(); ++i)
        faults[{patches[i][0].surfel->area, subjectOfCause(causes[i])}].push_back(i);

    for (const auto& [key, members] : faults) {
        const auto& [area, subject] = key;
        std::vector<Mismatch> all;
        std::vector<std::string> nodes;
        for (const size_t i : members) {
            for (const Mismatch& mismatch : patches[i]) {
                const Surface& surface = level.geometry->surfaces[mismatch.surfel->surface];
                nodes.push_back(level.scene->nodeName(level.scene->instances[surface.instance].node));
                stopsOff_[size_t(mismatch.surfel - surfels_.all.data())] = isLeak ? mismatch.stops : -mismatch.stops;
                all.push_back(mismatch);
            }
        }
        const size_t lead =
            std::ranges::max(members, {}, [&](size_t i) { return sizeOf(patches[i]) * worstOf(patches[i]).excess; });
        const LeakCause& cause = causes[lead];
        const Mismatch& worst = worstOf(patches[lead]);
        const Shot& shot = list_.shots[worst.surfel->shot];
        Finding finding{.kind = kind,
                        .isError = true,
                        .area = level.areas->name(area),
                        .position = cause.way[0],
                        .bounds = boundsOf(surfelPointsOf(all)).grown(kSurfelSize / 2),
                        .stops = worst.stops,
                        .trail = {worst.surfel->eye, worst.surfel->point},
                        .onScreen = onScreenForArea(sizeOf(all)),
                        .keys = {.subject = subject, .fault = isLevelWide(cause) ? subject : ""}};
        std::ranges::copy_if(cause.way, std::back_inserter(finding.trail),
                             [&](vec3 at) { return at != worst.surfel->point; });
        // What is at fault comes first, and then what the light lands on.
        if (cause.crack) finding.nodes = cause.crack->nodes;
        if (!cause.crack && !cause.culprit.empty()) finding.nodes = {cause.culprit};
        for (const std::string& node : commonestNames(nodes))
            if (std::ranges::count(finding.nodes, node) == 0) finding.nodes.push_back(node);
        finding.message = fmt::format(
            "In '{}', {:.1f} square metres are too {}, by {:.1f} stops where it shows most, "
            "in the shot '{}'. {}",
            finding.area, sizeOf(all), isLeak ? "bright" : "dark", worst.stops, shot.name,
            adviceOn(cause, level, list_));
        findings_.push_back(std::move(finding));
    }
}

// In an 8-bit picture, a dark room is black whether it leaks a little or not.
void ShotCheck::warnOfBlindRooms() {
    std::map<AreaId, float> blindness;  // the blind surface less the rest
    for (const Surfel& surfel : surfels_.all) {
        const float truth = comparison_.truthOn(surfel);
        const bool isBlind =
            comparison_.isTooBright(surfel.reading.high, truth) && !comparison_.isTooBright(surfel.median, truth);
        blindness[surfel.area] += isBlind && !surfel.reading.isMeasured() ? surfel.size : -surfel.size;
    }
    std::erase_if(blindness, [](const auto& room) { return room.second <= 0; });
    if (blindness.empty()) return;
    warnings_.push_back(fmt::format(
        "'{}'{} too near black or white in the pictures for a faint leak to show; take them as EXR",
        posed_.level.areas->name(blindness.begin()->first),
        blindness.size() == 1 ? " is" : fmt::format(" and {} more of the areas are", blindness.size() - 1)));
}

ShotFacts ShotCheck::facts() const {
    const vec4 gains = comparison_.gains.bySource;
    ShotFacts facts{.folder = folder_.string(), .shots = list_.shots.size() - surfels_.doubtfulShots.size()};
    facts.gains = {
        {"sky", gains[kSky]}, {"sun", gains[kSun]}, {"lamps", gains[kLamps]}, {"emission", gains[kEmission]}};
    std::map<AreaId, float> sizes;
    for (const Surfel& surfel : surfels_.all) sizes[surfel.area] += surfel.size;
    for (const auto& [area, size] : sizes) {
        facts.rooms += size_t(area != AreaId::Exterior && size >= 1);
        facts.surface += size;
    }
    return facts;
}

const Surfel& ShotCheck::surfelOf(const Finding& finding) const {
    return *std::ranges::min_element(surfels_.all, {},
                                     [&](const Surfel& surfel) { return distance(surfel.point, finding.trail.at(1)); });
}

}  // namespace lt
