#pragma once

#include <functional>
#include <map>

#include "scene/scene.h"
#include "scene/tags/side_file.h"

namespace lt {

/// Finds the nodes that the entries of a side file's "nodes" stand for. An entry's key is a name, and it stands for all
/// nodes of that name. One that has "node" and "near" stands for a single node: of the volumes on nodes of that name,
/// the one whose middle is nearest to the point. So it outlives an export that reorders them.
class SideNodes {
public:
    /// The middle of the node's own volume of that kind in the file's units, if it has one.
    using MiddleOf = std::function<std::optional<dvec3>(int node, VolumeKind)>;

    /// It fills the scene's `singledOut`, and warns of entries that fit no node. Throws InputError.
    SideNodes(Scene& scene, const SideFile& side, const MiddleOf& middleOf);

    /// The side file's say on a node's tag: nothing, an object, or null to remove the tag.
    const Json* tagOf(int node, const std::string& extension) const;

private:
    void singleOut(const std::string& key, const Json& entry, const MiddleOf& middleOf);

    Scene& scene_;
    const SideFile& side_;
};

inline bool singlesOutNode(const Json& entry) {
    return entry.contains("near");
}

}  // namespace lt
