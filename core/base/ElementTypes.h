// The types that an array's elements can have, and how each is stored.
#pragma once

#include <string_view>

namespace stepwell {

/// Holds every 64-bit integer and every double exactly.
using Number = long double;

struct ElementType {
  std::string_view mlir;  ///< "f32"
  std::string_view numpy; ///< "f4"
  /// Of one number. A complex element has two.
  size_t bytes;
  Number (*read)(const char *);
  void (*write)(Number, char *);

  bool whole() const { return numpy[0] == 'b' || numpy[0] == 'i' || numpy[0] == 'u'; }
  size_t parts() const { return numpy[0] == 'c' ? 2 : 1; }
};

/// By either name. As the two can clash, each has its own function. Null for any other type.
const ElementType *mlirElementType(std::string_view name);
const ElementType *numpyElementType(std::string_view name);

} // namespace stepwell
