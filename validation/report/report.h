#pragma once

#include <filesystem>

#include "base/image.h"
#include "base/settings.h"
#include "validation/advice.h"
#include "validation/changes/level_record.h"
#include "validation/known/landmarks.h"
#include "validation/report/fault_view.h"
#include "validation/report/floor_plan.h"
#include "validation/shots/shot_facts.h"

namespace lt {

/// One effect at one frame rate.
struct Measurement {
    std::string effect;  ///< afterglow, transition, camera-blur or bone-blur
    std::string box;
    std::string rate;  ///< such as "30 fps" or "swinging"
    double fps = 0;    ///< the mean, for a rate that swings
    std::optional<double> value;
    std::optional<double> expected;
    std::string unit;
    std::string status = "measured";  ///< or why it was not
    bool isCompared = false;          ///< it has no value, but is known to be the same at each rate
    std::vector<vec2> curve;          ///< seconds or pixels, and the fraction of the change that is left
    Image still;                      ///< of the same instant at each rate
};

/// What a leak looks like from its viewpoint.
struct LeakPictures {
    Image workLight;
    /// The small pictures. Those that a leak does not have, or that would show nothing, are empty.
    Image engine, bake, reference, error, daylight, before, after;
    /// Those that it has, with their captions.
    std::vector<std::pair<const Image*, const char*>> figures() const;

    /// In the pixels of `workLight`. Hidden lines are the nodes' edges that a surface hides.
    using Lines = std::vector<std::array<vec2, 2>>;
    Lines gap, outline, hiddenOutline;
    vec2 position{0};
};

/// What was learnt of one capture.
struct CaptureFacts {
    std::string argument;  ///< as --capture takes it
    ivec2 size{0};
    double fps = 0;  ///< the game's
    double recordedFps = 0;
    double offset = 0;            ///< a moment of the first capture comes this much later in this one
    std::vector<double> dropped;  ///< the times of frames that are missing
};

/// How two captures differ at like moments. Its times are the first capture's.
struct CaptureDifference {
    size_t slow = 0, fast = 0;  ///< among the captures
    std::vector<vec2> curve;    ///< seconds, and the mean difference in 8-bit steps
    double worstTime = 0;
    Image slowPicture, fastPicture, difference;  ///< at that time
};

/// What the search for holes has covered.
struct Searched {
    size_t rooms = 0;
    float minWidth = 0;  ///< no gap that is this wide is missed
};

/// The result for one scene, or for one set of captures.
struct SceneReport {
    std::string scene;
    dvec3 origin{0};
    std::optional<std::string> failure;  ///< why it could not be checked
    std::vector<std::string> checks;
    std::optional<Searched> searched;
    std::optional<ShotFacts> shots;
    Settings settings;
    double seconds = 0;
    std::vector<Finding> findings;
    std::vector<std::optional<Viewpoint>> viewpoints;   ///< by finding, as far as they go
    std::vector<LeakPictures> pictures;                 ///< likewise
    std::vector<std::optional<DaylightView>> daylight;  ///< likewise
    std::vector<Storey> plan;
    std::vector<Measurement> timing;
    std::vector<CaptureFacts> captures;
    std::vector<CaptureDifference> differences;
    Landmarks landmarks;
    size_t triangles = 0;
    vec3 size{0};
    std::vector<std::string> assignments;  ///< "key=value", for each setting that is not as the scene alone has it
    std::optional<LevelRecord> record;     ///< for later runs that take this report as their baseline

    /// From the baseline's positions to the scene's, both in their files' coordinates, if the baseline can tell.
    std::optional<dmat4> sinceBaseline;
    std::set<std::string> unclosed;  ///< the IDs of the baseline's faults that are no longer found, and yet not fixed

    /// A phrase on what the checks have covered. It may be empty.
    std::string coverage() const;
};

/// A finding of the baseline that is gone.
struct FixedFinding {
    std::string id, kind, scene, area;
};

struct Report {
    std::vector<SceneReport> scenes;
    std::vector<FixedFinding> fixed;  ///< `mended` in report.json
    std::string baseline;             ///< its path, as it was given

    size_t count(bool (*test)(const Finding&)) const;
    bool fails() const;
};

constexpr int kReportVersion = 1;

Json reportJson(const Report& report);
std::string reportJunit(const Report& report);
std::string reportHtml(const Report& report);
/// For the terminal. For one scene it fits a screen.
std::string reportSummary(const Report& report);

/// report.json, junit.xml and index.html.
std::array<std::filesystem::path, 3> reportFiles(const std::filesystem::path& folder);
void writeReport(const Report& report, const std::filesystem::path& folder);

/// Throws InputError unless it is a report.json that this program can read.
void checkReport(const Json& report, const std::filesystem::path& file);

/// "error", "warning", "accepted" or "known", which is in the baseline.
std::string standingOf(const Finding& finding);

/// With only the characters that XML and HTML allow. The libraries that write those do the escaping.
std::string markupText(std::string_view text);

/// The scene's path and the run's settings, as words of a shell command.
std::string sceneArguments(const SceneReport& scene);
/// The shell command that opens the viewer there.
std::string viewCommand(const SceneReport& scene, const Viewpoint& viewpoint);
/// For a finding: from where its daylight shows, with the sun to match, or else from its viewpoint. It may be empty.
std::string viewCommand(const SceneReport& scene, size_t finding);
std::string viewCommand(const std::vector<CaptureFacts>& captures);

}  // namespace lt
