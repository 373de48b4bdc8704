#pragma once

#include "bake/cells/host_cells.h"

namespace lt {

/// Each cell's last report, or zeros if it got no lines.
class LastReports {
public:
    explicit LastReports(size_t cells) : reports_(cells) {}

    void add(std::span<const uint> cells, std::span<const CellReport> reports) {
        parallelFor(reports.size(), [&](size_t i) { reports_[cells[i]] = reports[i]; });
    }
    const CellReport& operator[](size_t cell) const { return reports_[cell]; }

private:
    std::vector<CellReport> reports_;
};

/// Blends each noisy cell with its neighbours of the same grid, so never with another area's.
CellColors denoiseColors(const CellPlan& plan, CellColors colors, const LastReports& reports);

/// The same for the ambient's cell words. In a bake that has only begun, the noise is not known yet: with `isEarly`,
/// all the rooms' cells count as noisy.
std::vector<uint> denoiseAmbient(const CellPlan& plan, std::vector<uint> words, const LastReports& reports,
                                 bool isEarly);

}  // namespace lt
