// The one result type: a value, or an error for the user.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace stepwell {

// Codes.h lists their values, so that a new one does not recompile every file.
enum class MessageCode : uint8_t;
enum class Setting : uint8_t;

struct FileLocation {
  std::string file{};
  /// Both count from 1, and are 0 if they are unknown.
  uint32_t line = 0, column = 0;

  bool operator==(const FileLocation &) const = default;
};

/// A next step that the user takes through a setting. The command line words it with the setting's
/// flag, and the window with its menu.
struct Remedy {
  /// The sentence up to the setting: "Choose another".
  std::string action;
  Setting setting;
  /// What to set it to, if that is known: "image=1x224x224x3".
  std::string value{};

  bool operator==(const Remedy &) const = default;
};

struct Error {
  enum class Kind {
    BadInput,  ///< The user's file or words are at fault. Exit code 2.
    Failed,    ///< The work was understood and did not succeed. Exit code 1.
    Crashed,   ///< An engine died. Exit code 1.
    Cancelled, ///< The user stopped the work.
  };
  /// Names the cause, and any next step that is the same in the window and on the command line.
  /// It is for people: code that must tell errors apart reads the other fields.
  std::string message;
  Kind kind = Kind::BadInput;
  MessageCode code{};
  /// Where in the user's text the error is. For a crash, the library and the offset within it.
  FileLocation location{};
  std::vector<Remedy> remedies{};
};

template <typename T> class [[nodiscard]] Result {
public:
  Result(T value) : state(std::move(value)) {}
  Result(Error error) : state(std::move(error)) {}

  explicit operator bool() const { return state.index() == 0; }
  T &operator*() { return std::get<0>(state); }
  const T &operator*() const { return std::get<0>(state); }
  T *operator->() { return &**this; }
  const T *operator->() const { return &**this; }
  const Error &error() const { return std::get<1>(state); }

private:
  std::variant<T, Error> state;
};

/// The value of work that yields nothing.
struct Done {};
using Status = Result<Done>;

} // namespace stepwell

/// Returns from the calling function if the result is an error.
#define STEPWELL_CHECK(expression)                                                                 \
  do {                                                                                             \
    if (const auto &checked_ = (expression); !checked_)                                            \
      return checked_.error();                                                                     \
  } while (false)

/// Declares `name` as the result's value, or returns its error from the calling function.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define STEPWELL_TRY(name, expression)                                                             \
  auto name##Result_ = (expression);                                                               \
  if (!name##Result_)                                                                              \
    return name##Result_.error();                                                                  \
  auto &name = *name##Result_
// NOLINTEND(bugprone-macro-parentheses)
