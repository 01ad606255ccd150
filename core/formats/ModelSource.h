// What the user asks to open.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace stepwell {

/// The path of a model or a dump, or the paths of two files to compare.
struct ModelSource {
  ModelSource() = default;
  ModelSource(std::string path, std::string compareWith = {})
      : path(std::move(path)), compareWith(std::move(compareWith)) {}
  ModelSource(const std::filesystem::path &path) : path(path) {}

  bool isComparison() const { return !compareWith.empty(); }
  std::vector<std::string> paths() const {
    return isComparison() ? std::vector{path, compareWith} : std::vector{path};
  }

  bool operator==(const ModelSource &) const = default;

  std::string path;
  /// The second file of a comparison, and otherwise empty.
  std::string compareWith;
};

} // namespace stepwell
