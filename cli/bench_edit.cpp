#include "cli/bench.h"
namespace lt::cli {
void benchEdit(const std::filesystem::path&, const Settings&, ivec2, Figures&) {}
}  // namespace lt::cli
