#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "base/image.h"
#include "geometry/geometry.h"

namespace lt {

/// One of a scene's images. It stays encoded, in its own file if it has one, until a command needs its pixels.
class SceneImage {
public:
    struct Source {
        std::filesystem::path file;                 ///< if it has its own, or else
        std::shared_ptr<const std::string> buffer;  ///< what holds
        std::string_view bytes;
    };
    /// `label` is such as "image 3 ('brick.png')".
    SceneImage(std::string label, Source source, ivec2 size)
        : label_{std::move(label)}, source_{std::move(source)}, size_{size} {}

    ivec2 size() const { return size_; }
    /// Its size once it has been halved until no side is over `maxSide`.
    ivec2 sizeWithin(int maxSide) const;

    /// At sizeWithin(maxSide), each pixel the mean of those that it covers. Empty if it is damaged.
    Image decode(int maxSide, bool isColor) const;

    /// What a bake needs of it.
    struct Digest {
        Image samples;  ///< single pixels of it, which keep a mask's share of holes; empty if it is damaged
        std::map<uint64_t, uint64_t> hashes;  ///< of all its pixels, by seed
    };
    /// These two are for the loader, before threads share the image.
    void limitDigest(int maxSide) { digestSide_ = maxSide; }
    void addHashSeed(uint64_t seed) {
        if (digest_.hashes.try_emplace(seed).second) hasDigest_ = false;
    }
    /// The first call decodes the image. Any thread may make it.
    const Digest& digest() const;

    /// If an attempt to decode it has failed.
    std::optional<std::string> warning() const;

private:
    Image decodeWhole() const;

    std::string label_;
    Source source_;
    ivec2 size_;
    int digestSide_ = kMaxImageSide;
    mutable std::mutex mutex_;
    mutable std::atomic<bool> hasDigest_ = false;
    mutable std::atomic<bool> isDamaged_ = false;
    mutable Digest digest_;
};

/// The greatest power of two to which the images' sides must be limited for all to fit in `bytes`.
int sideThatFits(const std::vector<const SceneImage*>& images, size_t bytes);

}  // namespace lt
