#pragma once

#include "level/barriers.h"

namespace lt {

/// Keeps what classifySides() has found, for the same surfaces with other volumes. A side is classified again only if
/// something has changed where it last asked the volumes, so the result is that of starting afresh.
class SideCache {
public:
    /// Finds what differs from the level that was last kept. `level` has its surfaces and areas.
    void compareWith(const Level& level);
    /// Of the level that was last compared.
    const Barriers& barriers() const { return *barriers_; }

    /// The side's code if it still holds, with its cuts added to `cuts`. Safe from many threads.
    std::optional<SideCode> find(size_t surface, int side, const Triangle& triangle, std::vector<Cut>& cuts) const;
    /// For a side that was not found: `asked` lies round all where its code depends on the volumes. Threads may note
    /// different sides.
    void note(size_t surface, int side, const Triangle& triangle, const Box& asked);
    /// Once every side of the level has its code.
    void keep(const Level& level);

private:
    struct Entry {
        uint64_t triangleHash = 0;
        Box asked;
        SideCode code{};
    };

    std::optional<SideCode> copy(SideCode code, std::vector<Cut>& cuts) const;

    std::unique_ptr<const Barriers> barriers_;
    std::shared_ptr<const AreaMap> map_;
    std::vector<bool> inferredAreas_;
    std::vector<Cut> cuts_;
    std::vector<std::array<Entry, 2>> entries_;  ///< by surface

    BoxTree changes_;
    std::vector<std::optional<AreaId>> areas_;  ///< what each kept area, and each kept portal, now is
    std::vector<std::optional<PortalId>> portals_;
};

}  // namespace lt
