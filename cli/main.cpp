#include <CLI/CLI.hpp>
#include <cstdio>

#include "base/error.h"
#include "base/platform/process.h"
#include "cli/commands/commands.h"
#include "cli/console.h"
#include "render/views.h"

/// jemalloc reads its options here. By default it keeps what a thread has freed until that thread allocates again,
/// which in a large level is gigabytes.
const char* malloc_conf = "background_thread:true,dirty_decay_ms:2000";  // NOLINT(readability-identifier-naming)

namespace lt::cli {
namespace {

/// CLI11 would read 010 as octal.
std::string withoutLeadingZeros(std::string number) {
    const size_t first = number.starts_with('+') ? 1 : 0;
    while (number.size() > first + 1 && number[first] == '0' && std::isdigit(number[first + 1]) != 0)
        number.erase(first, 1);
    return number;
}

/// The commands and their flags.
class CommandLine {
public:
    CommandLine() {
        app_.set_version_flag("--version", "lighttight " LIGHTTIGHT_VERSION);
        app_.footer(
            "Examples:\n"
            "  lighttight view house.glb\n"
            "  lighttight bake house.glb -o house.lsao --set bake.cellSize=0.5\n"
            "  lighttight validate house.glb --report results\n"
            "  lighttight render --help\n\n"
            "Exit status: 0 done and clean, 1 validation found errors, 2 bad input or usage, or nothing to check, "
            "3 the machine cannot do it, 4 a fault in Lighttight.");
        app_.require_subcommand(0, 1);
        addView();
        addInfo();
        addBake();
        addProbe();
        addRender();
        addValidate();
        addShots();
        addInfer();
        addExport();
        addPlug();
        addAccept();
        addTown();
        addBench();
        addSettings();
    }

    int run(const std::vector<std::string>& words) {
        try {
            app_.parse(std::vector(words.rbegin(), words.rend()));  // CLI11 takes them from the back
        } catch (const CLI::Success& shown) {
            return app_.exit(shown);
        } catch (const CLI::ParseError& error) {
            const auto chosen = app_.get_subcommands();
            throw InputError{std::string{error.what()} + "; see 'lighttight " +
                             (chosen.empty() ? "" : chosen[0]->get_name() + " ") + "--help'"};
        }
        if (!run_) {
            std::fputs(app_.help().c_str(), stderr);
            return kBadInput;
        }
        return run_();
    }

private:
    /// Gives the command, and the options that its flags are to fill.
    template <class Options>
    std::pair<CLI::App&, Options&> add(const char* name, int (*work)(const Options&), const char* summary,
                                       const std::string& examples) {
        const auto options = std::make_shared<Options>();
        Options& o = *options;
        CLI::App& command = *app_.add_subcommand(name, summary);
        command.footer("Examples:\n" + examples)->callback([this, work, options] {
            if (options->quiet) beQuiet();
            if (options->progress == "json") speakJson();
            run_ = [work, options] { return work(*options); };
        });
        command.add_option("--set", o.assignments, "Change a setting; 'lighttight settings' lists them")
            ->type_name("KEY=VALUE")
            ->allow_extra_args(false);
        command.add_option("--settings", o.settingsFiles, "Read settings from a JSON file")
            ->type_name("FILE")
            ->allow_extra_args(false);
        command.add_flag("-q,--quiet", o.quiet, "Show no progress");
        command.add_option("--progress", o.progress, "The form of standard error: json is one object a line")
            ->check(CLI::IsMember({"text", "json"}));
        return {command, o};
    }

    CLI::Option* addScene(CLI::App& command, std::string& scene) {
        return command.add_option("SCENE", scene, "A .gltf or .glb file");
    }

    CLI::Option* addStoredBake(CLI::App& command, std::string& bake) {
        return command.add_option("--bake", bake, "Use this bake in place of a fresh one")->type_name("FILE.lsao");
    }

    CLI::Option* addShotFolder(CLI::App& command, std::string& folder, const char* help) {
        return command.add_option("--shots", folder, help)->type_name("DIR");
    }

    void addInfo() {
        const auto [command, o] = add("info", runInfo, "List a scene's areas, portals, scene boxes and cameras",
                                      "  lighttight info house.glb --json");
        addScene(command, o.scene)->required();
        command.add_flag("--json", o.json, "Print JSON");
    }

    void addBake() {
        const auto [command, o] = add("bake", runBake, "Bake a scene's ambient light to a file",
                                      "  lighttight bake house.glb -o house.lsao --set bake.cellSize=0.5");
        addScene(command, o.scene)->required();
        command.add_option("-o,--output", o.output, "The file to write")->type_name("FILE.lsao")->required();
    }

