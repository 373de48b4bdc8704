#pragma once

#include "scene/scene.h"
#include "scene/tags/look.h"
#include "scene/tags/side_file.h"

namespace lt {

/// Names a volume in a way that outlasts an edit or a new export.
struct VolumeRef {
    VolumeKind kind = VolumeKind::Area;
    std::string name;
    std::string node;

    bool operator==(const VolumeRef&) const = default;
};

/// The box round a volume, turned with it.
struct Placement {
    mat3 axes{1};
    vec3 centre{0};
    vec3 size{1};

    bool operator==(const Placement&) const = default;
    vec3 corner(int index) const { return centre + axes * Box{-size / 2.0f, size / 2.0f}.corner(index); }
};

size_t volumeCount(const Scene& scene, VolumeKind kind);
const Volume& volumeAt(const Scene& scene, VolumeKind kind, size_t index);
VolumeRef refTo(const Scene& scene, VolumeKind kind, size_t index);
/// Its index among those of its kind.
std::optional<size_t> findVolume(const Scene& scene, const VolumeRef& ref);
Placement placementOf(const Volume& volume);

/// Edits the side file that a scene was tagged with. The scene's own file is never touched, so edits outlive its next
/// export. Each throws InputError if it cannot be done.
class VolumeEditor {
public:
    VolumeEditor(const Scene& scene, SideFile& side) : scene_{scene}, side_{side} {}

    VolumeRef add(VolumeKind kind, const Placement& placement, Json keys);
    /// Moves, turns and stretches it, and keeps its shape.
    void place(const VolumeRef& ref, const Placement& to);
    /// A null value removes its key.
    void setKeys(const VolumeRef& ref, const Json& keys);
    /// Portals that name an area follow it.
    void rename(const VolumeRef& ref, const std::string& name);
    void remove(const VolumeRef& ref);

private:
    size_t indexOf(const VolumeRef& ref) const;
    /// The portals whose `joins` would name nothing without this volume.
    std::vector<size_t> portalsNaming(const VolumeRef& ref) const;
    Json& overrideOf(const Volume& volume, VolumeKind kind);
    std::string freshName(const std::string& stem) const;

    const Scene& scene_;
    SideFile& side_;
};

}  // namespace lt
