// The names of Stepwell's own engines. Any other name is that of one of the user's tools.
#pragma once

#include <string_view>

namespace stepwell {

inline constexpr const char *tensorflowEngine = "tensorflow";
inline constexpr const char *upstreamEngine = "upstream";
/// Holds XLA's own HLO. A handoff to or from it converts, and goes by way of `tensorflow`.
inline constexpr const char *xlaEngine = "xla";

inline bool isToolEngine(std::string_view engine) {
  return !engine.empty() && engine != tensorflowEngine && engine != upstreamEngine &&
         engine != xlaEngine;
}

} // namespace stepwell
