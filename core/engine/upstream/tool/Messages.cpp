// Reads the diagnostics that the user's program prints: "place: severity: message".
#include "core/engine/upstream/tool/Messages.h"

#include "core/engine/common/Lineage.h"
#include "core/engine/common/MlirText.h"
#include "core/engine/common/Printing.h"

#include "llvm/ADT/StringExtras.h"

#include <optional>

using llvm::StringRef;

namespace stepwell {
namespace {

constexpr size_t longestMessage = 16384;

struct Message {
  StringRef place, severity, text;
};

std::optional<Message> messageIn(StringRef line) {
  std::optional<Message> first;
  for (StringRef label : {": error: ", ": warning: ", ": remark: ", ": note: "})
    if (const size_t at = line.find(label);
        at != StringRef::npos && (!first || at < first->place.size()))
      first = {line.take_front(at), label.trim(": "), line.substr(at + label.size())};
  return first;
}

/// Reads "file:line:column".
FileLocation locationOf(StringRef place) {
  const auto [rest, column] = place.rsplit(':');
  const auto [file, line] = rest.rsplit(':');
  FileLocation location{file.str()};
  const bool whole =
      llvm::to_integer(line, location.line, 10) && llvm::to_integer(column, location.column, 10);
  return whole ? location : FileLocation{};
}

std::string cut(StringRef text) { return validUtf8(text.take_front(longestMessage).str()); }

} // namespace

std::vector<proto::Diagnostic> readDiagnostics(std::string_view log) {
  std::vector<proto::Diagnostic> diagnostics;
  llvm::SmallVector<StringRef> others;
  for (StringRef line : llvm::split(log, '\n')) {
    const std::optional<Message> message = messageIn(line);
    if (line.trim() == "^" && !others.empty()) {
      // With the source line that it points into.
      others.pop_back();
    } else if (!message) {
      others.push_back(line);
    } else if (message->severity != "note") {
      proto::Diagnostic &added = diagnostics.emplace_back();
      added.set_severity(message->severity == "error"     ? proto::Diagnostic::ERROR
                         : message->severity == "warning" ? proto::Diagnostic::WARNING
                                                          : proto::Diagnostic::REMARK);
      added.set_message(cut(message->text));
      const auto [file, position] = message->place.split(':');
      if (uint32_t number = 0;
          file == markFile && llvm::to_integer(position.split(':').first, number) && number > 0)
        added.add_ops(number - 1);
    } else if (!diagnostics.empty()) {
      diagnostics.back().add_notes(cut(message->text));
    }
  }
  if (const std::string rest = llvm::join(others, "\n"); !StringRef(rest).trim().empty()) {
    diagnostics.emplace_back().set_severity(proto::Diagnostic::REMARK);
    diagnostics.back().set_message(cut(StringRef(rest).trim()));
  }
  return diagnostics;
}

Error firstErrorIn(std::string_view log) {
  for (StringRef line : llvm::split(log, '\n'))
    if (const std::optional<Message> message = messageIn(line);
        message && message->severity == "error") {
      StringRef printedPlace = message->place;
      if (printedPlace.starts_with("<unknown>") || printedPlace.starts_with(markFile))
        return parseError(cut(message->text), {});
      const char *file = printedPlace.consume_front("<stdin>") ? "edit" : "";
      const std::string place = file + cut(printedPlace);
      return parseError(place + ": " + cut(message->text), locationOf(place));
    }
  const StringRef first = StringRef(log).trim().split('\n').first;
  return parseError(first.empty() ? "It failed, and gave no reason." : cut(first), {});
}

} // namespace stepwell
