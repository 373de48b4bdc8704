#include "viewer/captures/capture_window.h"

#include <fmt/core.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include "base/text.h"
#include "editor/capture_session.h"
#include "render/lighting/lit_scene.h"
#include "viewer/widgets/widgets.h"

namespace lt::viewer {
namespace {

vec2 cursorCorner() {
    return {ImGui::GetCursorScreenPos().x, ImGui::GetCursorScreenPos().y};
}

class CaptureWindow {
public:
    CaptureWindow(CaptureSession& session, const CaptureRequest& request) : session_{session}, request_{request} {}

    void upload() {
        for (size_t i = 0; i < textures_.size(); ++i) {
            fitImage(textures_[i], "a capture's frame", GL_RGBA8,
                     {session_.pictures[i].width, session_.pictures[i].height});
            textures_[i].write(GL_UNSIGNED_BYTE, session_.pictures[i].channels.data());
        }
    }

    void press(const KeyPress& key) {
        if (key.key == GLFW_KEY_SPACE) session_.isPlaying = !session_.isPlaying;
        if (key.key == GLFW_KEY_LEFT || key.key == GLFW_KEY_RIGHT)
            goTo(session_.time() + (key.key == GLFW_KEY_LEFT ? -1 : 1) * session_.frameSeconds());
    }

