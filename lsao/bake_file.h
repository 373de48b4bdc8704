#pragma once

#include <stdexcept>
#include <string_view>

#include "lsao/bake.h"

namespace lt {

constexpr uint kBakeFileVersion = 5;

/// The bytes are not a whole .lsao file of a version that we know, or a bake is too large for one.
class BakeFileError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The .lsao format, which docs/lsao-format.md specifies. Both throw BakeFileError.
std::string encodeBake(const Bake& bake);
Bake decodeBake(std::string_view bytes);

bool looksLikeBake(std::string_view bytes);

}  // namespace lt
