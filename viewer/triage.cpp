#include "viewer/triage.h"
#include "validation/known/accepted.h"

#include <fmt/core.h>

namespace lt::viewer {

std::vector<const Finding*> Triage::shown() const {
    return bench_.findings ? filter.arrange(*bench_.findings) : std::vector<const Finding*>{};
}

const Finding* Triage::selected() const {
    if (!bench_.findings) return nullptr;
    const auto found = std::ranges::find(*bench_.findings, selected_, &Finding::id);
    return found == bench_.findings->end() ? nullptr : &*found;
}

void Triage::goTo(const Finding& finding, size_t place) {
    putSunBack();
    selected_ = finding.id;
    place_ = place;
    outlined_ = nullptr;
    update();
    if (!fault_) return;
    if (isOfShots(fault_->kind) && bench_.shots)
        viewport_.moveCamera(bench_.shots->check.shotOf(*fault_).cameraIn(outlined_->scene()), true);
    else
        viewport_.flyTo(viewpointOf(outlined_->level(), outlined_->tracer(), *fault_));
    viewport_.cutHeight = kInfinity;
    hasPaused_ |= !viewport_.instance().player.paused;
    viewport_.setPaused(true);  // or a door might swing before it
    if (viewport_.view == View::Final || viewport_.view == lentView_) lentView_ = viewport_.view = viewFor(finding);
}

void Triage::showDaylight() {
    if (!daylight_) return;
    viewport_.flyTo(Viewpoint{daylight_->eye, daylight_->target});
    viewport_.view = View::Final;
    if (!daylight_->toSun) return;
    RenderSettings& render = bench_.live.settings.render;
    if (!ownSun_) ownSun_ = {render.sunAzimuth, render.sunElevation};
    render = withSunFrom(*daylight_->toSun, render);
}

void Triage::putSunBack() {
    if (!ownSun_) return;
    bench_.live.settings.render.sunAzimuth = ownSun_->x;
    bench_.live.settings.render.sunElevation = ownSun_->y;
    ownSun_.reset();
}

void Triage::step(int direction) {
    const std::vector<const Finding*> findings = shown();
    if (findings.empty()) return;
    const auto count = ptrdiff_t(findings.size());
    const ptrdiff_t now = std::ranges::find(findings, selected()) - findings.begin();
    goTo(*findings[now == count ? (direction > 0 ? 0 : count - 1) : (now + count + direction) % count]);
}

void Triage::leave() {
    selected_.clear();
    fault_.reset();
    daylight_.reset();
    putSunBack();
    if (std::exchange(hasPaused_, false)) viewport_.setPaused(false);
    if (std::exchange(lentView_, std::nullopt) == viewport_.view) viewport_.view = View::Final;
}

void Triage::update() {
    const Finding* finding = selected();
    if (!finding) return leave();
    place_ = std::min(place_, std::max<size_t>(finding->places.size(), 1) - 1);
    Finding there = finding->places.empty() ? *finding : finding->at(finding->places[place_]);
    const std::shared_ptr<const ReadyLevel>& ready = viewport_.instance().ready;
    if (std::exchange(outlined_, ready) != ready || !fault_ || fault_->position != there.position) {
        outline_ = outlineOfNodes(ready->level(), there);
        daylight_ = daylightThrough(ready->tracer(), there);
    }
    fault_ = std::move(there);
}

void Triage::accept(const std::vector<const Finding*>& findings) {
    bench_.live.annotate(
        findings.size() == 1 ? "accept " + findings[0]->id : fmt::format("accept {} findings", findings.size()),
        [&](SideFile& side) {
            for (const Finding* finding : findings)
                lt::accept(side, *finding, rule.reason, bench_.shown.ready->landmarks());
        });
    ticked.clear();
    rule.reason.clear();
}

void Triage::acceptByRule() {
    bench_.live.annotate("accept " + describe(rule), [&](SideFile& side) { addAcceptRule(side, rule); });
    rule.reason.clear();
}

void Triage::takeBack(const Finding& finding) {
    bench_.live.annotate("take back " + finding.id, [&](SideFile& side) {
        // An entry may fit it under an ID that it had earlier, so each is tried alone.
        const Json entries = side.accepted;
        for (const auto& [id, reason] : entries.items()) {
            std::vector alone{finding};
            const SideFile only{.accepted = {{id, reason}}, .acceptedFaults = side.acceptedFaults};
            if (!markAccepted(alone, only, bench_.shown.ready->landmarks()).empty() ||
                std::ranges::any_of(*bench_.findings,
                                    [&, own = id](const Finding& f) { return f.id == own && own != finding.id; }))
                continue;
            side.accepted.erase(id);
            side.acceptedFaults.erase(id);
        }
    });
}

}  // namespace lt::viewer
