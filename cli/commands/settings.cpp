#include <nlohmann/json.hpp>

#include "cli/console.h"
#include "cli/inputs.h"

namespace lt::cli {

int runSettings(const SettingsOptions& options) {
    const Settings settings = settingsFor(options.scene, options);
    print(options.json ? formatJson(settingsToJson(settings)) : settingsTable());
    return kClean;
}

}  // namespace lt::cli
