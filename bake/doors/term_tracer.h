#pragma once

#include "bake/cell_lines.h"
#include "bake/color/lit_surfaces.h"
#include "bake/doors/brick_terms.h"
#include "level/lights/direct_light.h"

namespace lt {

/// The light that is to be split by doors: the ambient, or a colour layer.
struct DoorLight {
    /// With all doors open: a bake's cell words, or a layer's CellColors.
    const std::vector<uint>& cells;
    std::vector<AreaId> sourceAreas{AreaId::Exterior};
    /// Only for a colour layer.
    const SurfaceLight* surfaces = nullptr;
    const EmitterTree* emitters = nullptr;
};

/// What the lines through a brick have gathered.
template <class Value>
struct TermSums {
    BrickTerms<Value> light;
    std::vector<float> weights;  ///< six for each cell
};

/// Traces lines as the trace generator does, but keeps the light of each set of doors apart.
template <class Value>
class TermTracer {
public:
    static constexpr bool kInColor = std::is_same_v<Value, vec3>;

    /// Both must outlive it.
    TermTracer(const GeneratorInput& input, const DoorLight& light)
        : shown(input.plan.layout->bricks.size()),
          input_{input},
          light_{light},
          cells_{{*input.plan.layout, light.cells}},
          aims_{*input.level.areas} {
        const CellLayout& layout = *input.plan.layout;
        brickOf_.resize(layout.cellCount);
        parallelFor(layout.bricks.size(), [&](size_t b) {
            std::fill_n(brickOf_.begin() + layout.bricks[b].firstCell, cellCountOf(layout.bricks[b]), uint(b));
        });
    }

    /// By brick, the light that its surfaces reflect. Where there is none, that of the finished bake stands in, as if
    /// it had passed no door.
    std::vector<std::optional<BrickTerms<Value>>> shown;
    bool reflects = true;

    uint brickOf(uint cell) const { return brickOf_[cell]; }
    /// With all doors open.
    Value finished(uint cell, uint face) const {
        if constexpr (kInColor)
            return lsaoDecodeColor(light_.cells[size_t{6} * cell + face]);
        else
            return cells_.storedFace(cell, int(face));
    }

    /// `cells` are those of the brick that may have air.
    void trace(uint brick, std::span<const uint> cells, std::span<const Line> lines, TermSums<Value>& sums) const {
        const uint firstCell = input_.plan.layout->bricks[brick].firstCell;
        for (size_t first = 0; first < cells.size(); first += RayPacket::kSize) {
            const auto packet = cells.subspan(first, std::min(RayPacket::kSize, cells.size() - first));
            const auto offsetOf = [&](size_t c) { return size_t{6} * (packet[c] - firstCell); };
            const auto addWeights = [&](size_t c, vec3 point, uint random, const std::array<float, 6>& weights) {
                for (size_t face = 0; face < 6; ++face) sums.weights[offsetOf(c) + face] += weights[face];
                if constexpr (kInColor)
                    addEmitters(input_.plan.sites[packet[c]], point, random, weights, offsetOf(c), sums.light);
            };
            const auto addRay = [&](size_t c, const CellRay& ray) {
                gather(input_.plan.sites[packet[c]], ray, offsetOf(c), sums.light);
            };
            traceCellLines(input_, packet, lines, kInColor, &aims_, addWeights, addRay);
        }
    }

private:
    void addEmitters(const CellSite& site, vec3 point, uint seed, const std::array<float, 6>& weights, size_t offset,
                     BrickTerms<Value>& sums) const {
        constexpr int kRays = 4;
        const auto area = AreaId(site.area);
        Random random{seed, 1};
        for (int i = 0; i < kRays && !light_.emitters->empty(); ++i) {
            const auto sample = light_.emitters->sample(
                point, area, {(float(i) + random.unit()) / kRays, random.unit(), random.unit()});
            const vec3 passed =
                sample ? DirectLight{input_.tracer, false}.passing(*sample, point, area, random.bits()) : vec3{0};
            if (!sample || passed == vec3{0}) continue;
            const auto doors = input_.tracer.doorsOnRoute(point, sample->direction, sample->distance + kLampRadius,
                                                          area, sample->area);
            if (!doors) continue;
            const std::span<Value> faces = sums.through(*doors).subspan(offset);
            forFacesSeeing(cells_.lsaoGrids[site.grid], site, point, sample->direction, [&](int face, float cosine) {
                faces[face] += sample->light * passed * (cosine * weights[face] / kRays);
            });
        }
    }

