#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include "validation/report/report.h"

namespace lt {
namespace {

void addSuite(pugi::xml_node suites, const SceneReport& scene) {
    const std::string name = markupText(scene.scene);
    // Jenkins takes a class's last dot to end its package, which would call every scene "glb".
    std::string className = name;
    std::ranges::replace(className, '.', '_');
    pugi::xml_node suite = suites.append_child("testsuite");
    const auto addCase = [&](const std::string& title) {
        pugi::xml_node added = suite.append_child("testcase");
        added.append_attribute("classname") = className.c_str();
        added.append_attribute("name") = title.c_str();
        return added;
    };
    const auto explain = [](pugi::xml_node testCase, const char* outcome, const std::string& message) {
        pugi::xml_node element = testCase.append_child(outcome);
        element.text() = markupText(message).c_str();
        if (outcome != std::string_view{"system-out"}) element.append_attribute("message") = element.text().get();
    };
    if (scene.failure) explain(addCase(scene.checks.empty() ? "load" : "unchecked"), "error", *scene.failure);
    for (const Finding& f : scene.findings)
        explain(addCase(f.id),
                f.failsRun() ? "failure"
                : f.isError  ? "skipped"
                             : "system-out",
                standingOf(f) + ": " + f.fullMessage());
    for (const std::string& check : scene.checks) {
        if (std::ranges::any_of(scene.findings,
                                [&](const Finding& f) { return f.failsRun() && checkOf(f.kind) == check; }))
            continue;
        addCase(check);
    }
    if (!scene.failure && !scene.timing.empty() && std::ranges::count(scene.checks, "timing") == 0)
        explain(addCase("timing"), "skipped", "no effect could be measured");
    suite.append_attribute("name") = name.c_str();
    for (const auto& [attribute, path] :
         {std::pair{"tests", "*"}, {"failures", "*/failure"}, {"errors", "*/error"}, {"skipped", "*/skipped"}})
        suite.append_attribute(attribute) = suite.select_nodes(path).size();
    suite.append_attribute("time") = fmt::format("{:.2f}", scene.seconds).c_str();
}

}  // namespace

std::string reportJunit(const Report& report) {
    pugi::xml_document document;
    pugi::xml_node suites = document.append_child("testsuites");
    suites.append_attribute("name") = "lighttight";
    for (const SceneReport& scene : report.scenes) addSuite(suites, scene);
    std::ostringstream text;
    document.save(text, "  ");
    return text.str();
}

}  // namespace lt
