#pragma once

#include <optional>
#include <string>
#include <vector>

namespace lt::cli {

constexpr int kClean = 0;
constexpr int kFoundErrors = 1;
constexpr int kBadInput = 2;
constexpr int kMachineCannot = 3;

/// The flags of all commands. main.cpp says which command takes which.
struct Arguments {
    std::string scene;
    std::vector<std::string> scenes;
    std::vector<std::string> assignments;
    std::vector<std::string> settingsFiles;
    std::string output;
    std::string bake;
    std::string points;
    std::string reference;
    std::string size = "1280x720";
    std::string windowSize;
    std::string camera;
    std::vector<double> eye;
    std::vector<double> target;
    std::string view = "final";
    std::string report;
    std::string checks = "leaks,timing";
    std::string baseline;
    std::string finding;
    std::string reason;
    std::vector<std::string> captures;
    std::string parts = "generators,bake,error,leaks,frame";
    double time = 0;
    std::optional<double> fps;
    std::optional<double> seconds;
    std::optional<double> townShare;
    std::optional<size_t> faults;
    unsigned seed = 1;
    bool json = false;
    bool named = false;
    bool overwrite = false;
    bool quiet = false;
};

/// Each returns the exit status, or throws InputError or MachineError.
int runView(const Arguments& arguments);
int runInfo(const Arguments& arguments);
int runBake(const Arguments& arguments);
int runProbe(const Arguments& arguments);
int runRender(const Arguments& arguments);
int runValidate(const Arguments& arguments);
int runInfer(const Arguments& arguments);
int runAccept(const Arguments& arguments);
int runTown(const Arguments& arguments);
int runBench(const Arguments& arguments);
int runSettings(const Arguments& arguments);

}  // namespace lt::cli