    static void addOpen(CLI::App& command, std::vector<std::string>& doors) {
        command.add_option("--open", doors, "Set how open a door is, from 0 to 1; it may be given again")
            ->type_name("NAME=FRACTION")
            ->allow_extra_args(false);
    }

    static void addLamp(CLI::App& command, std::vector<std::string>& groups) {
        command.add_option("--lamp", groups, "Multiply a lamp group's light; 0 is off, and it may be given again")
            ->type_name("GROUP=FACTOR")
            ->allow_extra_args(false);
    }

    void addProbe() {
        const auto [command, o] = add("probe", runProbe, "Print the ambient, the light and the area at given points",
                                      "  echo '[{\"position\": [2, 0, 2], \"normal\": [0, 1, 0]}]' > points.json\n"
                                      "  lighttight probe house.glb --points points.json\n"
                                      "  lighttight probe house.glb --points points.json --reference physical\n"
                                      "  lighttight probe --bake house.lsao --points points.json");
        addScene(command, o.scene);
        command.add_option("--points", o.points, R"(A JSON array of {"position", "normal"})")
            ->type_name("FILE")
            ->required();
        command.add_option("--reference", o.reference, "Path-trace the points in place of a bake")
            ->check(CLI::IsMember({"portal", "physical"}))
            ->excludes(addStoredBake(command, o.bake));
        command.add_option("--time", o.time, "Pose the doors as the animations have them at this second")
            ->type_name("T")
            ->check(CLI::Range(0.0, 1e6));
        addOpen(command, o.open);
        addLamp(command, o.lamps);
    }

    void addCamera(CLI::App& command, CameraOptions& o) {
        CLI::Option* named =
            command.add_option("--camera", o.name, "A bookmark, one of the scene's cameras, follow or overview")
                ->type_name("NAME");
        CLI::Option* eye = command.add_option("--eye", o.eye, "Put the camera here")
                               ->type_name("X,Y,Z")
                               ->delimiter(',')
                               ->expected(3)
                               ->allow_extra_args(false);
        CLI::Option* target = command.add_option("--target", o.target, "And point it here")
                                  ->type_name("X,Y,Z")
                                  ->delimiter(',')
                                  ->expected(3)
                                  ->allow_extra_args(false);
        eye->needs(target)->excludes(named);
        target->needs(eye);
        std::string views = "What to show:";
        for (const ViewInfo& view : kViews) views += " " + std::string{view.name};
        command.add_option("--view", o.view, views)->type_name("VIEW");
    }

    void addRender() {
        const auto [command, o] =
            add("render", runRender, "Draw a picture, or a folder of frames",
                "  lighttight render house.glb -o cellar.png --camera cellar --set render.exposure=6\n"
                "  lighttight render house.glb -o error.exr --view error --eye 2,1.6,2 --target 5,1,2\n"
                "  lighttight render shrine.glb -o frames --fps 30 --seconds 2");
        addScene(command, o.scene)->required();
        command.add_option("-o,--output", o.output, "A .png, an .exr, or a folder for the frames")
            ->type_name("OUT")
            ->required();
        command.add_option("--size", o.size, "In pixels")->type_name("WxH")->capture_default_str();
        addCamera(command, o.camera);
        command.add_option("--time", o.time, "Play from 0 to this second first")->type_name("T");
        addOpen(command, o.open);
        addLamp(command, o.lamps);
        command.add_option("--fps", o.fps, "Write frames at this rate")->type_name("N");
        command.add_option("--seconds", o.seconds, "And for this long")->type_name("S");
        addStoredBake(command, o.bake);
    }

    CLI::Option* addCaptures(CLI::App& command, CaptureOptions& o) {
        CLI::Option* captures =
            command.add_option("--capture", o.captures, "A video of one shot, or its numbered frames and their rate")
                ->type_name("FILE|DIR@FPS")
                ->allow_extra_args(false);
        command.add_option("--range", o.range, "Compare only these seconds of the first capture")
            ->type_name("FROM:TO")
            ->needs(captures);
        command
            .add_option("--mask", o.masks, "Leave out a HUD: a rectangle in pixels, or a picture that is white over it")
            ->type_name("X,Y,W,H|FILE")
            ->allow_extra_args(false)
            ->needs(captures);
        command.add_option("--effect", o.effects, "Which effects to judge")->capture_default_str()->needs(captures);
        return captures;
    }

