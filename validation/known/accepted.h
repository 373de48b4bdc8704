#pragma once

#include "validation/known/known_faults.h"

namespace lt {

/// Lets the finding stay. Its places are recorded, so that it is known again, and no longer excused once it has grown.
void accept(SideFile& side, const Finding& finding, const std::string& reason, const Landmarks& landmarks);

/// The same for a finding, or one of its places, that a report.json has. `findings` are those of the side file's scene.
/// If none has the ID, it is accepted with no record, and the result is false. Throws Json::exception.
bool accept(SideFile& side, const std::string& id, const std::string& reason, const Json& findings);

/// Gives each finding the side file's reason why it may stay, by its ID or by a rule, or none. Returns the side file's
/// IDs that match no finding.
std::vector<std::string> markAccepted(std::vector<Finding>& findings, const SideFile& side, const Landmarks& landmarks);

}  // namespace lt
