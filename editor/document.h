#pragma once

#include <functional>

#include "base/settings.h"
#include "scene/tags/side_file.h"

namespace lt {

/// A scene's side file and settings as they are being edited, with every step of the way there.
class Document {
public:
    /// `settings` are those in force. Of them, only what is changed from now on goes into the side file.
    Document(SideFile onDisk, const Settings& settings);

    const SideFile& side() const { return steps_[now_].side; }
    const Settings& settings() const { return steps_[now_].settings; }

    /// One step, unless it changes nothing or throws. Settings that it writes come into force.
    void edit(std::string label, const std::function<void(SideFile&)>& change);
    void changeSettings(Settings changed);

    /// Empty if there is no such step.
    std::string undoLabel() const { return now_ > 0 ? steps_[now_].label : ""; }
    std::string redoLabel() const { return now_ + 1 < steps_.size() ? steps_[now_ + 1].label : ""; }
    void undo();
    void redo();
    /// It rises whenever the level that the document describes may have changed.
    size_t revision() const { return revision_; }

    bool hasUnsavedEdits() const { return hasUnsavedEdits_; }
    /// Takes in what someone else has written to the file. Where both changed one entry, the edit wins.
    /// Throws InputError.
    void rebase(SideFile onDisk);
    /// With the `pinned` settings too. Throws InputError or MachineError, and the file is then as it was.
    void save(const Json& pinned);

private:
    struct Step {
        std::string label;
        SideFile side;
        Settings settings;
    };
    void add(Step step);
    void noteChange();

    std::vector<Step> steps_;
    size_t now_ = 0;
    size_t revision_ = 0;
    bool hasUnsavedEdits_ = false;
    Step saved_;
};

}  // namespace lt