    void addValidate() {
        const auto [command, o] =
            add("validate", runValidate, "Find light leaks, and effects that change with the frame rate",
                "  lighttight validate house.glb --report results\n"
                "  lighttight validate levels/*.glb --check leaks --baseline known.json\n"
                "  lighttight validate house.glb --shots shots --report results\n"
                "  lighttight validate --capture slow.mp4 --capture fast.mp4 --mask 0,980,1920,100\n"
                "  lighttight validate --capture slow@30 --capture fast@120");
        command.add_option("SCENE", o.scenes, ".gltf or .glb files");
        command.add_option("--check", o.checks, "What to check: leaks, timing or, by default, both");
        addShotFolder(command, o.shots, "Check another engine's pictures in this folder, and by default nothing else");
        command.add_option("--report", o.report, "Write report.json, junit.xml and index.html here")->type_name("DIR");
        command.add_option("--baseline", o.baseline, "Fail only on findings that this report lacks")
            ->type_name("REPORT.json");
        addCaptures(command, o.footage);
        addStoredBake(command, o.bake);
    }

    void addShots() {
        const auto [command, o] =
            add("shots", runShots, "Choose cameras from which to check another engine's light",
                "  lighttight shots house.glb -o shots\n  lighttight validate house.glb --shots shots");
        addScene(command, o.scene)->required();
        command.add_option("-o,--output", o.output, "Write shots.json and cameras.glb here")
            ->type_name("DIR")
            ->required();
        command.add_option("--count", o.count, "The most cameras")
            ->transform(withoutLeadingZeros)
            ->check(CLI::Range(2, 9999))
            ->capture_default_str();
        command.add_option("--size", o.size, "Of the pictures")->type_name("WxH")->capture_default_str();
        command
            .add_option("--shows", o.shows, "The light on white surfaces, or the final picture in their own materials")
            ->check(CLI::IsMember({"light", "final"}))
            ->capture_default_str();
    }

    void addInfer() {
        const auto [command, o] =
            add("infer", runInfer, "Write a scene with areas, portals and scene boxes found from its geometry",
                "  lighttight infer house.glb -o tagged.glb\n  lighttight infer house.glb -o for-blender.glb --named");
        addScene(command, o.scene)->required();
        command.add_option("-o,--output", o.output, "A .glb or .gltf")->type_name("OUT")->required();
        command.add_flag("--named", o.named, "Write meshes named VIS_, PORTAL_ and SCENEBOX_, which Blender keeps");
        command.add_flag("--overwrite", o.overwrite, "Allow OUT to be the scene itself");
    }

    void addExport() {
        const auto [command, o] =
            add("export", runExport, "Write a level, its bake and our add-on as a Godot or three.js project",
                "  lighttight export house.glb --engine godot -o game\n"
                "  lighttight export house.glb --engine three -o site --bake house.lsao");
        addScene(command, o.scene)->required();
        command.add_option("--engine", o.engine, "Whose project it is")
            ->check(CLI::IsMember({"godot", "three"}))
            ->required();
        command.add_option("-o,--output", o.output, "A new folder, or a project's")->type_name("DIR")->required();
        command.add_option("--name", o.name, "The level's folder there; by default the scene's name")
            ->type_name("NAME");
        command.add_flag("--in-place", o.inPlace,
                         "Write only the light and the add-on, for a game that has the meshes");
        addStoredBake(command, o.bake);
    }

    void addPlug() {
        const auto [command, o] =
            add("plug", runPlug, "Write a scene with a small mesh in each crack, and check that they are closed",
                "  lighttight plug house.glb -o tight.glb\n  lighttight plug house.glb -o plugs.glb --only-plugs");
        addScene(command, o.scene)->required();
        command.add_option("-o,--output", o.output, "A .glb or .gltf")->type_name("OUT")->required();
        command.add_option("--finding", o.findings, "Plug only this crack; it may be given more than once")
            ->type_name("ID")
            ->allow_extra_args(false);
        CLI::Option* alone = command.add_flag("--only-plugs", o.onlyPlugs,
                                              "Write the plugs alone, to add to the level in its own editor");
        command.add_flag("--overwrite", o.overwrite, "Allow OUT to be the scene itself")->excludes(alone);
    }

