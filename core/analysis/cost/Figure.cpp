// Words for figures.
#include "core/analysis/cost/Figure.h"

#include <array>
#include <format>

namespace stepwell {

static std::string figureText(Figure figure, std::string_view unit) {
  if (!figure.known())
    return "unknown";
  constexpr std::array prefixes{"", "k", "M", "G", "T", "P"};
  size_t prefix = 0;
  double value = figure.value;
  for (; value >= 999.5 && prefix + 1 < prefixes.size(); ++prefix)
    value /= 1000;
  const int decimals = prefix == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  constexpr std::array doubts{"", "≈", "≥ "};
  return std::format("{}{:.{}f}{}{}{}", doubts[static_cast<size_t>(figure.trust)], value, decimals,
                     prefix > 0 || !unit.empty() ? " " : "", prefixes[prefix], unit);
}

std::string countText(Figure count) { return figureText(count, ""); }
std::string bytesText(Figure bytes) { return figureText(bytes, "B"); }

std::string timeText(Figure milliseconds) {
  const double ms = milliseconds.value;
  if (ms < 0.9995)
    return std::format("{:.{}f} µs", ms * 1e3, ms < 0.01 ? 1 : 0);
  return ms < 999.5 ? std::format("{:.3g} ms", ms) : std::format("{:.2f} s", ms / 1e3);
}

} // namespace stepwell
