#pragma once

#include <optional>
#include <string>
#include <vector>

namespace lt::cli {

constexpr int kClean = 0;
constexpr int kFoundErrors = 1;
constexpr int kBadInput = 2;  ///< Failure::Cause has the other statuses

/// What every command takes.
struct CommonOptions {
    std::vector<std::string> assignments;
    std::vector<std::string> settingsFiles;
    bool quiet = false;
    std::string progress = "text";
};

struct CameraOptions {
    std::string name;
    std::vector<double> eye;
    std::vector<double> target;
    std::string view = "final";
};

struct CaptureOptions {
    std::vector<std::string> captures;
    std::vector<std::string> masks;
    std::string range;
    std::string effects = "afterglow,transition,blur";
};

struct TownPlanOptions {
    std::optional<double> fraction;
    std::optional<size_t> faults;
    unsigned seed = 1;
    bool doors = false;
};

// Each command returns the exit status, or throws InputError or MachineError. main.cpp binds the flags.

struct ViewOptions : CommonOptions {
    std::string scene;
    std::string bake;
    std::string size;
    CameraOptions camera;
    CaptureOptions footage;
    std::string shots;
};
int runView(const ViewOptions& options);

struct InfoOptions : CommonOptions {
    std::string scene;
    bool json = false;
};
int runInfo(const InfoOptions& options);

struct BakeOptions : CommonOptions {
    std::string scene;
    std::string output;
};
int runBake(const BakeOptions& options);

struct ProbeOptions : CommonOptions {
    std::string scene;
    std::string points;
    std::string bake;
    std::string reference;
    double time = 0;
    std::vector<std::string> open;
    std::vector<std::string> lamps;
};
int runProbe(const ProbeOptions& options);

struct RenderOptions : CommonOptions {
    std::string scene;
    std::string output;
    std::string bake;
    std::string size = "1280x720";
    CameraOptions camera;
    double time = 0;
    std::vector<std::string> open;
    std::vector<std::string> lamps;
    std::optional<double> fps;
    std::optional<double> seconds;
};
int runRender(const RenderOptions& options);

struct ValidateOptions : CommonOptions {
    std::vector<std::string> scenes;
    CaptureOptions footage;
    std::optional<std::string> checks;
    std::string shots;
    std::string report;
    std::string baseline;
    std::string bake;
};
int runValidate(const ValidateOptions& options);

struct ShotsOptions : CommonOptions {
    std::string scene;
    std::string output;
    int count = 40;
    std::string size = "960x540";
    std::string shows = "light";
};
int runShots(const ShotsOptions& options);

struct InferOptions : CommonOptions {
    std::string scene;
    std::string output;
    bool named = false;
    bool overwrite = false;
};
int runInfer(const InferOptions& options);

struct ExportOptions : CommonOptions {
    std::string scene;
    std::string engine;
    std::string output;
    std::string bake;
    std::string name;
    bool inPlace = false;
};
int runExport(const ExportOptions& options);

struct PlugOptions : CommonOptions {
    std::string scene;
    std::string output;
    std::vector<std::string> findings;  ///< empty for all cracks
    bool onlyPlugs = false;
    bool overwrite = false;
};
int runPlug(const PlugOptions& options);

struct AcceptOptions : CommonOptions {
    std::string scene;
    std::vector<std::string> findings;
    std::string kind, node, area;  ///< of a rule
    std::string reason;
    std::string report, baseline, shots;
};
int runAccept(const AcceptOptions& options);

struct TownOptions : CommonOptions {
    std::string output;
    TownPlanOptions town;
};
int runTown(const TownOptions& options);

struct BenchOptions : CommonOptions {
    std::string scene;
    TownPlanOptions town;
    std::string parts = "generators,bake,error,leaks,frame";
    std::string size = "1280x720";
    bool json = false;
};
int runBench(const BenchOptions& options);

struct SettingsOptions : CommonOptions {
    std::string scene;
    bool json = false;
};
int runSettings(const SettingsOptions& options);

}  // namespace lt::cli
