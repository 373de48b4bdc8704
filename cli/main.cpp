#include <CLI/CLI.hpp>
#include <cstdio>

#include <csignal>
#include "base/error.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "render/views.h"

namespace lt::cli {
namespace {

using Run = int (*)(const Arguments&);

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
            "Exit status: 0 done and clean, 1 validation found errors, 2 bad input or usage, 3 the machine cannot do "
            "it.");
        app_.require_subcommand(0, 1);
        addView();
        addInfo();
        addBake();
        addProbe();
        addRender();
        addValidate();
        addInfer();
        addAccept();
        addTown();
        addBench();
        addSettings();
    }

    int run(int count, char** words) {
        try {
            app_.parse(count, words);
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
        if (a_.quiet) beQuiet();
        return run_(a_);
    }

private:
    CLI::App& add(const char* name, Run chosen, const char* summary, const std::string& examples) {
        CLI::App& command = *app_.add_subcommand(name, summary);
        command.footer("Examples:\n" + examples)->callback([this, chosen] { run_ = chosen; });
        command.add_option("--set", a_.assignments, "Change a setting; 'lighttight settings' lists them")
            ->type_name("KEY=VALUE")
            ->allow_extra_args(false);
        command.add_option("--settings", a_.settingsFiles, "Read settings from a JSON file")
            ->type_name("FILE")
            ->allow_extra_args(false);
        command.add_flag("-q,--quiet", a_.quiet, "Show no progress");
        return command;
    }

    CLI::Option* addScene(CLI::App& command) { return command.add_option("SCENE", a_.scene, "A .gltf or .glb file"); }

    CLI::Option* addStoredBake(CLI::App& command) {
        return command.add_option("--bake", a_.bake, "Use this bake in place of a fresh one")->type_name("FILE.lsao");
    }

    void addInfo() {
        CLI::App& command = add("info", runInfo, "List a scene's areas, portals, scene boxes and cameras",
                                "  lighttight info house.glb --json");
        addScene(command)->required();
        command.add_flag("--json", a_.json, "Print JSON");
    }

    void addBake() {
        CLI::App& command = add("bake", runBake, "Bake a scene's ambient light to a file",
                                "  lighttight bake house.glb -o house.lsao --set bake.cellSize=0.5");
        addScene(command)->required();
        command.add_option("-o,--output", a_.output, "The file to write")->type_name("FILE.lsao")->required();
    }

    void addProbe() {
        CLI::App& command = add("probe", runProbe, "Print the ambient and the area at given points",
                                "  echo '[{\"position\": [2, 0, 2], \"normal\": [0, 1, 0]}]' > points.json\n"
                                "  lighttight probe house.glb --points points.json\n"
                                "  lighttight probe house.glb --points points.json --reference physical\n"
                                "  lighttight probe --bake house.lsao --points points.json");
        addScene(command);
        command.add_option("--points", a_.points, R"(A JSON array of {"position", "normal"})")
            ->type_name("FILE")
            ->required();
        command.add_option("--reference", a_.reference, "Path-trace the points in place of a bake")
            ->check(CLI::IsMember({"portal", "physical"}))
            ->excludes(addStoredBake(command));
    }

    void addCamera(CLI::App& command) {
        CLI::Option* named =
            command.add_option("--camera", a_.camera, "One of the scene's cameras, follow or overview")
                ->type_name("NAME");
        CLI::Option* eye = command.add_option("--eye", a_.eye, "Put the camera here")
                               ->type_name("X,Y,Z")
                               ->delimiter(',')
                               ->expected(3)
                               ->allow_extra_args(false);
        CLI::Option* target = command.add_option("--target", a_.target, "And point it here")
                                  ->type_name("X,Y,Z")
                                  ->delimiter(',')
                                  ->expected(3)
                                  ->allow_extra_args(false);
        eye->needs(target)->excludes(named);
        target->needs(eye);
        std::string views = "What to show:";
        for (const ViewInfo& view : kViews) views += " " + std::string{view.name};
        command.add_option("--view", a_.view, views)->type_name("VIEW");
    }

    void addRender() {
        CLI::App& command = add("render", runRender, "Draw a picture, or a folder of frames",
                                "  lighttight render house.glb -o cellar.png --camera cellar --set render.exposure=6\n"
                                "  lighttight render house.glb -o error.exr --view error --eye 2,1.6,2 --target 5,1,2\n"
                                "  lighttight render shrine.glb -o frames --fps 30 --seconds 2");
        addScene(command)->required();
        command.add_option("-o,--output", a_.output, "A .png, an .exr, or a folder for the frames")
            ->type_name("OUT")
            ->required();
        command.add_option("--size", a_.size, "In pixels")->type_name("WxH")->capture_default_str();
        addCamera(command);
        command.add_option("--time", a_.time, "Play from 0 to this second first")->type_name("T");
        command.add_option("--fps", a_.fps, "Write frames at this rate")->type_name("N");
        command.add_option("--seconds", a_.seconds, "And for this long")->type_name("S");
        addStoredBake(command);
    }

    void addValidate() {
        CLI::App& command =
            add("validate", runValidate, "Find light leaks, and effects that change with the frame rate",
                "  lighttight validate house.glb --report results\n"
                "  lighttight validate levels/*.glb --check leaks --baseline known.json\n"
                "  lighttight validate --capture slow@30 --capture fast@120");
        command.add_option("SCENE", a_.scenes, ".gltf or .glb files");
        command.add_option("--check", a_.checks, "What to check")->capture_default_str();
        command.add_option("--report", a_.report, "Write report.json, junit.xml and index.html here")->type_name("DIR");
        command.add_option("--baseline", a_.baseline, "Fail only on findings that this report lacks")
            ->type_name("REPORT.json");
        command.add_option("--capture", a_.captures, "Numbered frames of one shot, and their rate")
            ->type_name("DIR@FPS")
            ->allow_extra_args(false);
        addStoredBake(command);
    }

    void addInfer() {
        CLI::App& command =
            add("infer", runInfer, "Write a scene with areas, portals and scene boxes found from its geometry",
                "  lighttight infer house.glb -o tagged.glb\n  lighttight infer house.glb -o for-blender.glb --named");
        addScene(command)->required();
        command.add_option("-o,--output", a_.output, "A .glb or .gltf")->type_name("OUT")->required();
        command.add_flag("--named", a_.named, "Write meshes named VIS_, PORTAL_ and SCENEBOX_, which Blender keeps");
        command.add_flag("--overwrite", a_.overwrite, "Allow OUT to be the scene itself");
    }

    void addAccept() {
        CLI::App& command = add("accept", runAccept, "Let a finding stay, with a reason, in the scene's side file",
                                "  lighttight accept house.glb crack-1a2b3c4d --reason 'an arrow slit'");
        addScene(command)->required();
        command.add_option("ID", a_.finding, "The finding's ID")->required();
        command.add_option("--reason", a_.reason, "Why it may stay")->required();
    }

    void addView() {
        CLI::App& command = add("view", runView, "Open the viewer; with no scene, on the shrine",
                                "  lighttight view\n  lighttight view house.glb --camera cellar --view ambient");
        addScene(command);
        command.add_option("--size", a_.windowSize, "The window's; by default, as it was left")->type_name("WxH");
        addCamera(command);
    }

    CLI::Option* addTownFlags(CLI::App& command, const char* shareFlag, const char* meaning) {
        command.add_option("--seed", a_.seed, "The town's")->capture_default_str();
        command.add_option("--faults", a_.faults, "How many leaks to plant in it")->type_name("N");
        return command.add_option(shareFlag, a_.townShare, meaning)->type_name("SHARE")->check(CLI::Range(0.0001, 1.0));
    }

    void addTown() {
        CLI::App& command = add("town", runTown, "Write a generated town of up to a square kilometre",
                                "  lighttight town -o town.glb --share 0.01 --faults 6");
        command.add_option("-o,--output", a_.output, "The file to write")->type_name("OUT.glb")->required();
        addTownFlags(command, "--share", "Of the full town; by default 1");
    }

    void addBench() {
        CLI::App& command = add("bench", runBench, "Time the generators, a bake, the leak check and a frame",
                                "  lighttight bench\n  lighttight bench --town 0.01 --parts bake,error,leaks,frame\n  "
                                "lighttight bench clinic.glb --parts generators --set bake.cellSize=0.25");
        CLI::Option* scene = addScene(command);
        addTownFlags(command, "--town", "Time this share of the generated town")->excludes(scene);
        command.add_option("--parts", a_.parts, "Any of generators, bake, error, leaks, frame and edit")
            ->capture_default_str();
        command.add_option("--size", a_.size, "The frame's size")->type_name("WxH")->capture_default_str();
        command.add_flag("--json", a_.json, "Print JSON");
    }

    void addSettings() {
        CLI::App& command = add("settings", runSettings, "List the settings",
                                "  lighttight settings\n  lighttight settings house.glb --json > mine.json");
        addScene(command);
        command.add_flag("--json", a_.json, "Print the values in force, as a file for --settings");
    }

    CLI::App app_{"Lighttight bakes leak-free ambient light for glTF levels, shows it, and finds the leaks.",
                  "lighttight"};
    Arguments a_;
    Run run_ = nullptr;
};

int fail(int status, const char* message) {
    complain(message);
    return status;
}

}  // namespace
}  // namespace lt::cli

int main(int count, char** words) {
    using namespace lt::cli;
    std::signal(SIGXFSZ, SIG_IGN);  // a write past the limit on file size then fails as on a full disk
    try {
        return CommandLine{}.run(count, words);
    } catch (const lt::InputError& error) {
        return fail(kBadInput, error.what());
    } catch (const std::bad_alloc&) {
        return fail(kMachineCannot, "out of memory; raise bake.cellSize or lower bake.memoryBudget");
    } catch (const std::exception& error) {
        return fail(kMachineCannot, error.what());
    }
}
