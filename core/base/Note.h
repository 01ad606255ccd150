// Something that the user should know, and what they can do about it.
#pragma once

#include "core/base/Codes.h"

namespace stepwell {

struct Note {
  Note(std::string text = {}, std::vector<Remedy> remedies = {})
      : text(std::move(text)), remedies(std::move(remedies)) {}
  Note(const char *text) : text(text) {}
  explicit Note(const Error &error) : text(error.message), remedies(error.remedies) {}

  bool operator==(const Note &) const = default;

  std::string text;
  std::vector<Remedy> remedies;
};

using Notes = std::vector<Note>;

/// The same error, with `context` in front of its message.
inline Error prefixed(const std::string &context, Error error) {
  error.message.insert(0, context);
  return error;
}

} // namespace stepwell
