#include "engines/project_files.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"
#include "base/json.h"
#include "base/platform/file_system.h"

namespace lt {
namespace {

namespace fs = std::filesystem;

std::string fingerprintOf(std::string_view bytes) {
    return fmt::format("{:016x}", XXH64(bytes.data(), bytes.size(), 0));
}

std::optional<std::string> contentsOf(const fs::path& file) {
    std::error_code unreadable;
    return exists(file, unreadable) ? std::optional{readFile(file)} : std::nullopt;
}

struct ProjectRecord {
    explicit ProjectRecord(const fs::path& project) : file{project / kProjectRecord} {
        const std::optional<std::string> text = contentsOf(file);
        if (!text) return;
        const Json root = Json::parse(*text, nullptr, false);
        if (root.is_object()) {
            files = root.value("files", Json{});
            pending = root.value("pending", pending);
            sources = root.value("sources", sources);
        }
        if (!root.is_object() || !files.is_object() || !pending.is_object() || !sources.is_object() ||
            !std::ranges::all_of(sources, &Json::is_string))
            throw InputError{file, "it is no list of exported files; delete it, and export again"};
    }

    bool isOurs(const std::string& path, std::string_view bytes) const {
        const Json fingerprint = fingerprintOf(bytes);
        return files.value(path, Json{}) == fingerprint || pending.value(path, Json{}) == fingerprint;
    }

    void write() const {
        Json root{{"version", 1}, {"files", files}, {"sources", sources}};
        if (!pending.empty()) root["pending"] = pending;
        writeFileAtomically(file, formatJson(root));
    }

    fs::path file;
    Json files = Json::object();    ///< each file's fingerprint, by its path
    Json pending = Json::object();  ///< the same of an export that has begun, which may have written any of them
    Json sources = Json::object();  ///< each level's scene, from the project's folder, by the level's folder
};

fs::path unusedNameBeside(const fs::path& file) {
    fs::path name = file.string() + ".edited";
    for (int number = 2; exists(name); ++number) name = fmt::format("{}.edited-{}", file.string(), number);
    return name;
}

/// A hidden copy of a folder, which takes the folder's place when it is whole. Engines skip hidden folders.
class FolderDraft {
public:
    explicit FolderDraft(const fs::path& folder) : folder_{platform::realPath(folder)} {
        // The last export may have stopped between its two renames.
        if (exists(beside("old")) && !exists(folder_)) rename(beside("old"), folder_);
        remove_all(beside("old"));
        remove_all(path());
        create_directories(path());
        if (!exists(folder_)) return;
        // Files are replaced by renaming, so a link does for a copy, where the file system has links.
        constexpr auto kTree = fs::copy_options::recursive | fs::copy_options::copy_symlinks;
        std::error_code noLinks;
        copy(folder_, path(), kTree | fs::copy_options::create_hard_links, noLinks);
        if (!noLinks) return;
        remove_all(path());
        copy(folder_, path(), kTree);
    }
    ~FolderDraft() {
        std::error_code ignored;
        remove_all(path(), ignored);
    }
    FolderDraft(const FolderDraft&) = delete;
    FolderDraft& operator=(const FolderDraft&) = delete;

    fs::path path() const { return beside("new"); }

    void commit() const {
        if (exists(folder_)) rename(folder_, beside("old"));
        rename(path(), folder_);
        remove_all(beside("old"));
    }

private:
    fs::path beside(const char* suffix) const {
        return folder_.parent_path() / fmt::format(".{}.{}", folder_.filename().string(), suffix);
    }

    fs::path folder_;
};

class ProjectWriter {
public:
    explicit ProjectWriter(const LevelSlot& slot) : slot_{slot}, record_{slot.project} {}

