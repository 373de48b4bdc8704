// FFmpeg's libraries bring some hundred others with them, so they are loaded only when a video is opened.
#include <dlfcn.h>
#include <fmt/core.h>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>
}

#include <functional>

#include "base/error.h"
#include "validation/captures/frame_reader.h"

namespace lt {
namespace {

void* ffmpegSymbol(const char* name) {
    static const std::array libraries{dlopen("libavformat.so." AV_STRINGIFY(LIBAVFORMAT_VERSION_MAJOR), RTLD_LAZY),
                                      dlopen("libswscale.so." AV_STRINGIFY(LIBSWSCALE_VERSION_MAJOR), RTLD_LAZY)};
    for (void* library : libraries)
        if (void* symbol = library ? dlsym(library, name) : nullptr) return symbol;
    throw MachineError{
        fmt::format("video needs FFmpeg's libraries; install libavformat{} and libswscale{}, or give folders of frames",
                    LIBAVFORMAT_VERSION_MAJOR, LIBSWSCALE_VERSION_MAJOR)};
}

/// One of FFmpeg's functions, with its own type.
#define FFMPEG(name) (reinterpret_cast<decltype(&(name))>(ffmpegSymbol(#name)))

template <class Object>
using Owned = std::unique_ptr<Object, std::function<void(Object*)>>;

template <class Object>
Owned<Object> owned(Object* object, void (*release)(Object**)) {
    if (!object) throw std::bad_alloc{};
    return {object, [release](Object* own) { release(&own); }};
}

class Video : public FrameReader {
public:
    Video(std::filesystem::path file, std::optional<double> fps) : path_{std::move(file)} {
        FFMPEG(av_log_set_level)(AV_LOG_QUIET);
        openFile();
        const AVCodec* codec = nullptr;
        const int index = FFMPEG(av_find_best_stream)(format_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, &codec, 0);
        check(index, "has no video that FFmpeg can decode");
        stream_ = format_->streams[index];
        decoder_ = owned(FFMPEG(avcodec_alloc_context3)(codec), FFMPEG(avcodec_free_context));
        check(FFMPEG(avcodec_parameters_to_context)(decoder_.get(), stream_->codecpar), "is damaged");
        decoder_->thread_count = 0;  // as many as there are cores
        decoder_->max_pixels = int64_t{kMaxImageSide} * kMaxImageSide / 4;
        check(FFMPEG(avcodec_open2)(decoder_.get(), codec, nullptr), "cannot be decoded");
        if (decoder_->color_trc == AVCOL_TRC_SMPTE2084 || decoder_->color_trc == AVCOL_TRC_ARIB_STD_B67)
            throw InputError{path_, "it is HDR video, whose codes mean other brightnesses; record it in SDR"};
        const double ownFps = av_q2d(FFMPEG(av_guess_frame_rate)(format_.get(), stream_, nullptr));
        tick_ = av_q2d(stream_->time_base) * (fps && ownFps > 0 ? ownFps / *fps : 1);
        step_ = 1 / fps.value_or(ownFps > 0 ? ownFps : 30);
    }

    std::optional<double> next() override {
        for (;;) {
            const int got = FFMPEG(avcodec_receive_frame)(decoder_.get(), incoming_.get());
            if (got == AVERROR_EOF) return {};
            if (got != AVERROR(EAGAIN)) {
                check(got, "is damaged");
                break;
            }
            feed();
        }
        std::swap(frame_, incoming_);
        const int64_t stamp = frame_->best_effort_timestamp;
        if (!firstStamp_) firstStamp_ = stamp;
        time_ =
            stamp == AV_NOPTS_VALUE ? time_.value_or(-step_) + step_ : (double(stamp) - double(*firstStamp_)) * tick_;
        return time_;
    }

    Picture picture() override {
        scaler_.reset(FFMPEG(sws_getCachedContext)(scaler_.release(), frame_->width, frame_->height,
                                                   AVPixelFormat(frame_->format), frame_->width, frame_->height,
                                                   AV_PIX_FMT_RGBA, SWS_BILINEAR, nullptr, nullptr, nullptr));
        if (!scaler_)
            throw InputError{path_, "its pixels have a format that FFmpeg cannot convert; record it as H.264"};
        // Players take high-definition video that does not say what it is for Rec. 709.
        const bool isHd = frame_->colorspace == AVCOL_SPC_UNSPECIFIED && frame_->height > 576;
        const int* matrix = FFMPEG(sws_getCoefficients)(isHd ? SWS_CS_ITU709 : frame_->colorspace);
        constexpr int kUnchanged = 1 << 16;
        FFMPEG(sws_setColorspaceDetails)(scaler_.get(), matrix, frame_->color_range == AVCOL_RANGE_JPEG, matrix, 1, 0,
                                         kUnchanged, kUnchanged);
        Image image{frame_->width, frame_->height + 1};  // its vector code may write past a row's end
        const std::array<uint8_t*, 4> planes{image.channels.data()};
        const std::array<int, 4> strides{4 * image.width};
        FFMPEG(sws_scale)(scaler_.get(), frame_->data, frame_->linesize, 0, frame_->height, planes.data(),
                          strides.data());
        image.channels.resize(size_t{4} * image.width * --image.height);
        return Picture{std::move(image)};
    }

