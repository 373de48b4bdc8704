#pragma once

#include "validation/finding.h"

namespace lt::viewer {

enum class Grouping { None, Kind, Mesh, Room };
constexpr std::array<const char*, 4> kGroupingNames{"worst first", "by kind", "by mesh", "by room"};

/// Which findings are on show, and in what order. An empty field lets all through.
struct FindingFilter {
    std::optional<FindingKind> kind;
    std::string standing;
    std::string area;
    std::string search;  ///< in any letter case, in the ID, the message, the nodes and the areas
    Grouping grouping = Grouping::None;

    bool passes(const Finding& finding) const;
    /// The name of its group.
    std::string groupOf(const Finding& finding) const;
    /// Those that pass, group after group. Groups come in the order of their worst findings.
    std::vector<const Finding*> arrange(const std::vector<Finding>& findings) const;
};

}  // namespace lt::viewer
