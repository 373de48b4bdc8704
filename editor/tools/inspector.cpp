#include "editor/tools/inspector.h"

#include "scene/lamp_groups.h"

namespace lt::viewer {
namespace {

/// Makes `nearest` and `pick` those of any nearer moving surface.
void pickMoving(const Scene& scene, const Pose& pose, const Camera::Ray& ray, const Cutaway& cutaway, float& nearest,
                std::optional<Pick>& pick) {
    constexpr float kMaxDistance = 1000;
    for (int index = 0; index < int(scene.instances.size()); ++index) {
        const Instance& instance = scene.instances[index];
        if (instance.role == Role::Static || instance.role == Role::Sky || cutaway.hides(index)) continue;
        for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) {
            const std::vector<Vertex> vertices = posedVertices(scene, instance, primitive, pose);
            for (size_t i = 0; i < primitive.indices.size(); i += 3) {
                const auto corner = [&](size_t k) { return vertices[primitive.indices[i + k]].position; };
                const Triangle triangle{{corner(0), corner(1), corner(2)}};
                const float away =
                    triangle.intersect(ray.from, ray.direction * kMaxDistance).value_or(kInfinity) * kMaxDistance;
                if (!(away > 0 && away < nearest)) continue;
                nearest = away;
                pick = {ray.from + ray.direction * away,
                        faceforward(triangle.normal(), ray.direction, triangle.normal()), index};
            }
        }
    }
}

}  // namespace

std::optional<Pick> pickSurface(const Level& level, const Tracer& tracer, Camera::Ray ray, const Cutaway& cutaway,
                                const Pose* pose, float reach) {
    const int maxPassed = cutaway.hidden ? 256 : 16;
    const float cutHeight = cutaway.height;
    const float toCut = (cutHeight - ray.from.y) / ray.direction.y;
    if (ray.from.y > cutHeight) {
        if (!(toCut > 0 && toCut < reach)) return {};
        ray.from += ray.direction * toCut;
        reach -= toCut;
    } else if (ray.direction.y > 0) {
        reach = std::min(reach, toCut);
    }
    std::optional<Pick> pick;
    float passed = 0;
    for (int surfaces = 0; surfaces < maxPassed && passed < reach; ++surfaces) {
        const Hit hit = tracer.trace(ray.from + ray.direction * passed, ray.direction, 0, reach - passed);
        passed += hit.distance + kLift;
        if (hit.kind != Hit::Kind::Front || cutaway.hides(level.geometry->surfaceOf(hit.facet).instance)) continue;
        pick = {hit.point, hit.normal, int(level.geometry->surfaceOf(hit.facet).instance)};
        reach = passed;
    }
    if (pose) pickMoving(*level.scene, *pose, ray, cutaway, reach, pick);
    return pick;
}

void Inspector::choose(const std::optional<Pick>& pick) {
    pick_ = pick;
    explained_ = {bench_.shown.ready};
    explanation.reset();
    list.reset();
    tracing_.cancel();
    reading_.cancel();
}

void Inspector::explain(const Pick& pick) {
    constexpr int kPaths = 32768;
    const LitLevel& lit = bench_.shown;
    const Level& level = lit.ready->level();
    const Settings& settings = bench_.live.settings;
    const std::optional<AreaId> forced = level.forcedAreas[pick.instance];
    const Place place = forced ? Place{*forced} : level.areas->placeBefore(pick.point, pick.normal);
    // After an edit, the picture may still have the earlier level's doors.
    const std::vector<float> own = doors.size() == level.areas->doors().size() ? doors : level.areas->firstOpenings();
    Explanation fresh = explainBake(*lit.bake, pick.point, pick.normal, place, settings.render, lit.ready->level().sun,
                                    own, namedFactors(*level.scene, lampFactors));
    fresh.node = level.scene->nodeName(level.scene->instances[pick.instance].node);
    const auto takeTraced = [](Explanation& to, const Explanation& from) {
        to.portalReference = from.portalReference;
        to.physicalReference = from.physicalReference;
        to.portals = from.portals;
        std::tie(to.light.sunDirect, to.light.lampsDirect) = std::tie(from.light.sunDirect, from.light.lampsDirect);
        std::tie(to.portalLight, to.physicalLight, to.physicalDirect, to.lamps) =
            std::tie(from.portalLight, from.physicalLight, from.physicalDirect, from.lamps);
    };
    if (explanation && explained_.ready == lit.ready && explainedDoors_ == doors && explainedFactors_ == lampFactors &&
        explainedWith_ == std::pair{settings.bake, settings.render}) {
        takeTraced(fresh, *explanation);
    } else {
        list.reset();
        reading_.cancel();
        tracing_.start([=, this, ready = lit.ready, chosen = settings, factors = lampFactors](
                           const Progress&, const Task::Post& post) mutable {
            explainByTracing(fresh, ready->level(), ready->tracer().withDoors(own).withLamps(factors), chosen, kPaths);
            post([=, this] {
                if (explanation) takeTraced(*explanation, fresh);
            });
        });
    }
    explanation = fresh;
    explained_ = lit;
    explainedDoors_ = doors;
    explainedFactors_ = lampFactors;
    explainedWith_ = {settings.bake, settings.render};
    listed_.reset();
}

void Inspector::followLevel() {
    if (!pick_ || explained_.ready == bench_.shown.ready) return;
    const Instance& picked = explained_.ready->scene().instances[pick_->instance];
    const std::vector<Instance>& instances = bench_.shown.ready->scene().instances;
    const auto same = std::ranges::find_if(instances, [&](const Instance& instance) {
        return instance.node == picked.node && instance.nodeFromMesh == picked.nodeFromMesh;
    });
    const bool isSamePlace = explained_.ready->file == bench_.shown.ready->file &&
                             explained_.ready->scene().origin == bench_.shown.ready->scene().origin;
    if (same == instances.end() || !isSamePlace) return choose({});
    pick_->instance = int(same - instances.begin());
}

void Inspector::update(bool wantsList) {
    const LitLevel& lit = bench_.shown;
    const Settings& settings = bench_.live.settings;
    if (pick_ && !lit.bake) choose({});
    followLevel();
    if (!pick_) return;
    if (explained_.ready != lit.ready || explained_.bake != lit.bake || explainedWith_.second != settings.render ||
        explainedDoors_ != doors || explainedFactors_ != lampFactors)
        explain(*pick_);
    if (wantsList && pick_ && listed_ != direction && !reading_.isRunning()) {
        const vec3 point = pick_->point + pick_->normal * kLift;
        listed_ = direction;
        reading_.start([this, lit, chosen = settings.bake, point, along = direction](const Progress&,
                                                                                     const Task::Post& post) {
            keepOpenGl();
            post([this, read = readListAlong(lit.ready->level(), *lit.bake, chosen, point, along)] { list = read; });
        });
    }
    for (Task* task : {&tracing_, &reading_})
        if (const std::string error = task->deliver(); !error.empty()) bench_.message = error;
}

}  // namespace lt::viewer
