// A count that knows how far it can be trusted.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

namespace stepwell {

struct Figure {
  /// In rising order of doubt. A sum or product has the most doubt of its parts.
  enum class Trust : uint8_t {
    Exact,
    Assumed, ///< It rests on a guess, such as a batch of 1.
    Partial, ///< Something could not be counted, and is left out.
  };

  double value = 0;
  Trust trust = Trust::Exact;

  static Figure unknown() { return {0, Trust::Partial}; }
  bool exact() const { return trust == Trust::Exact; }
  /// Exactly zero.
  bool none() const { return value == 0 && exact(); }
  bool known() const { return value > 0 || trust != Trust::Partial; }

  Figure &operator+=(Figure other) {
    return *this = {value + other.value, std::max(trust, other.trust)};
  }
  friend Figure operator+(Figure a, Figure b) { return a += b; }
  friend Figure operator*(Figure a, Figure b) {
    return a.none() || b.none() ? Figure{} : Figure{a.value * b.value, std::max(a.trust, b.trust)};
  }
};

inline Figure larger(Figure a, Figure b) {
  return {std::max(a.value, b.value), std::max(a.trust, b.trust)};
}

/// "301 M". An assumed figure reads "≈301 M", a partial one "≥ 301 M" or "unknown".
std::string countText(Figure count);
/// The same, as "14.0 MB".
std::string bytesText(Figure bytes);

/// Of milliseconds: "12.3 ms", "45 µs".
std::string timeText(Figure milliseconds);

} // namespace stepwell
