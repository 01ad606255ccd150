// Finds the lines of the printed text that each op covers. The printer tells where an op starts;
// it ends before the next line that is indented less, or that starts an op indented as much.
#include "core/engine/common/TextRanges.h"

#include "llvm/ADT/StringExtras.h"

#include "mlir/IR/Operation.h"

using namespace mlir;

namespace stepwell {
namespace {

struct Line {
  std::string_view text;
  size_t indent = 0;
  int startedOp = -1;
};

std::vector<Line> splitLines(std::string_view text) {
  std::vector<Line> lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    lines.push_back({line, line.find_first_not_of(' ')});
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return lines;
}

void findStarts(ArrayRef<Operation *> ops, const AsmState::LocationMap &starts,
                std::vector<Line> &lines) {
  std::vector<std::tuple<size_t, size_t, int>> claimed;
  for (auto [index, op] : llvm::enumerate(ops))
    if (auto start = starts.find(op); start != starts.end())
      claimed.emplace_back(start->second.first - 1, start->second.second, index);
  llvm::sort(claimed);

  // Some custom printers write line breaks that the printer does not count.
  constexpr size_t furthestDrift = 64;
  size_t drift = 0;
  for (auto [line, indent, index] : claimed) {
    // As the printer spells it: an unregistered op's name may hold any byte.
    std::string name;
    llvm::raw_string_ostream spelling(name);
    llvm::printEscapedString(ops[index]->getName().stripDialect(), spelling);
    size_t limit = std::min(lines.size(), line + drift + furthestDrift);
    for (size_t at = line + drift; at < limit; ++at)
      if (lines[at].indent == indent && lines[at].startedOp < 0 &&
          lines[at].text.find(name) != std::string_view::npos) {
        lines[at].startedOp = index;
        drift = at - line;
        break;
      }
  }
}

} // namespace

void assignTextRanges(ArrayRef<Operation *> ops, const AsmState::LocationMap &starts,
                      proto::Snapshot &snapshot) {
  std::vector<Line> lines = splitLines(snapshot.text());
  findStarts(ops, starts, lines);

  for (proto::Op &op : *snapshot.mutable_ops())
    op.set_implicit(true);
  std::vector<const Line *> open;
  auto close = [&](size_t lastLine) {
    snapshot.mutable_ops(open.back()->startedOp)->set_last_line(lastLine);
    open.pop_back();
  };
  for (auto [number, line] : llvm::enumerate(lines)) {
    bool startsOp = line.startedOp >= 0;
    while (!open.empty() &&
           (line.indent < open.back()->indent || (startsOp && line.indent == open.back()->indent)))
      close(number - 1);
    if (startsOp) {
      snapshot.mutable_ops(line.startedOp)->set_first_line(number);
      snapshot.mutable_ops(line.startedOp)->set_implicit(false);
      open.push_back(&line);
    }
  }
  while (!open.empty())
    close(lines.size() - 1);

  for (proto::Op &op : *snapshot.mutable_ops())
    if (op.implicit() && op.parent() >= 0) {
      op.set_first_line(snapshot.ops(op.parent()).first_line());
      op.set_last_line(op.first_line());
    }
}

} // namespace stepwell
