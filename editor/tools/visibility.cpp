#include "editor/tools/visibility.h"

namespace lt::viewer {

std::vector<bool> nodesUnder(const Scene& scene, const std::vector<int>& nodes) {
    std::vector<bool> under(scene.nodes.size());
    for (const int node : nodes) under[node] = true;
    for (size_t i = 0; i < under.size(); ++i)
        if (scene.nodes[i].parent >= 0 && under[scene.nodes[i].parent]) under[i] = true;
    return under;
}

void Visibility::follow(std::shared_ptr<const Scene> scene) {
    std::map<std::string, std::vector<bool>> byName;  // each name's nodes, the last first
    for (size_t i = instances_ && scene_->path == scene->path ? nodes_.size() : 0; i-- > 0;)
        byName[scene_->nodes[i].name].push_back(nodes_[i]);
    scene_ = std::move(scene);
    nodes_.assign(scene_->nodes.size(), false);
    for (size_t i = 0; i < nodes_.size(); ++i) {
        const auto namesakes = byName.find(scene_->nodes[i].name);
        if (namesakes == byName.end() || namesakes->second.empty()) continue;
        nodes_[i] = namesakes->second.back();
        namesakes->second.pop_back();
    }
    listInstances();
}

void Visibility::setHidden(const std::vector<int>& nodes, bool hidden) {
    const std::vector<bool> under = nodesUnder(*scene_, nodes);
    for (size_t i = 0; i < under.size(); ++i)
        if (under[i]) nodes_[i] = hidden;
    listInstances();
}

void Visibility::isolate(const std::vector<int>& nodes) {
    nodes_.assign(nodes_.size(), true);
    setHidden(nodes, false);
}

void Visibility::showAll() {
    nodes_.assign(nodes_.size(), false);
    listInstances();
}

void Visibility::listInstances() {
    std::vector<bool> hidden;
    hidden.reserve(scene_->instances.size());
    for (const Instance& instance : scene_->instances) hidden.push_back(nodes_[instance.node]);
    instances_ =
        std::ranges::count(hidden, true) > 0 ? std::make_shared<std::vector<bool>>(std::move(hidden)) : nullptr;
}

}  // namespace lt::viewer
