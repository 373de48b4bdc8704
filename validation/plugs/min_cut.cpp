// Edmonds and Karp's algorithm: flow is sent along shortest paths until none is left. The edges that then lead out of
// what the source still reaches are a minimum cut.
#include "validation/plugs/min_cut.h"

namespace lt {

std::vector<size_t> findMinCut(size_t nodeCount, std::span<const GraphEdge> edges, uint source, uint sink) {
    constexpr size_t kUnreached = ~size_t{0};
    // Edge i has the arcs 2i, which goes its way, and 2i + 1, which goes back.
    std::vector<double> residual;
    std::vector<std::vector<size_t>> arcsFrom(nodeCount);
    for (const GraphEdge& edge : edges) {
        for (const uint node : {edge.from, edge.to}) {
            arcsFrom[node].push_back(residual.size());
            residual.push_back(edge.capacity);
        }
    }
    const auto headOf = [&](size_t arc) { return arc % 2 == 0 ? edges[arc / 2].to : edges[arc / 2].from; };

    std::vector<size_t> arrival;  // by node, the arc that the search came by
    for (;;) {
        arrival.assign(nodeCount, kUnreached);
        arrival[source] = 0;
        std::vector<uint> queue{source};
        for (size_t next = 0; next < queue.size() && arrival[sink] == kUnreached; ++next) {
            for (const size_t arc : arcsFrom[queue[next]]) {
                if (residual[arc] <= 0 || arrival[headOf(arc)] != kUnreached) continue;
                arrival[headOf(arc)] = arc;
                queue.push_back(headOf(arc));
            }
        }
        if (arrival[sink] == kUnreached) break;
        double flow = kInfinity;
        for (uint node = sink; node != source; node = headOf(arrival[node] ^ 1))
            flow = std::min(flow, residual[arrival[node]]);
        for (uint node = sink; node != source; node = headOf(arrival[node] ^ 1)) {
            residual[arrival[node]] -= flow;
            residual[arrival[node] ^ 1] += flow;
        }
    }

    std::vector<size_t> cut;
    for (size_t i = 0; i < edges.size(); ++i)
        if ((arrival[edges[i].from] == kUnreached) != (arrival[edges[i].to] == kUnreached)) cut.push_back(i);
    return cut;
}

}  // namespace lt
