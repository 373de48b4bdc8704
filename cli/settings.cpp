#include <nlohmann/json.hpp>

#include "cli/console.h"
#include "cli/inputs.h"

namespace lt::cli {

int runSettings(const Arguments& arguments) {
    const Settings settings = settingsFor(arguments.scene, arguments);
    print(arguments.json ? formatJson(settingsToJson(settings)) : settingsTable());
    return kClean;
}

}  // namespace lt::cli
