#pragma once

#include <string>
#include <vector>

#include "geometry/geometry.h"
#include "lsao/area_map.h"
#include "scene/tags/volume_edits.h"

namespace lt {

/// In the order of causes: one fault is one finding, of the first kind that explains it.
enum class FindingKind {
    BadVolume,
    Intrusion,
    FlippedFace,
    WrongArea,
    BadPortal,
    MissingPortal,
    Crack,
    ThinWall,
    NewOpening,
    LightChanged,
    EngineLeak,
    EngineDark,
    BuriedLamp,
    LampThroughWall,
    AfterglowRate,
    TransitionRate,
    BlurRate,
    AfterglowStuck,
    AfterglowSmear,
    Unexplained
};

/// By FindingKind.
constexpr std::array<std::string_view, 20> kFindingKindNames{
    "bad-volume",      "intrusion",   "flipped-face",    "wrong-area",        "bad-portal",
    "missing-portal",  "crack",       "thin-wall",       "new-opening",       "light-changed",
    "engine-leak",     "engine-dark", "buried-lamp",     "lamp-through-wall", "afterglow-rate",
    "transition-rate", "blur-rate",   "afterglow-stuck", "afterglow-smear",   "unexplained"};

inline std::string_view nameOf(FindingKind kind) {
    return kFindingKindNames[size_t(kind)];
}

/// Whether it is a fault of light, which has a place in the level.
inline bool isLeak(FindingKind kind) {
    return kind <= FindingKind::LampThroughWall;
}

/// Whether it is a fault of another engine's pictures.
inline bool isOfShots(FindingKind kind) {
    return kind == FindingKind::EngineLeak || kind == FindingKind::EngineDark;
}

/// The name of the check that finds it.
inline std::string checkOf(FindingKind kind) {
    return isOfShots(kind) ? "shots" : isLeak(kind) ? "leaks" : "timing";
}

/// Whether only a comparison with a baseline finds it.
inline bool isChange(FindingKind kind) {
    return kind == FindingKind::NewOpening || kind == FindingKind::LightChanged;
}

/// A fault. Its positions are relative to the scene's origin.
struct Finding {
    /// One place of a fault that has several.
    struct Occurrence {
        std::string id, area, node;
        vec3 position;
        Box bounds;
        bool isError;
        std::vector<vec3> trail;
        std::vector<Segment> gap;
        std::optional<float> width;
        float stops = 0, factor = 0;
    };

    /// A new portal, a new placement for one, or that one's removal.
    struct Fix {
        std::optional<VolumeRef> portal;
        std::optional<Placement> placement;
    };

    /// What only a fault of timing has.
    struct Timing {
        std::string effect;
        float factor = 0;            ///< by which it is off
        std::optional<double> time;  ///< at which captures show it most, in seconds into the first
        vec2 pixel{0};               ///< of that capture
    };

    /// What rankAndName() tells findings apart by, and joins them by.
    struct Keys {
        /// Stands in its ID for its position, if that does not tell it from others of its kind and area.
        std::string subject;
        /// Findings of one kind that share it are one fault with several places, as in the copies of a mesh.
        std::string fault;
        /// What it has in common with others of its kind, if that may be so many that they are better told as one.
        /// With "{}" for their number, it is the message of that one.
        std::string sharedCause;
    };

    /// What the side file and the baseline say of it.
    struct Known {
        std::optional<std::string> accepted;  ///< the side file's reason
        bool inBaseline = false;
        std::string growth;  ///< how it has grown or spread since
    };

    FindingKind kind = FindingKind::Crack;
    bool isError = false;
    std::string area;            ///< the name of the volume that it is in: an area or a scene box
    vec3 position{0};            ///< the place to fix
    Box bounds;                  ///< of the whole fault
    std::optional<float> width;  ///< of a hole, in metres
    float stops = 0;             ///< by which it changes the room's light
    std::vector<std::string> nodes;
    std::vector<vec3> trail;   ///< lines that were traced, from the room through the fault
    std::vector<Segment> gap;  ///< lines along a crack, or round an opening
    std::string message;
    float onScreen = 0;           ///< the fraction of a player's view that it spoils, from the worst place to stand
    std::vector<AreaId> between;  ///< the areas that a fault of a volume or portal lies between
    std::optional<Fix> fix;       ///< if one is obvious
    Timing timing;
    Keys keys;

    // These are set after the checks.
    std::string id;
    std::vector<Occurrence> places;  ///< worst first, if it has more than one
    Known known;

    std::string fullMessage() const { return known.growth.empty() ? message : known.growth + " " + message; }
    /// Reports and side files give a capture's pixel in place of a position.
    vec3 storedPosition() const { return timing.time ? vec3{timing.pixel, 0} : position; }
    /// `places`, or else its only one.
    std::vector<Occurrence> allPlaces() const;
    /// As if the fault were only there.
    Finding at(const Occurrence& place) const;
    bool failsRun() const { return isError && !known.accepted && !known.inBaseline; }
};

/// Joins copies, sorts by severity and by what shows on screen, and gives IDs that depend on no order of nodes.
void rankAndName(std::vector<Finding>& findings, dvec3 origin);

/// Gives further findings their IDs, and sorts them in among those that rankAndName() has seen.
void addFindings(std::vector<Finding>& findings, std::vector<Finding> more, dvec3 origin);

/// Whether the rule lets the finding stay: at every place where it is as bad as it is as a whole.
bool accepts(const AcceptRule& rule, const Finding& finding);
/// Such as "every crack on 'door*' in 'hall'".
std::string describe(const AcceptRule& rule);
/// Throws InputError if no finding has that kind.
void checkKind(const AcceptRule& rule);

/// Whether the text has the form of a finding's ID, and if so of which kind.
std::optional<FindingKind> kindOfId(std::string_view id);
/// Takes out of `ids` those that the place may have had under an earlier check or earlier inference, and gives one.
std::optional<std::string> takeEarlierId(std::set<std::string>& ids, FindingKind kind, const Finding::Occurrence& place,
                                         dvec3 origin);

/// Such as "Add this portal".
std::string describe(const Finding::Fix& fix);
/// Gives the portal that it has made or changed. Throws InputError.
std::optional<VolumeRef> applyFix(const Finding::Fix& fix, VolumeEditor& editor);

/// Such as "1 room" or "3 rooms".
std::string counted(size_t count, std::string_view noun);

/// Such as "8 mm" or "1.2 m".
std::string formatLength(float metres);

}  // namespace lt
