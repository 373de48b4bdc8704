#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/image.h"

namespace lt {
namespace {

Imf::Slice sliceOf(const FloatImage& image, int channel, const Imath::Box2i& window) {
    return Imf::Slice::Make(Imf::FLOAT, image.channels.data() + channel, window, 4 * sizeof(float));
}

struct ExrLayer {
    int part = -1;
    std::string prefix;
    bool isGrey = false;
    int rank = 0;
};

ExrLayer pictureLayerOf(Imf::MultiPartInputFile& file) {
    ExrLayer best;
    for (int part = 0; part < file.parts(); ++part) {
        const Imf::ChannelList& channels = file.header(part).channels();
        for (auto channel = channels.begin(); channel != channels.end(); ++channel) {
            const std::string name = channel.name();
            if (name != "Y" && name != "G" && !name.ends_with(".G")) continue;
            const std::string prefix = name.substr(0, name.size() - 1);
            const int rank = name == "Y" ? 1 : prefix.empty() ? 4 : prefix.ends_with("Combined.") ? 3 : 2;
            if (rank > best.rank) best = {part, prefix, name == "Y", rank};
        }
    }
    return best;
}

}  // namespace

void writeExr(const std::filesystem::path& path, const FloatImage& image) {
    Imf::Header header{image.width, image.height};
    Imf::FrameBuffer buffer;
    for (int c = 0; c < 3; ++c) {
        const std::string name(1, "RGB"[c]);
        header.channels().insert(name, Imf::Channel{Imf::FLOAT});
        buffer.insert(name, sliceOf(image, c, header.dataWindow()));
    }
    Imf::StdOSStream bytes;
    {
        Imf::OutputFile file{bytes, header};
        file.setFrameBuffer(buffer);
        file.writePixels(image.height);
    }
    writeFileAtomically(path, bytes.str());
}

FloatImage readExr(const std::filesystem::path& path) try {
    Imf::MultiPartInputFile file{path.string().c_str()};
    const ExrLayer layer = pictureLayerOf(file);
    if (layer.part < 0)
        throw InputError{path, "it has no layer with the channels R, G and B; write the picture itself"};
    Imf::InputPart part{file, layer.part};
    const Imath::Box2i window = part.header().dataWindow();
    if (std::max(window.size().x, window.size().y) >= kMaxImageSide)
        throw InputError{path, fmt::format("it is over {} pixels a side", kMaxImageSide)};
    FloatImage image{window.size().x + 1, window.size().y + 1};
    Imf::FrameBuffer buffer;
    for (int c = 0; c < (layer.isGrey ? 1 : 3); ++c)
        buffer.insert(layer.prefix + (layer.isGrey ? 'Y' : "RGB"[c]), sliceOf(image, c, window));
    part.setFrameBuffer(buffer);
    part.readPixels(window.min.y, window.max.y);
    for (size_t i = 0; i < image.channels.size(); i += 4) {
        if (layer.isGrey) image.channels[i + 1] = image.channels[i + 2] = image.channels[i];
        image.channels[i + 3] = 1;
    }
    return image;
} catch (const Iex::BaseExc& error) {
    throw InputError{path, fmt::format("it is not a whole EXR picture ({:.200}); write it again", error.what())};
}

}  // namespace lt
