#pragma once

#include <set>

#include "scene/scene.h"
#include "scene/tags/look.h"
#include "scene/tags/new_volume.h"

namespace lt {

/// Names a volume in a way that outlasts an edit or a new export.
struct VolumeRef {
    VolumeKind kind = VolumeKind::Area;
    std::string name;
    std::string node;
    int repeat = 0;  ///< how many volumes before it have all three the same

    bool operator==(const VolumeRef&) const = default;
};

/// The box round a volume, turned with it.
struct Placement {
    mat3 axes{1};
    vec3 centre{0};
    vec3 size{1};

    bool operator==(const Placement&) const = default;
};

size_t volumeCount(const Scene& scene, VolumeKind kind);
const Volume& volumeAt(const Scene& scene, VolumeKind kind, size_t index);
VolumeRef refTo(const Scene& scene, VolumeKind kind, size_t index);
/// Its index among those of its kind.
std::optional<size_t> findVolume(const Scene& scene, const VolumeRef& ref);
/// Its axes are the ones nearest to its node's, so that a change of size does not swap them.
Placement placementOf(const Volume& volume);

/// Edits the side file that a scene was tagged with. The scene's own file is never touched, so edits outlive its next
/// export. One editor may make many edits; each throws InputError if it cannot be done. Those that give a VolumeRef
/// give the one that the volume has once the scene is tagged again.
class VolumeEditor {
public:
    VolumeEditor(const Scene& scene, SideFile& side) : scene_{scene}, side_{side} {}

    /// A box, with a name such as "portal 1".
    VolumeRef add(VolumeKind kind, const Placement& placement, Json keys);
    VolumeRef add(VolumeKind kind, const std::string& name, const PlacedShape& shape, Json keys);
    /// Moves, turns and stretches it, and keeps its shape.
    VolumeRef place(const VolumeRef& ref, const Placement& to);
    VolumeRef reshape(const VolumeRef& ref, const PlacedShape& shape);
    /// A null value removes its key.
    void setKeys(const VolumeRef& ref, const Json& keys);
    void remove(const VolumeRef& ref);

    /// The stem and a number, such that no node or volume has that name.
    std::string freshName(const std::string& stem) const;

protected:
    size_t indexOf(const VolumeRef& ref) const;
    /// The side file's entry for one of the scene's nodes, or for all that have its name.
    Json& entryByName(const std::string& node) { return side_.nodes[node]; }

private:
    /// The side file's entry for the node of one of the scene's own volumes, and for no other node.
    Json& entryOfOwn(const Volume& volume);
    /// Where one of the side file's volumes now is among them.
    size_t sideIndexOf(const Volume& volume) const;
    void untag(VolumeKind kind, const Volume& volume);
    /// The copies of an instanced volume share one tag. This gives each its own in the side file, so one can change.
    void detachCopies(VolumeKind kind, const Volume& volume);
    Json::iterator entryOfDetached(const Volume& volume);

    const Scene& scene_;
    SideFile& side_;
    std::set<const Volume*> removed_;
    std::map<const Volume*, std::string> detached_;  ///< the names of their entries
    std::map<int, std::string> singledOut_ = scene_.singledOut;
};

}  // namespace lt
