#include "editor/lamp_tuner.h"

#include "level/lights/lamp_placing.h"
#include "scene/tags/tag_shapes.h"

namespace lt::viewer {

void LampTuner::select(const std::string& name) {
    if (name == selected_) return;
    commit();
    draft_.reset();
    selected_ = name;
}

std::optional<std::string> LampTuner::lampOf(const Finding& finding) const {
    if (finding.kind != FindingKind::BuriedLamp && finding.kind != FindingKind::LampThroughWall) return {};
    const std::vector<PlacedLamp>& lamps = ready_->level().lamps;
    const auto nearest = std::ranges::min_element(
        lamps, {}, [&](const PlacedLamp& lamp) { return distance(lamp.shape.position, finding.position); });
    return nearest == lamps.end() ? std::nullopt : std::optional{scene().lamps[nearest->index].name};
}

std::optional<LampValues> LampTuner::values() const {
    if (draft_) return draft_->values;
    const std::optional<size_t> index = findLamp(scene(), selected_);
    return index ? std::optional{valuesOf(scene(), scene().lamps[*index], rest_)} : std::nullopt;
}

void LampTuner::change(const LampValues& values) {
    const std::optional<LampValues> before = this->values();
    if (!before) return;
    draft_ = {values, draft_ ? draft_->committed : *before};
}

dmat4 LampTuner::posedFromRest(const Lamp& lamp) const {
    const ViewInstance& shown = viewport_.instance();
    const Pose* pose = shown.ready == ready_ ? shown.player.frame().pose.get() : nullptr;
    const dmat4& atRest = rest_.worldFromNode[lamp.node];
    if (!pose || pose->worldFromNode[lamp.node] == atRest) return dmat4{1};
    const dmat4 change = pose->worldFromNode[lamp.node] * inverse(atRest);
    return std::isnormal(determinant(change)) ? change : dmat4{1};
}

void LampTuner::moveTo(vec3 point) {
    const std::optional<size_t> index = findLamp(scene(), selected_);
    std::optional<LampValues> moved = values();
    if (!index || !moved) return;
    moved->position = dvec3{inverse(posedFromRest(scene().lamps[*index])) * dvec4{point, 1}} + scene().origin;
    change(*moved);
}

void LampTuner::aimAt(vec3 point) {
    const std::optional<size_t> index = findLamp(scene(), selected_);
    std::optional<LampValues> aimed = values();
    if (!index || !aimed) return;
    const dvec3 target = dvec3{inverse(posedFromRest(scene().lamps[*index])) * dvec4{point, 1}} + scene().origin;
    if (distance(target, aimed->position) < kLampRadius) return;
    aimed->direction = normalize(target - aimed->position);
    change(*aimed);
}

void LampTuner::addNew(const std::string& stem, const LampValues& values) {
    bench_.live.editLamps("add a lamp", [this, stem, values](const Scene& scene, SideFile& side) {
        selected_ = addLamp(side, scene, stem, values);
        draft_.reset();
    });
}

void LampTuner::add(Lamp::Kind kind, const std::optional<Pick>& surface) {
    constexpr float kFromSurface = 0.8f;
    constexpr float kFromCamera = 3;
    constexpr vec3 kWarmWhite{1, 0.8f, 0.6f};
    commit();
    const Camera& camera = viewport_.camera();
    vec3 position = camera.position + camera.forward() * kFromCamera;
    vec3 direction{0, -1, 0};
    if (surface) {
        // Halfway to whatever faces the surface, if that is near.
        const vec3 from = surface->point + surface->normal * kLift;
        const float clearance = ready_->tracer().trace(from, surface->normal).distance;
        const float height = kind == Lamp::Kind::Spot ? 2 * kFromSurface : kFromSurface;
        position = from + surface->normal * std::min(height, clearance / 2);
        direction = -surface->normal;
    }
    // From a metre away, it makes a white surface just white in the picture as that is now exposed.
    const RenderSettings& render = bench_.live.settings.render;
    const float stops = render.exposure + viewport_.instance().player.frame().look.exposure;
    const float intensity = kLuxOfWhite * std::exp2(-stops) / std::max(render.lampIntensity, 1e-3f);
    addNew(kind == Lamp::Kind::Spot ? "spot" : "lamp", {.kind = kind,
                                                        .position = dvec3{position} + scene().origin,
                                                        .direction = direction,
                                                        .color = kWarmWhite,
                                                        .intensity = intensity});
}

void LampTuner::duplicate() {
    constexpr float kAside = 0.3f;
    commit();
    const std::optional<Shown> source = shownSelected();
    if (!source || source->values.kind == Lamp::Kind::Directional) return;
    LampValues copy = source->values;
    const vec3 right = viewport_.camera().right();
    const float clearance = ready_->tracer().trace(source->position, right).distance;
    copy.position = dvec3{source->position + right * std::min(kAside, clearance / 2)} + scene().origin;
    copy.direction = source->direction;
    addNew(selected_.substr(0, selected_.find_last_not_of(" #0123456789") + 1), copy);
}

void LampTuner::remove() {
    if (!values()) return;
    bench_.live.editLamps("delete " + selected_, [name = selected_](const Scene& scene, SideFile& side) {
        if (const std::optional<size_t> index = findLamp(scene, name)) removeLamp(side, scene.lamps[*index]);
    });
    draft_.reset();
    selected_.clear();
}

float LampTuner::factorOf(const std::string& group) const {
    if (const auto tried = factors_.find(group); tried != factors_.end()) return tried->second;
    const auto own = std::ranges::find(scene().lampGroups, group);
    return own == scene().lampGroups.end() ? 1 : scene().lampFactors[own - scene().lampGroups.begin()];
}

void LampTuner::dim(const std::string& group, float factor) {
    factors_[group] = factor;
}

LampTuner::Shown LampTuner::show(const Lamp& lamp) const {
    const LampValues own = draft_ && lamp.name == selected_ ? draft_->values : valuesOf(scene(), lamp, rest_);
    const dmat4 posing = posedFromRest(lamp);
    return {lamp.name, own, posing * dvec4{own.position - scene().origin, 1},
            normalize(vec3{posing * dvec4{own.direction, 0}})};
}

std::vector<LampTuner::Shown> LampTuner::shown() const {
    std::vector<Shown> lamps;
    lamps.reserve(scene().lamps.size());
    for (const Lamp& lamp : scene().lamps) lamps.push_back(show(lamp));
    return lamps;
}

std::optional<LampTuner::Shown> LampTuner::shownSelected() const {
    const std::optional<size_t> index = findLamp(scene(), selected_);
    return index ? std::optional{show(scene().lamps[*index])} : std::nullopt;
}

void LampTuner::commit() {
    if (draft_ && draft_->values != draft_->committed) {
        const LampValues from = std::exchange(draft_->committed, draft_->values);
        bench_.live.editLamps("change " + selected_,
                              [name = selected_, from, to = draft_->values](const Scene& scene, SideFile& side) {
                                  if (findLamp(scene, name)) changeLamp(side, name, from, to);
                              });
    }
    for (const auto& [group, factor] : factors_) {
        const auto [known, isNew] = committedFactors_.try_emplace(group, factor);
        if (std::exchange(known->second, factor) == factor && !isNew) continue;
        bench_.live.editLamps("dim " + group, [name = group, value = factor](const Scene&, SideFile& side) {
            side.lampGroups[name] = rounded(value);
            if (value == 1) side.lampGroups.erase(name);
        });
    }
}

// The viewport draws again for each new lamp that it is given, so it gets one only when something has changed.
void LampTuner::preview() {
    viewport_.triedFactors = factors_;
    const std::optional<size_t> index = draft_ ? findLamp(scene(), selected_) : std::nullopt;
    if (!index) {
        viewport_.triedLamp = {};
        return previewed_.reset();
    }
    const Shown now = show(scene().lamps[*index]);
    if (viewport_.triedLamp.first == ready_ && previewed_ && previewed_->name == now.name &&
        previewed_->values == now.values && previewed_->position == now.position &&
        previewed_->direction == now.direction)
        return;
    previewed_ = now;
    const Lamp lamp = withValues(scene().lamps[*index], now.values);
    viewport_.triedLamp = {ready_, std::make_shared<PlacedLamp>(
                                       triedLamp(ready_->level(), int(*index), lamp, now.position, now.direction))};
}

void LampTuner::update(bool settled) {
    if (const std::shared_ptr<const ReadyLevel>& now = viewport_.instance().ready; now != ready_) {
        if (std::exchange(ready_, now)->scene().path != now->scene().path) {
            selected_.clear();
            draft_.reset();
            factors_.clear();
        }
        rest_ = restPose(scene());
    }
    if (settled) commit();
    if (settled && !bench_.live.isBehind() && ready_ == bench_.live.ready()) {
        draft_.reset();
        factors_.clear();
        committedFactors_.clear();
    }
    preview();
}

}  // namespace lt::viewer