    void draw() {
        ImGui::SetNextWindowPos({0, 0});
        ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
        ImGui::Begin("captures", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
        const vec2 room{ImGui::GetContentRegionAvail().x, ImGui::GetContentRegionAvail().y};
        const vec2 aspect = textures_[0].id() == 0 ? vec2{16, 9} : vec2{textures_[0].width(), textures_[0].height()};
        const vec2 most{(room.x - ImGui::GetStyle().ItemSpacing.x) / 2, room.y / 2 - 3.4f * ImGui::GetFrameHeight()};
        const vec2 size = aspect * std::max(std::min(most.x / aspect.x, most.y / aspect.y), 1e-3f);
        drawPicture(0, size);
        ImGui::SameLine();
        drawPicture(1, size);
        drawScrubber();
        drawPicture(2, size);
        ImGui::SameLine();
        ImGui::BeginChild("verdict");
        drawVerdict();
        ImGui::EndChild();
        ImGui::End();
    }

private:
    void goTo(double time) {
        session_.isPlaying = false;
        session_.seek(time);
    }

    std::span<const Finding> findings() const {
        return session_.report ? std::span{session_.report->findings} : std::span<const Finding>{};
    }

    std::string captionOf(size_t side) const {
        if (side == 2) return "Orange: the left is brighter. Blue: it is darker.";
        if (!session_.report || session_.report->differences.empty()) return request_.captures[side];
        const CaptureDifference& difference = session_.report->differences[0];
        const CaptureFacts& facts = session_.report->captures[side == 0 ? difference.slow : difference.fast];
        return fmt::format("{:.4g} fps, at {:.2f} s of {}", facts.fps, session_.time() + facts.offset,
                           std::filesystem::path{facts.argument}.filename().string());
    }

    void drawPicture(size_t side, vec2 size) const {
        ImGui::BeginGroup();
        ImGui::TextUnformatted(printable(captionOf(side)).c_str());
        const vec2 corner = cursorCorner();
        textures_[side].id() == 0 ? ImGui::Dummy(im(size)) : ImGui::Image(textureId(textures_[side]), im(size));
        noteWidget(side == 2 ? "difference" : side == 1 ? "faster" : "picture");
        ImGui::EndGroup();
        for (const Finding& finding : findings()) {
            const bool hasPlace = finding.kind != FindingKind::BlurRate && finding.kind != FindingKind::TransitionRate;
            if (!hasPlace || !session_.report || std::abs(finding.timing.time.value_or(-1) - session_.time()) > 0.25)
                continue;
            const vec2 at = corner + finding.timing.pixel / vec2{session_.report->captures[0].size} * size;
            ImGui::GetWindowDrawList()->AddCircle(im(at), ImGui::GetFontSize(), findingColor(finding), 0, 2);
        }
    }

    void drawScrubber() {
        const float em = ImGui::GetFontSize();
        ImGui::BeginGroup();
        if (button(session_.isPlaying ? "Pause" : "Play",
                   "Space does it too. The left and right arrows step by a frame.", true, 4 * em))
            session_.isPlaying = !session_.isPlaying;
        ImGui::Text("%.2f s", session_.time());
        ImGui::EndGroup();
        ImGui::SameLine(5.4f * em);
        const vec2 corner = cursorCorner();
        const vec2 size{std::max(ImGui::GetContentRegionAvail().x, em), 4 * em};
        const glm::dvec2 range = session_.range();
        const auto pointAt = [&](double time, float height) {
            return im(corner + size * vec2{(time - range.x) / (range.y - range.x), 1 - height});
        };
        ImGui::InvisibleButton("timeline", im(size));
        noteWidget("timeline");
        tooltip("Drag to scrub. The curve is the mean difference at like moments, and the marks are the findings.");
        if (ImGui::IsItemActive())
            goTo(glm::mix(range.x, range.y, double((ImGui::GetIO().MousePos.x - corner.x) / size.x)));

        ImDrawList& list = *ImGui::GetWindowDrawList();
        list.AddRectFilled(im(corner), im(corner + size), ImGui::GetColorU32(ImGuiCol_FrameBg));
        if (session_.report && !session_.report->differences.empty()) {
            const std::vector<vec2>& curve = session_.report->differences[0].curve;
            const float top = 1.1f * std::max(std::ranges::max(curve, {}, &vec2::y).y, 4.0f);
            for (const vec2 point : curve) list.PathLineTo(pointAt(point.x, point.y / top));
            list.PathStroke(kQuietColor, 0, 1.5f);
        }
        list.AddLine(pointAt(session_.time(), 0), pointAt(session_.time(), 1), kChosenColor, em / 6);
        for (const Finding& finding : findings())
            list.AddCircleFilled(pointAt(finding.timing.time.value_or(range.x), 0.12f), em / 3, findingColor(finding));
    }

    void drawVerdict() {
        if (!session_.report) {
            const auto [stage, fraction] = session_.checking().progress();
            return ImGui::ProgressBar(fraction, {-1, 0}, stage.c_str());
        }
        const SceneReport& report = *session_.report;
        heading(report.failure                                             ? "No verdict"
                : std::ranges::any_of(report.findings, &Finding::failsRun) ? "Depends on the frame rate"
                                                                           : "No errors");
        if (report.failure) paragraph(*report.failure);
        for (const Finding& finding : report.findings) {
            ImGui::PushID(finding.id.c_str());
            ImGui::PushStyleColor(ImGuiCol_Text, findingColor(finding));
            if (button(std::string{nameOf(finding.kind)}, "Goes to where it shows most."))
                goTo(finding.timing.time.value_or(0));
            ImGui::PopStyleColor();
            ImGui::PopID();
            paragraph(finding.message);
        }
        for (const Measurement& m : report.timing)
            if (m.value || m.isCompared)
                paragraph(fmt::format("{} at {}: {}", m.effect, m.rate,
                                      m.value ? fmt::format("{:.3g} {}", m.value.value_or(0), m.unit) : m.status),
                          true);
        for (const std::string& warning : session_.warnings) paragraph(warning, true);
    }

    CaptureSession& session_;
    const CaptureRequest& request_;
    std::array<gl::Texture, 3> textures_;
};

/// Scripts and tests can wait on it.
std::string captureTitleOf(const CaptureSession& session) {
    const std::string state =
        session.isBusy() || !session.report ? "working"
        : session.report->failure
            ? "no verdict"
            : fmt::format("errors: {}", std::ranges::count_if(session.report->findings, &Finding::failsRun));
    return fmt::format("captures at {:.2f} s ({}) - Lighttight", session.time(), state);
}

}  // namespace

void showCaptures(const CaptureRequest& request, const Settings& settings, std::optional<ivec2> size) {
    CaptureSession session{request, settings};
    Window window{size.value_or(ivec2{1280, 880})};
    CaptureWindow view{session, request};
    std::string title;
    for (Stopwatch clock; !window.wasAskedToClose;) {
        window.beginFrame(session.isPlaying ? 0 : session.isBusy() ? 0.02 : 0.1);
        for (const KeyPress& key : window.pressedKeys) view.press(key);
        if (session.update(std::exchange(clock, {}).seconds())) view.upload();
        view.draw();
        if (const std::string now = captureTitleOf(session); std::exchange(title, now) != now) window.setTitle(title);
        window.endFrame();
    }
}

}  // namespace lt::viewer
