#pragma once

#include <set>

#include "editor/viewport.h"

namespace lt::viewer {

/// The scene's nodes as a tree, and which of them are selected.
struct Outliner {
    struct Row {
        int node;
        int depth;
        bool hasChildren;
        int lamp = -1;  ///< in Scene::lamps, for a row that is no node's
    };

    Viewport& viewport;
    std::vector<int> selected;
    std::set<int> expanded;
    std::string search;
    bool scrollsToSelected = false;

    std::vector<Segment> outline;  ///< of the selected nodes
    Box bounds;                    ///< likewise
    std::shared_ptr<const SceneFile> file;
};

/// The nodes that hold something to draw, as far as the tree is expanded; or those that the search finds. The lamps
/// follow.
std::vector<Outliner::Row> rowsOf(const Outliner& outliner);
/// If it `adds`, the others stay selected, and one that was selected is no longer.
void selectNode(Outliner& outliner, std::optional<int> node, bool adds);
void selectNodes(Outliner& outliner, std::vector<int> nodes);
/// A new file has other nodes, so nothing stays selected.
void followFile(Outliner& outliner);

}  // namespace lt::viewer