    std::vector<std::string> write(const std::vector<ProjectFile>& files) {
        const FolderDraft draft{slot_.project / slot_.folder};
        const auto inDraft = [&](const std::string& path) {
            return draft.path() / path.substr(slot_.folder.size() + 1);
        };
        for (const std::string& path : leftOver(files)) {
            if (const auto found = contentsOf(inDraft(path)); found && record_.isOurs(path, *found))
                remove(inDraft(path));
        }
        for (const ProjectFile& file : files)
            if (isOfLevel(file.path) && prepare(file, inDraft(file.path)))
                writeFileAtomically(inDraft(file.path), file.bytes);
        std::vector<const ProjectFile*> outside;
        for (const ProjectFile& file : files)
            if (!isOfLevel(file.path) && prepare(file, slot_.project / file.path)) outside.push_back(&file);
        const auto writeOutside = [&](ProjectFile::Owner owner) {
            for (const ProjectFile* file : outside)
                if (file->owner == owner) writeFileAtomically(slot_.project / file->path, file->bytes);
        };

        // The record comes first, so that an export that stops does not take its own files for the user's. The add-on
        // comes before the level, as it also reads older levels.
        noteSource();
        record_.pending.update(written_);
        record_.write();
        writeOutside(ProjectFile::Owner::Lighttight);
        draft.commit();
        writeOutside(ProjectFile::Owner::User);
        record_.files.update(written_);
        for (const auto& entry : written_.items()) record_.pending.erase(entry.key());
        record_.write();
        return warnings_;
    }

private:
    bool isOfLevel(const std::string& path) const { return path.starts_with(slot_.folder + "/"); }

    /// What an earlier export wrote for this level, and this one does not.
    std::vector<std::string> leftOver(const std::vector<ProjectFile>& files) const {
        std::vector<std::string> paths;
        for (const auto& entry : record_.files.items()) {
            const std::string& path = entry.key();
            if (isOfLevel(path) && path.find("..") == std::string::npos &&
                std::ranges::count(files, path, &ProjectFile::path) == 0)
                paths.push_back(path);
        }
        return paths;
    }

    /// Saves the user's changes to what is at `path`, and says whether the file is to be written there.
    bool prepare(const ProjectFile& file, const fs::path& path) {
        const std::optional<std::string> found = contentsOf(path);
        if (found && found != file.bytes && !record_.isOurs(file.path, *found)) {
            if (file.owner == ProjectFile::Owner::User) return false;
            const fs::path copy = unusedNameBeside(path);
            writeFileAtomically(copy, *found);
            warnings_.push_back(fmt::format("{}: it was not as Lighttight wrote it, and what it held is now in {}",
                                            (slot_.project / file.path).string(), copy.filename().string()));
        } else if (found) {
            record_.files[file.path] = fingerprintOf(*found);
        }
        written_[file.path] = fingerprintOf(file.bytes);
        return found != file.bytes;
    }

    void noteSource() {
        const std::string source = proximate(slot_.source, slot_.project).generic_string();
        const std::string before = record_.sources.value(slot_.folder, source);
        if (before != source && !isSameFile(slot_.project / before, slot_.source) &&
            exists(slot_.project / slot_.folder))
            warnings_.push_back(
                fmt::format("{} was exported from {}, which is gone, and has been replaced", slot_.folder, before));
        record_.sources[slot_.folder] = source;
    }

    const LevelSlot& slot_;
    ProjectRecord record_;
    Json written_ = Json::object();
    std::vector<std::string> warnings_;
};

}  // namespace

bool wasExported(const fs::path& project, const std::string& path) {
    const ProjectRecord record{project};
    return record.files.contains(path) || record.pending.contains(path);
}

void checkSlot(const LevelSlot& slot) {
    const fs::path before = ProjectRecord{slot.project}.sources.value(slot.folder, "");
    std::error_code unreadable;
    if (before.empty() || !exists(slot.project / slot.folder, unreadable)) return;
    const bool hasMoved = !exists(slot.project / before, unreadable) && before.filename() == slot.source.filename();
    if (hasMoved || isSameFile(slot.project / before, slot.source)) return;
    throw InputError{slot.project / slot.folder,
                     fmt::format("it is the export of another scene, {}; give this one a folder of its own with "
                                 "--name, or delete that folder",
                                 (slot.project / before).lexically_normal().string())};
}

std::vector<std::string> writeProject(const LevelSlot& slot, const std::vector<ProjectFile>& files) {
    const FileLock lock{slot.project / kProjectRecord};
    checkSlot(slot);  // another export may have taken it during the bake
    try {
        return ProjectWriter{slot}.write(files);
    } catch (const fs::filesystem_error& error) {
        const std::string reason = fmt::format("cannot write it ({})", error.code().message());
        if (error.code() == std::errc::no_space_on_device)
            throw MachineError{fmt::format("{}: {}; free some disk space", error.path1().string(), reason)};
        throw InputError{error.path1(), reason + "; choose another path"};
    }
}

}  // namespace lt
