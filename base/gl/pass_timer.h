#pragma once

#include <glad/gl.h>

#include <string>
#include <utility>
#include <vector>

namespace lt::gl {

/// While one lives, it times this thread's passes on the GPU.
class PassTimer {
public:
    PassTimer();
    ~PassTimer();
    PassTimer(const PassTimer&) = delete;
    PassTimer& operator=(const PassTimer&) = delete;

    /// Waits for the GPU. Seconds summed by name, in the order in which the passes first ran.
    std::vector<std::pair<std::string, double>> totals() const;

private:
    friend class PassScope;
    std::vector<std::pair<const char*, GLuint>> queries_;
};

/// A debug group and a GPU timer under one name. Scopes do not nest.
class PassScope {
public:
    explicit PassScope(const char* name);
    ~PassScope();
    PassScope(const PassScope&) = delete;
    PassScope& operator=(const PassScope&) = delete;
};

}  // namespace lt::gl
