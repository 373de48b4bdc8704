#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/json.h"

namespace lt {

/// The value of an integer setting that the user may also give as "auto".
constexpr int kAuto = -1;

/// The same for the sun's settings, among whose values is -1.
constexpr float kAutoSun = -1000;

enum class GeneratorKind { Auto, Sweep, Trace };

enum class Timing { Seconds, Frames };
enum class HistoryPrecision { Float, EightBit };
enum class BlurPolicy { ExposureTime, ShutterAngle, CappedShutter };

struct SceneSettings {
    std::string ignore =
        "UCX_*, UBX_*, UCP_*, USP_*, *_LOD[1-9]*, cutter*, "
        "*[-_$]colonly*, *[-_$]convcolonly*, *[-_$]occonly*, *[-_$]navmesh, *[-_$]noimp";
    std::string characters;
    float scale = 1.0f;
    std::string animation;
    bool infer = true;
    bool clearGlass = false;
    bool outsideFiles = false;
    int textureMemory = 2048;

    bool operator==(const SceneSettings&) const = default;
};

struct BakeSettings {
    GeneratorKind generator = GeneratorKind::Auto;
    float cellSize = kAuto;
    int maxAreaCells = 0;
    int bounces = kAuto;
    float maxAlbedo = 0.9f;
    float belowHorizon = 1.0f;
    bool visAreas = true;
    bool splitAtWalls = true;
    bool colorLayers = true;
    int lines = kAuto;
    float noise = 0.04f;
    int memoryBudget = 512;
    int seed = 1;

    bool operator==(const BakeSettings&) const = default;
};

struct RenderSettings {
    float normalPush = 0.0f;
    float exposure = 0.0f;
    float sunAzimuth = kAutoSun;
    float sunElevation = kAutoSun;
    float sunIntensity = kAutoSun;
    std::string sunColor;
    std::string sky;
    float skyRotation = 0.0f;
    std::string skyColor;
    float skyIntensity = 1.0f;
    float clouds = 0.0f;
    float haze = 0.0f;
    float lampIntensity = 1.0f;
    bool reflections = true;
    bool contactShadows = true;
    bool portalCulling = true;
    bool occlusionCulling = true;
    bool antiAliasing = true;
    int shadowSize = 2048;
    bool areaLooks = false;
    Timing timing = Timing::Seconds;
    HistoryPrecision history = HistoryPrecision::Float;
    float shutterTime = 1.0f / 30;
    bool cameraBlur = true;
    bool boneBlur = true;
    bool cameraGuard = true;

    bool operator==(const RenderSettings&) const = default;
};

struct ReferenceSettings {
    int probePaths = 262144;
    int pixelPaths = 64;

    bool operator==(const ReferenceSettings&) const = default;
};

struct ValidateSettings {
    float minGap = 0.005f;
    float crackStops = 1.0f;
    float wrongAreaStops = 1.0f;
    float thinWallStops = 2.0f;
    float minAmbient = 0.0001f;
    bool units = true;
    int pictures = 12;
    BlurPolicy blurPolicy = BlurPolicy::ExposureTime;
    float referenceRate = 30;
    float rateTolerance = 0.15f;

    bool operator==(const ValidateSettings&) const = default;
};

struct CacheSettings {
    bool enabled = true;
    int size = 2048;

    bool operator==(const CacheSettings&) const = default;
};

struct Settings {
    SceneSettings scene;
    BakeSettings bake;
    RenderSettings render;
    ReferenceSettings reference;
    ValidateSettings validate;
    CacheSettings cache;

    bool operator==(const Settings&) const = default;
};

/// One setting's description, bound to its value. It drives the JSON key, `--set`, the range check, the help text,
/// the reference page and the viewer's widget.
struct Setting {
    struct Number {
        float* value;
        float min, max;
        bool allowsAuto = false;
        float autoValue = kAuto;
    };
    struct Integer {
        int* value;
        int min, max;
        bool allowsAuto = false;
    };
    struct Choice {
        void* value;  ///< an enum whose values count from 0
        std::vector<std::string> names;

        int index() const;
        void choose(int index) const;
    };

    std::string key;
    std::variant<Number, Integer, Choice, bool*, std::string*> binding;
    std::string help;
    /// What a string holds. A path is kept absolute.
    enum class Form { Text, Color, Path } form = Form::Text;

    Json get() const;
    /// Takes the value as JSON or as the text that a person types. Throws InputError.
    void set(const Json& value) const;
    /// What `set` takes, such as "a number from 0.25 to 8".
    std::string range() const;
};

std::vector<Setting> describe(Settings& settings);

/// Applies an object whose keys are dotted ("bake.cellSize") or nested. Errors name `file`, and paths start from its
/// folder.
void applySettings(Settings& settings, const Json& values, const std::filesystem::path& file);

/// Applies one "key=value".
void applyAssignment(Settings& settings, std::string_view assignment);

/// The dotted keys that start with `prefix`, with their values.
Json settingsToJson(Settings settings, std::string_view prefix = "");

/// Every setting, as a Markdown table.
std::string settingsTable();

}  // namespace lt
