#include "viewer/outliner.h"

#include "base/text.h"

namespace lt::viewer {

std::vector<Outliner::Row> rowsOf(const Outliner& outliner) {
    const Scene& scene = outliner.viewport.instance().ready->scene();
    std::vector<bool> holdsMesh(scene.nodes.size());
    for (const Instance& instance : scene.instances)
        for (int node = instance.node; node >= 0 && !holdsMesh[node]; node = scene.nodes[node].parent)
            holdsMesh[node] = true;

    std::vector<Outliner::Row> rows;
    const std::string wanted = lowerCase(outliner.search);
    std::map<int, std::vector<int>> children;
    for (int node = 0; node < int(scene.nodes.size()); ++node) {
        if (!holdsMesh[node]) continue;
        if (wanted.empty())
            children[scene.nodes[node].parent].push_back(node);
        else if (lowerCase(scene.nodes[node].name).find(wanted) != std::string::npos)
            rows.push_back({node, 0, false});
    }
    std::vector<Outliner::Row> open{{-1, -1, true}};
    while (!open.empty()) {
        const Outliner::Row row = open.back();
        open.pop_back();
        if (row.node >= 0) rows.push_back(row);
        if (row.node >= 0 && !(row.hasChildren && outliner.expanded.contains(row.node))) continue;
        const std::vector<int>& own = children[row.node];
        for (auto child = own.rbegin(); child != own.rend(); ++child)
            open.push_back({*child, row.depth + 1, children.contains(*child)});
    }
    for (int lamp = 0; lamp < int(scene.lamps.size()); ++lamp)
        if (lowerCase(scene.lamps[lamp].name).find(wanted) != std::string::npos) rows.push_back({-1, 0, false, lamp});
    return rows;
}

void selectNode(Outliner& outliner, std::optional<int> node, bool adds) {
    std::vector<int> nodes = adds ? outliner.selected : std::vector<int>{};
    if (node && std::erase(nodes, *node) == 0) nodes.push_back(*node);
    const Scene& scene = outliner.viewport.instance().ready->scene();
    for (int above = node ? scene.nodes[*node].parent : -1; above >= 0; above = scene.nodes[above].parent)
        outliner.expanded.insert(above);
    selectNodes(outliner, std::move(nodes));
    outliner.scrollsToSelected = true;
}

void selectNodes(Outliner& outliner, std::vector<int> nodes) {
    constexpr size_t kMaxEdges = 1500;
    const ViewInstance& shown = outliner.viewport.instance();
    const Level& level = shown.ready->level();
    const Scene& scene = *level.scene;
    outliner.selected = std::move(nodes);
    outliner.outline.clear();
    outliner.bounds = {};
    const std::vector<bool> under = nodesUnder(scene, outliner.selected);
    for (size_t i = 0; i < scene.instances.size(); ++i) {
        const Instance& instance = scene.instances[i];
        if (!under[instance.node]) continue;
        Box box;
        for (const Primitive& primitive : scene.meshes[instance.mesh].primitives)
            for (const Vertex& vertex : posedVertices(scene, instance, primitive, *shown.player.frame().pose))
                box.add(vertex.position);
        outliner.bounds.add(box);
        if (instance.role == Role::Static && outliner.outline.size() < kMaxEdges)
            std::ranges::copy(outlineOf(level, InstanceId(i), box.grown(0.01f)), std::back_inserter(outliner.outline));
    }
    if (outliner.outline.size() < kMaxEdges) return;
    const auto edges = boxEdges(outliner.bounds);
    outliner.outline.assign(edges.begin(), edges.end());
}

void followFile(Outliner& outliner) {
    const std::shared_ptr<const SceneFile>& file = outliner.viewport.instance().ready->file;
    if (std::exchange(outliner.file, file) == file) return;
    outliner.expanded.clear();
    selectNodes(outliner, {});
}

}  // namespace lt::viewer
