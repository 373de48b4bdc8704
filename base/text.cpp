#include "base/text.h"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace lt {
namespace {

/// Two letters that change places are one slip.
size_t editDistance(std::string_view a, std::string_view b) {
    std::vector<size_t> older(b.size() + 1), last(older), row(older);
    std::iota(row.begin(), row.end(), 0);
    for (size_t i = 1; i <= a.size(); ++i) {
        older.swap(last);
        last.swap(row);
        row[0] = i;
        for (size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({last[j - 1] + size_t(a[i - 1] != b[j - 1]), last[j] + 1, row[j - 1] + 1});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = std::min(row[j], older[j - 2] + 1);
        }
    }
    return row.back();
}

}  // namespace

std::string printable(std::string_view text) {
    std::string result{text};
    std::ranges::replace_if(result, [](unsigned char c) { return c < 0x20 || c == 0x7f; }, ' ');
    return result;
}

std::string lowerCase(std::string_view text) {
    std::string result{text};
    for (char& c : result) c = char(std::tolower(static_cast<unsigned char>(c)));
    return result;
}

constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

std::string base64(std::string_view bytes) {
    std::string text;
    for (size_t i = 0; i < bytes.size(); i += 3) {
        unsigned group = 0;
        for (size_t k = i; k < i + 3; ++k)
            group = group << 8 | (k < bytes.size() ? static_cast<unsigned char>(bytes[k]) : 0);
        for (size_t k = 0; k < 4; ++k) text += i + k <= bytes.size() ? kDigits[group >> (18 - 6 * k) & 63] : '=';
    }
    return text;
}

std::string fromBase64(std::string_view text) {
    std::string bytes;
    unsigned group = 0;
    int bits = 0;
    for (const char letter : text) {
        const size_t digit = kDigits.find(letter);
        if (digit == std::string_view::npos) continue;
        group = group << 6 | unsigned(digit);
        if (bits += 6; bits >= 8) bytes += char(group >> (bits -= 8));
    }
    return bytes;
}

std::vector<std::string> splitList(std::string_view text) {
    std::vector<std::string> items;
    while (!text.empty()) {
        const std::string_view item = text.substr(0, text.find(','));
        text.remove_prefix(std::min(text.size(), item.size() + 1));
        const size_t first = item.find_first_not_of(' ');
        if (first != std::string_view::npos)
            items.emplace_back(item.substr(first, item.find_last_not_of(' ') + 1 - first));
    }
    return items;
}

std::string nearestWord(std::string_view word, const std::vector<std::string>& candidates) {
    std::string nearest;
    size_t least = std::min<size_t>(word.size() / 3, 3) + 1;
    for (const std::string& candidate : candidates) {
        const size_t distance = editDistance(lowerCase(word), lowerCase(candidate));
        if (distance < least) {
            least = distance;
            nearest = candidate;
        }
    }
    return nearest;
}

std::string didYouMean(std::string_view word, const std::vector<std::string>& candidates) {
    const std::string nearest = nearestWord(word, candidates);
    return nearest.empty() ? "" : "; did you mean '" + nearest + "'?";
}

}  // namespace lt