    Picture pictureAt(double time) override {
        constexpr double kWorthSeeking = 4;  // seconds; key frames may be that far apart
        constexpr double kEarly = 0.4;       // of a frame
        if (!time_ && !next()) throw InputError{path_, "it has no frames"};
        if (const double ahead = time - time_.value_or(0); ahead < (kEarly - 1) * step_ || ahead > kWorthSeeking) {
            // Some formats land after the place that is asked for.
            for (const double before : {0.0, kWorthSeeking, time + 1}) {
                FFMPEG(av_seek_frame)(format_.get(), stream_->index,
                                      firstStamp_.value_or(0) + int64_t((time - before) / tick_), AVSEEK_FLAG_BACKWARD);
                FFMPEG(avcodec_flush_buffers)(decoder_.get());
                if (next().value_or(time + 1) < time + kEarly * step_) break;
            }
        }
        while (time_.value_or(0) < time - kEarly * step_ && next()) continue;
        return picture();
    }

    double seconds() const override {
        return std::max(double(format_->duration) / AV_TIME_BASE * tick_ / av_q2d(stream_->time_base), 0.0);
    }

private:
    void check(int result, const char* problem) const {
        if (result >= 0) return;
        if (result == AVERROR(ENOMEM)) throw std::bad_alloc{};
        std::array<char, AV_ERROR_MAX_STRING_SIZE> reason{};
        FFMPEG(av_strerror)(result, reason.data(), reason.size());
        throw InputError{path_, fmt::format("it {} ({}); record or copy it again", problem, reason.data())};
    }

    /// Only formats that hold their own frames: a playlist could name any file or address.
    void openFile() {
        AVDictionary* options = nullptr;
        FFMPEG(av_dict_set)(&options, "protocol_whitelist", "file", 0);
        FFMPEG(av_dict_set)(&options, "format_whitelist",
                            "mov,matroska,avi,mpegts,mpeg,flv,ogg,asf,mxf,nut,ivf,gif,apng,yuv4mpegpipe", 0);
        AVFormatContext* format = nullptr;
        const int opened = FFMPEG(avformat_open_input)(&format, ("file:" + path_.string()).c_str(), nullptr, &options);
        FFMPEG(av_dict_free)(&options);
        check(opened, "is not a whole video file");
        format_ = owned(format, FFMPEG(avformat_close_input));
        check(FFMPEG(avformat_find_stream_info)(format, nullptr), "is damaged");
    }

    /// Gives the decoder the next packet of the video, or tells it that there are no more.
    void feed() {
        int read = 0;
        do {
            FFMPEG(av_packet_unref)(packet_.get());
            read = FFMPEG(av_read_frame)(format_.get(), packet_.get());
        } while (read >= 0 && (packet_->stream_index != stream_->index || packet_->size == 0));
        if (read != AVERROR_EOF) check(read, "is cut off or damaged");
        check(FFMPEG(avcodec_send_packet)(decoder_.get(), read == AVERROR_EOF ? nullptr : packet_.get()),
              "is cut off or damaged");
    }

    std::filesystem::path path_;
    Owned<AVFormatContext> format_;
    AVStream* stream_ = nullptr;
    Owned<AVCodecContext> decoder_;
    Owned<AVPacket> packet_ = owned(FFMPEG(av_packet_alloc)(), FFMPEG(av_packet_free));
    Owned<AVFrame> frame_ = owned(FFMPEG(av_frame_alloc)(), FFMPEG(av_frame_free));
    Owned<AVFrame> incoming_ = owned(FFMPEG(av_frame_alloc)(), FFMPEG(av_frame_free));
    Owned<SwsContext> scaler_{nullptr, FFMPEG(sws_freeContext)};
    double tick_ = 0;  ///< seconds
    double step_ = 0;  ///< likewise, of a usual frame
    std::optional<int64_t> firstStamp_;
    std::optional<double> time_;
};

#undef FFMPEG

}  // namespace

std::unique_ptr<FrameReader> openVideo(const std::filesystem::path& file, std::optional<double> fps) {
    return std::make_unique<Video>(file, fps);
}

}  // namespace lt
