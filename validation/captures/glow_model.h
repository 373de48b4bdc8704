#pragma once

#include "validation/captures/like_moments.h"

namespace lt {

/// The two half-lives of an afterglow that would give the difference at the `open` moments, if any explains most of it.
std::optional<EffectFit> fitGlowModel(const LikeMoments& like, const std::vector<const Moment*>& open);

}  // namespace lt
