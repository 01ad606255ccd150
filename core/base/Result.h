// The one result type: a value, or a sentence for the user.
#pragma once

#include <string>
#include <utility>
#include <variant>

namespace stepwell {

struct Error {
  enum class Kind {
    BadInput,  ///< The user's file or words are at fault. Exit code 2.
    Failed,    ///< The work was understood and did not succeed. Exit code 1.
    Crashed,   ///< An engine died. Exit code 1.
    Cancelled, ///< The user stopped the work.
  };
  /// Names the cause and, where there is one, the next step.
  std::string message;
  Kind kind = Kind::BadInput;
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
