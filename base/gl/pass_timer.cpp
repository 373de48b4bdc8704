#include "base/gl/pass_timer.h"

#include <algorithm>

namespace lt::gl {
namespace {

thread_local PassTimer* activeTimer = nullptr;

}  // namespace

PassTimer::PassTimer() {
    activeTimer = this;
}

PassTimer::~PassTimer() {
    activeTimer = nullptr;
    for (const auto& [name, query] : queries_) glDeleteQueries(1, &query);
}

std::vector<std::pair<std::string, double>> PassTimer::totals() const {
    std::vector<std::pair<std::string, double>> sums;
    for (const auto& [name, query] : queries_) {
        GLuint64 nanoseconds = 0;
        glGetQueryObjectui64v(query, GL_QUERY_RESULT, &nanoseconds);
        auto sum = std::ranges::find(sums, name, &std::pair<std::string, double>::first);
        if (sum == sums.end()) sum = sums.emplace(sums.end(), name, 0);
        sum->second += double(nanoseconds) * 1e-9;
    }
    return sums;
}

PassScope::PassScope(const char* name) {
    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, name);
    if (!activeTimer) return;
    GLuint query = 0;
    glGenQueries(1, &query);
    activeTimer->queries_.emplace_back(name, query);
    glBeginQuery(GL_TIME_ELAPSED, query);
}

PassScope::~PassScope() {
    if (activeTimer) glEndQuery(GL_TIME_ELAPSED);
    glPopDebugGroup();
}

}  // namespace lt::gl
