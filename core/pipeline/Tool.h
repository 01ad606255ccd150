// One of the user's own opt programs, and how a pass names it.
#pragma once

#include "core/protocol/EngineNames.h"

#include <filesystem>
#include <string>

namespace stepwell {

struct Tool {
  /// Also the name of its engine, and what follows the `@` in "cse@my-opt".
  std::string name;
  std::string path; ///< Absolute.
  /// It comes from the settings, and not from --tool.
  bool saved = false;

  /// As --tool takes it.
  std::string text() const {
    return std::filesystem::path(path).filename() == name ? path : name + "=" + path;
  }
};

/// The part of "cse@my-opt" in front of the `@`.
inline std::string bareName(std::string_view pass) {
  return std::string(pass.substr(0, pass.find('@')));
}

/// The part behind it, which is empty if the pass names no tool.
inline std::string toolNamedBy(std::string_view pass) {
  const size_t at = pass.find('@');
  return std::string(at == std::string_view::npos ? "" : pass.substr(at + 1));
}

} // namespace stepwell
