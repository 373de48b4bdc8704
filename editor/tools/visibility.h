#pragma once

#include "scene/scene.h"

namespace lt::viewer {

/// By instance; null if none is hidden.
using HiddenInstances = std::shared_ptr<const std::vector<bool>>;

/// All that the user has taken out of the picture. The bake, the checks and the shadows keep it.
struct Cutaway {
    float height = kInfinity;
    HiddenInstances hidden;

    bool hides(size_t instance) const { return hidden && (*hidden)[instance]; }
};

/// Which of a scene's nodes are hidden. Each change acts on a node with all that is under it.
class Visibility {
public:
    /// Carries what is hidden over to an edited or newly exported scene, by the nodes' names.
    void follow(std::shared_ptr<const Scene> scene);

    bool isHidden(int node) const { return nodes_[node]; }
    void setHidden(const std::vector<int>& nodes, bool hidden);
    /// Hides all others.
    void isolate(const std::vector<int>& nodes);
    void showAll();

    const HiddenInstances& instances() const { return instances_; }

private:
    void listInstances();

    std::shared_ptr<const Scene> scene_;
    std::vector<bool> nodes_;
    HiddenInstances instances_;
};

/// By node: whether it is one of `nodes`, or under one.
std::vector<bool> nodesUnder(const Scene& scene, const std::vector<int>& nodes);

}  // namespace lt::viewer
