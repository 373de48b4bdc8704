#include "editor/document.h"

#include <nlohmann/json.hpp>

namespace lt {
namespace {

constexpr size_t kMaxSteps = 500;

/// Whatever the order of their keys.
bool isSame(const Json& a, const Json& b) {
    if (!a.is_structured() || a.type() != b.type() || a.size() != b.size()) return a == b;
    if (a.is_array()) return std::equal(a.begin(), a.end(), b.begin(), [](auto& x, auto& y) { return isSame(x, y); });
    auto same = b.begin();  // as a rule they have one order
    for (const auto& [key, value] : a.items()) {
        const auto other = same.key() == key ? same : b.find(key);
        if (other == b.end() || !isSame(value, *other)) return false;
        ++same;
    }
    return true;
}

bool isSame(const SideFile& a, const SideFile& b) {
    return std::ranges::all_of(kSideParts, [&](const SidePart& part) { return isSame(a.*part.value, b.*part.value); });
}

/// Makes in `own` the changes that lead from `base` to `theirs`, and gives their keys.
std::vector<std::string> mergeEntries(Json& own, const Json& base, const Json& theirs) {
    Json keys = base;
    keys.update(theirs);
    std::vector<std::string> taken;
    for (const auto& [key, unused] : keys.items()) {
        // An entry of null removes something, and so is not the same as none.
        const auto isAsBefore = [&, &name = key](const Json& entries) {
            return entries.contains(name) == base.contains(name) &&
                   isSame(entries.value(name, Json{}), base.value(name, Json{}));
        };
        if (!isAsBefore(own) || isAsBefore(theirs)) continue;
        if (theirs.contains(key))
            own[key] = theirs[key];
        else
            own.erase(key);
        taken.push_back(key);
    }
    return taken;
}

void mergeList(Json& own, const Json& base, const Json& theirs) {
    const auto find = [](const Json& list, const Json& entry) {
        return std::find_if(list.begin(), list.end(), [&](const Json& other) { return isSame(other, entry); });
    };
    const auto has = [&](const Json& list, const Json& entry) { return find(list, entry) != list.end(); };
    Json merged = Json::array();
    for (const Json& entry : own)
        if (has(theirs, entry) || !has(base, entry)) merged.push_back(entry);
    for (const Json& entry : theirs) {
        const auto isEditedNamesake = [&](const Json& other) {
            const bool isNamed = entry.contains("name") && other.value("name", Json{}) == entry["name"];
            return (isNamed || isSame(other, entry)) && !has(base, other);
        };
        if (!has(base, entry) && std::none_of(own.begin(), own.end(), isEditedNamesake)) merged.push_back(entry);
    }
    own = std::move(merged);
}

}  // namespace

Document::Document(SideFile onDisk, const Settings& settings) : saved_{"", flattened(std::move(onDisk)), settings} {
    steps_.push_back(saved_);
}

void Document::add(Step step) {
    steps_.resize(now_ + 1);
    if (steps_.size() > kMaxSteps) steps_.erase(steps_.begin());
    steps_.push_back(std::move(step));
    now_ = steps_.size() - 1;
    noteChange();
}

void Document::edit(std::string label, const std::function<void(SideFile&)>& change) {
    Step step{std::move(label), side(), settings()};
    change(step.side);
    for (const auto& [key, value] : step.side.settings.items())
        if (value != side().settings.value(key, Json{})) applySettings(step.settings, {{key, value}}, side().path);
    if (!isSame(step.side, side())) add(std::move(step));
}

void Document::changeSettings(Settings changed) {
    if (changed == settings()) return;
    const Json before = settingsToJson(settings());
    const Json after = settingsToJson(changed);
    if (before == after) return;
    const Json saved = settingsToJson(saved_.settings);
    Step step{"", side(), std::move(changed)};
    for (const auto& [key, value] : after.items()) {
        if (value == before[key]) continue;
        step.label = "change " + key;
        if (key == "scene.outsideFiles") continue;  // no side file may hold it
        if (value != saved[key] && key == "render.sky" &&
            !step.settings.render.sky.empty())  // so that the level's folder can be moved
            step.side.settings[key] =
                proximate(std::filesystem::path{value.get<std::string>()}, absolute(side().path).parent_path())
                    .generic_string();
        else if (value != saved[key])
            step.side.settings[key] = value;
        else if (saved_.side.settings.contains(key))
            step.side.settings[key] = saved_.side.settings[key];
        else
            step.side.settings.erase(key);
    }
    add(std::move(step));
}

void Document::undo() {
    if (now_ > 0) --now_;
    noteChange();
}

void Document::redo() {
    if (now_ + 1 < steps_.size()) ++now_;
    noteChange();
}

void Document::noteChange() {
    ++revision_;
    hasUnsavedEdits_ = !isSame(side(), saved_.side);
}

void Document::rebase(SideFile onDisk) {
    onDisk = flattened(std::move(onDisk));
    const SideFile base = saved_.side;
    if (isSame(onDisk, base) && onDisk.path == base.path) return;
    Settings theirs;
    applySettings(theirs, onDisk.settings, onDisk.path);
    theirs.scene.outsideFiles = settings().scene.outsideFiles;
    const Json values = settingsToJson(theirs);
    const auto merge = [&](Step& step) {
        for (const std::string& key : mergeEntries(step.side.settings, base.settings, onDisk.settings))
            if (values.contains(key)) applySettings(step.settings, {{key, values[key]}}, onDisk.path);
        mergeEntries(step.side.nodes, base.nodes, onDisk.nodes);
        mergeEntries(step.side.accepted, base.accepted, onDisk.accepted);
        mergeEntries(step.side.acceptedFaults, base.acceptedFaults, onDisk.acceptedFaults);
        mergeEntries(step.side.bookmarks, base.bookmarks, onDisk.bookmarks);
        mergeEntries(step.side.lamps, base.lamps, onDisk.lamps);
        mergeEntries(step.side.lampGroups, base.lampGroups, onDisk.lampGroups);
        mergeList(step.side.volumes, base.volumes, onDisk.volumes);
        mergeList(step.side.acceptRules, base.acceptRules, onDisk.acceptRules);
        step.side.path = onDisk.path;
    };
    std::ranges::for_each(steps_, merge);
    merge(saved_);
    noteChange();
}

void Document::save(const Json& pinned) {
    SideFile written = side();
    written.settings.update(pinned);
    writeSideFile(written);
    steps_[now_].side = std::move(written);
    saved_ = steps_[now_];
    noteChange();
}

}  // namespace lt
