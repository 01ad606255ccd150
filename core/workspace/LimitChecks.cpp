// Holds files, texts and modules against the limits on size.
#include "core/workspace/LimitChecks.h"

#include "core/analysis/Types.h"
#include "core/base/Limits.h"
#include "core/base/PlainText.h"
#include "core/base/Text.h"

#include <charconv>
#include <filesystem>
#include <format>

namespace stepwell {
namespace {

/// Follows the brackets outside strings and comments.
class Brackets {
public:
  void read(std::string_view piece) {
    for (size_t at = 0; at < piece.size(); ++at) {
      // Weights are long strings of digits.
      while (skippedUntil != 0 && last != '\\' && at + 1 < piece.size() && piece[at] >= '0' &&
             piece[at] != '\\')
        ++at;
      take(piece[at]);
    }
  }
  double deepest() const { return static_cast<double>(std::max(most, open.size())); }

private:
  void take(char letter) {
    const char before = std::exchange(last, letter);
    if (skippedUntil != 0) {
      if (letter == '\n' || (letter == skippedUntil && before != '\\'))
        skippedUntil = 0;
      if (before == '\\')
        last = 0;
    } else if (letter == '"' || letter == '\'') {
      skippedUntil = letter;
    } else if ((before == '/' && letter == '/') || (before == '#' && letter == ' ')) {
      skippedUntil = '\n';
    } else if (letter == '(' || letter == '[' || letter == '{' || letter == '<') {
      open += letter;
    } else if (letter == ')' || letter == ']' || letter == '}') {
      const size_t opener = open.find_last_not_of('<');
      closeTo(opener == std::string::npos ? 0 : opener);
    } else if (letter == '>' && before != '-' && open.ends_with('<')) {
      closeTo(open.size() - 1);
    } else if (letter == '=' && before == '<') {
      open.pop_back();
    }
  }

  void closeTo(size_t depth) {
    most = std::max(most, open.size());
    open.resize(depth);
  }

  std::string open;
  size_t most = 0;
  char skippedUntil = 0, last = 0;
};

/// An open dimension counts as 1, and an element whose name gives no width as one byte.
double leastBytes(std::string_view type) {
  const TypeParts parts = partsOf(type);
  const std::string_view width = parts.element.substr(
      std::min(parts.element.find_first_of("123456789"), parts.element.size()));
  unsigned bits = 8;
  std::from_chars(width.data(), width.data() + width.size(), bits);
  double size = std::max(bits, 8U) / 8.0 * (parts.element.starts_with("complex") ? 2 : 1);
  for (const int64_t length : parts.shape) {
    if (length == 0)
      return 0;
    size *= length < 0 ? 1 : static_cast<double>(length);
  }
  return size;
}

} // namespace

Status checkLimits(const proto::ModelFile &file) {
  std::vector<std::string> paths{file.path()};
  paths.insert(paths.end(), file.more_paths().begin(), file.more_paths().end());
  if (file.format() == proto::SAVED_MODEL)
    paths[0] += file.text() ? "/saved_model.pbtxt" : "/saved_model.pb";
  for (const std::string &path : paths) {
    std::error_code fault;
    if (const auto size = std::filesystem::file_size(path, fault); !fault)
      STEPWELL_CHECK(checkLimit(Limit::FileSize, static_cast<double>(size), path + " has"));
  }
  // Caffe2's reader has a bound of its own, and its files can be a mix of text and binary.
  if (!file.text() || file.format() == proto::CAFFE2)
    return Done{};
  Brackets brackets;
  STEPWELL_TRY(text, readText(paths[0]));
  brackets.read(text);
  return checkLimit(Limit::Nesting, brackets.deepest(), paths[0] + " is nested to a depth of");
}

Status checkNesting(std::string_view text) {
  Brackets brackets;
  brackets.read(text);
  return checkLimit(Limit::Nesting, brackets.deepest(), "The text is nested to a depth of");
}

Status checkLimits(const proto::Snapshot &snapshot) {
  STEPWELL_CHECK(checkLimit(Limit::Ops, snapshot.ops_size(), "The module's number of ops is"));
  std::vector<int> depths;
  int deepest = 0;
  for (const proto::Op &op : snapshot.ops())
    deepest = std::max(deepest, depths.emplace_back(op.parent() < 0 ? 0 : depths[op.parent()] + 1));
  STEPWELL_CHECK(checkLimit(Limit::Nesting, deepest, "The module is nested to a depth of"));

  std::vector<bool> seen(snapshot.strings_size());
  for (const proto::Value &value : snapshot.values()) {
    if (seen[value.type()])
      continue;
    seen[value.type()] = true;
    const std::string &type = snapshot.strings(static_cast<int>(value.type()));
    const double size = leastBytes(type);
    if (size <= valueOf(Limit::TensorSize))
      continue;
    const proto::Op &owner = snapshot.ops(static_cast<int>(value.owner()));
    const std::string &layer = snapshot.strings(static_cast<int>(owner.layer()));
    return checkLimit(Limit::TensorSize, size,
                      std::format("The {} of {}{} takes", leading(type, 200),
                                  snapshot.strings(static_cast<int>(owner.name())),
                                  layer.empty() ? "" : " (" + layer + ")"));
  }
  return Done{};
}

} // namespace stepwell