    void gather(const CellSite& site, const CellRay& ray, size_t offset, BrickTerms<Value>& sums) const {
        const Hit& hit = ray.hit;
        const bool isSky = hit.kind == Hit::Kind::Sky;
        if (isSky ? kInColor && !input_.sky : !reflects) return;
        std::optional<DoorSet> doors =
            input_.tracer.doorsOnRoute(ray.from, ray.direction, hit.distance, AreaId(site.area), hit.place.area);
        if (!doors) return;
        std::array<std::pair<int, float>, 3> faces;
        forFacesSeeing(cells_.lsaoGrids[site.grid], site, ray.from, ray.direction,
                       [&](int face, float weight) { faces[face / 2] = {face, weight * ray.weight}; });
        const auto add = [&](DoorSet before, Value light) {
            if (sumOfChannels(light) == 0 || !before.add(*doors)) return;
            const std::span<Value> own = sums.through(before).subspan(offset);
            for (const auto& [face, weight] : faces) own[face] += ray.filtered(light) * weight;
        };
        if (isSky) return add({}, skyAlong(ray.direction));

        const uvec2 picked =
            cells_.pickCell(uint(hit.place.area), hit.place.portal, hit.point, hit.normal, hashBits(ray.random));
        if (picked.x == kLsaoNoCell) return;
        // A surface in a doorway also reads the other side's cells.
        if (input_.plan.sites[picked.x].area != uint(hit.place.area))
            if (const auto door = input_.level.areas->doorOf(hit.place.portal)) doors->add(*door);
        const vec3 n = cells_.inGrid(picked.y, hit.normal);
        const uvec3 read = cells_.lsaoFacesOf(n);
        const Value albedo = albedoAt(hit);
        const auto reflected = [&](const auto& faceOf) {
            return albedo *
                   (faceOf(read.x) * (n.x * n.x) + faceOf(read.y) * (n.y * n.y) + faceOf(read.z) * (n.z * n.z));
        };
        const uint brick = brickOf_[picked.x];
        const std::optional<BrickTerms<Value>>& terms = shown[brick];
        if (!terms)
            return add({}, reflected([&](uint face) { return finished(picked.x, face) + direct(picked.x, face); }));
        const size_t first = size_t{6} * (picked.x - cells_.lsaoBricks[brick].firstCell);
        for (size_t term = 0; term < terms->size(); ++term)
            add(terms->doorsOf(term), reflected([&](uint face) { return (*terms)[term][first + face]; }));
    }

    Value skyAlong(vec3 direction) const {
        if constexpr (kInColor)
            return input_.sky->along(direction);
        else
            return skyBrightness(direction.y, input_.settings.belowHorizon);
    }

    Value albedoAt(const Hit& hit) const {
        if constexpr (kInColor)
            return surfaceLight(SideCodes::facetColor(input_.level.geometry->facetColors[hit.facet]),
                                input_.settings.maxAlbedo, vec3{1});
        else
            return surfaceBrightness(hit.albedo, input_.settings.maxAlbedo, 1);
    }

    Value direct(uint cell, uint face) const {
        if constexpr (kInColor)
            return lsaoDecodeColor(light_.surfaces->colors[size_t{6} * cell + face]);
        else
            return 0;
    }

    const GeneratorInput& input_;
    const DoorLight& light_;
    AmbientCells cells_;
    Aims aims_;
    std::vector<uint> brickOf_;  ///< by cell
};

}  // namespace lt