    void addAccept() {
        const auto [command, o] =
            add("accept", runAccept, "Let findings stay, with a reason, in the scene's side file",
                "  lighttight accept house.glb crack-1a2b3c4d --reason 'an arrow slit'\n"
                "  lighttight accept house.glb --kind crack --node 'door_*' --reason 'the gaps round doors'");
        addScene(command, o.scene)->required();
        CLI::Option* ids = command.add_option("ID", o.findings, "The findings' IDs");
        addShotFolder(command, o.shots, "The pictures that the findings are in, as for validate");
        command.add_option("--kind", o.kind, "Or a rule: all findings of this kind")->type_name("KIND")->excludes(ids);
        command.add_option("--node", o.node, "On nodes that fit this, with * ? and []")
            ->type_name("PATTERN")
            ->excludes(ids);
        command.add_option("--area", o.area, "In areas that fit this")->type_name("PATTERN")->excludes(ids);
        command
            .add_option("--report", o.report, "Take the findings from this report, and do not check the scene again")
            ->type_name("DIR")
            ->needs(ids);
        command.add_option("--baseline", o.baseline, "The baseline against which the findings were made")
            ->type_name("REPORT.json")
            ->needs(ids)
            ->excludes("--report");
        command.add_option("--reason", o.reason, "Why they may stay")->required();
    }

    void addView() {
        const auto [command, o] = add("view", runView, "Open the viewer; with no scene, on the shrine",
                                      "  lighttight view\n  lighttight view house.glb --camera cellar --view ambient\n "
                                      " lighttight view --capture slow.mp4 --capture fast.mp4");
        CLI::Option* scene = addScene(command, o.scene);
        addCaptures(command, o.footage)->excludes(scene)->excludes(addStoredBake(command, o.bake));
        addShotFolder(command, o.shots, "Check another engine's pictures in this folder too")->needs(scene);
        command.add_option("--size", o.size, "The window's; by default, as it was left")->type_name("WxH");
        addCamera(command, o.camera);
    }

    CLI::Option* addTownFlags(CLI::App& command, TownPlanOptions& o, const char* fractionFlag, const char* meaning) {
        command.add_option("--seed", o.seed, "The town's")->transform(withoutLeadingZeros)->capture_default_str();
        command.add_option("--faults", o.faults, "How many leaks to plant in it")
            ->transform(withoutLeadingZeros)
            ->type_name("N");
        command.add_flag("--doors", o.doors, "Make a door of each doorway");
        return command.add_option(fractionFlag, o.fraction, meaning)
            ->type_name("SHARE")
            ->check(CLI::Range(0.0001, 1.0));
    }

    void addTown() {
        const auto [command, o] = add("town", runTown, "Write a generated town of up to a square kilometre",
                                      "  lighttight town -o town.glb --share 0.01 --faults 6");
        command.add_option("-o,--output", o.output, "The file to write")->type_name("OUT.glb")->required();
        addTownFlags(command, o.town, "--share", "Of the full town; by default 1");
    }

    void addBench() {
        const auto [command, o] =
            add("bench", runBench, "Time the generators, a bake, the leak check and a frame",
                "  lighttight bench\n  lighttight bench --town 0.01 --parts bake,error,leaks,frame\n  "
                "lighttight bench clinic.glb --parts generators --set bake.cellSize=0.25");
        CLI::Option* scene = addScene(command, o.scene);
        addTownFlags(command, o.town, "--town", "Time this fraction of the generated town")->excludes(scene);
        command.add_option("--parts", o.parts, "Any of generators, bake, error, leaks, frame, edit, start and infer")
            ->capture_default_str();
        command.add_option("--size", o.size, "The frame's size")->type_name("WxH")->capture_default_str();
        command.add_flag("--json", o.json, "Print JSON");
    }

    void addSettings() {
        const auto [command, o] = add("settings", runSettings, "List the settings",
                                      "  lighttight settings\n  lighttight settings house.glb --json > mine.json");
        addScene(command, o.scene);
        command.add_flag("--json", o.json, "Print the values in force, as a file for --settings");
    }

    CLI::App app_{"Lighttight bakes leak-free ambient light for glTF levels, shows it, and finds the leaks.",
                  "lighttight"};
    std::function<int()> run_;
};

/// Whether the words are those of a double click on the program, or of files dropped on it.
bool comesFromDesktop(const std::vector<std::string>& words) {
    return platform::wasStartedFromDesktop() && (words.empty() || std::filesystem::path{words[0]}.is_absolute());
}

}  // namespace
}  // namespace lt::cli

int main(int count, char** words) {
    using namespace lt::cli;
    std::vector<std::string> arguments = lt::platform::startProgram(count, words);
    const bool isFromDesktop = comesFromDesktop(arguments);
    if (isFromDesktop) {
        lt::platform::leaveConsole();
        arguments.resize(std::min<size_t>(arguments.size(), 1));
        arguments.insert(arguments.begin(), "view");
    }
    try {
        return CommandLine{}.run(arguments);
    } catch (const std::exception& error) {
        const lt::Failure failure = lt::failureOf(error);
        printError(failure.message);
        if (isFromDesktop) lt::platform::showErrorBox(failure.message);
        return int(failure.cause);
    }
}
