// The snapshot of MLIR that no engine can parse, read off its lines.
#include "core/ir/TextSnapshot.h"

#include "core/base/MlirWords.h"
#include "core/ir/OpLines.h"

#include <charconv>
#include <unordered_map>

namespace stepwell {
namespace {

class Reader {
public:
  explicit Reader(proto::Snapshot &snapshot) : snapshot(snapshot) {}

  void read() {
    stringId("");
    snapshot.add_types();
    start({.name = "builtin.module"}, 0, 0);
    uint32_t number = 0;
    for (std::string_view rest = snapshot.text(); !rest.empty(); ++number)
      readLine(takeLine(rest), number);
    while (!open.empty())
      close(std::max(number, 1U) - 1);
    numberValues();
  }

private:
  /// A value, as its op's nth result or argument.
  struct Slot {
    int op = 0;
    uint32_t index = 0;
  };
  struct Open {
    int op = 0;
    size_t indent = 0;
    /// The names that go out of scope with the op.
    std::vector<std::string_view> names;
    bool hasRegion = false;
  };

  uint32_t stringId(const std::string &text) {
    const auto [id, added] = stringIds.try_emplace(text, snapshot.strings_size());
    if (added)
      snapshot.add_strings(text);
    return id->second;
  }

  void readLine(std::string_view line, uint32_t number) {
    const size_t indent = line.find_first_not_of(' ');
    if (indent == std::string_view::npos)
      return;
    const OpLine op = readOpLine(line);
    // Until an op opens a region, a line that is indented further continues it.
    const bool continues = open.size() > 1 && indent > open.back().indent && !open.back().hasRegion;
    const bool isTop = op.name == "builtin.module" && indent == 0 && snapshot.ops_size() == 1;
    const bool starts = !op.name.empty() && !isTop && !continues;
    while (open.size() > 1 &&
           (indent < open.back().indent || (starts && indent == open.back().indent)))
      close(number - 1);
    if (starts)
      start(op, indent, number);
    open.back().hasRegion = open.back().hasRegion || braceBalance(line) > 0;
    readValues(line, starts ? op.start : 0, line[indent] == '^');
  }

  void start(const OpLine &line, size_t indent, uint32_t number) {
    proto::Op &op = *snapshot.add_ops();
    op.set_name(stringId(line.name));
    op.set_parent(open.empty() ? -1 : open.back().op);
    op.set_first_line(number);
    if (!line.symbol.empty() && line.start == indent &&
        snapshot.strings(static_cast<int>(snapshot.ops(op.parent()).name())).ends_with("module")) {
      op.add_attributes(stringId("sym_name"));
      op.add_attributes(stringId('"' + line.symbol + '"'));
    }
    open.push_back({snapshot.ops_size() - 1, indent, {}});
  }

  void close(uint32_t lastLine) {
    proto::Op &op = *snapshot.mutable_ops(open.back().op);
    op.set_last_line(lastLine);
    op.set_end(snapshot.ops_size());
    for (const std::string_view name : open.back().names)
      visible.erase(name);
    open.pop_back();
  }

  /// A name in front of `results` is a result. Any other is a use if it is known, or else an
  /// argument of one of the op's blocks.
  void readValues(std::string_view line, size_t results, bool label) {
    constexpr uint32_t mostResults = 1 << 12;
    const int index = open.back().op;
    proto::Op &op = *snapshot.mutable_ops(index);
    for (size_t at = 0; (at = line.find_first_of("%\"", at)) != std::string_view::npos;) {
      const size_t begin = at;
      at = line[at] == '"' ? endOfString(line, at) : endOfName(line, at + 1);
      if (line[begin] == '"')
        continue;
      const std::string_view name = line.substr(begin, at - begin);
      const bool result = begin < results;
      uint32_t suffix = result ? 1 : 0;
      if (line.substr(at).starts_with(result ? ':' : '#'))
        std::from_chars(line.data() + at + 1, line.data() + line.size(), suffix);
      suffix = std::min(suffix, mostResults);
      if (const auto known = visible.find(name); !result && !label && known != visible.end()) {
        uses.emplace_back(index, Slot{known->second.op, known->second.index + suffix});
        continue;
      }
      visible[name] = {index, op.result_count() + op.argument_count()};
      open[open.size() - (result ? 2 : 1)].names.push_back(name);
      if (result)
        op.set_result_count(op.result_count() + std::max(suffix, 1U));
      else
        op.set_argument_count(op.argument_count() + 1);
    }
  }

  void numberValues() {
    for (int index = 0; index < snapshot.ops_size(); ++index) {
      proto::Op &op = *snapshot.mutable_ops(index);
      op.set_first_value(snapshot.values_size());
      for (uint32_t i = 0; i < op.result_count() + op.argument_count(); ++i)
        snapshot.add_values()->set_owner(index);
    }
    for (const auto &[user, slot] : uses) {
      const proto::Op &owner = snapshot.ops(slot.op);
      const uint32_t last = owner.result_count() + owner.argument_count() - 1;
      snapshot.mutable_ops(user)->add_operands(owner.first_value() + std::min(slot.index, last));
    }
  }

  proto::Snapshot &snapshot;
  std::unordered_map<std::string, uint32_t> stringIds;
  std::vector<Open> open;

  std::unordered_map<std::string_view, Slot> visible;
  std::vector<std::pair<int, Slot>> uses;
};

} // namespace

proto::Snapshot snapshotOfText(std::string_view text) {
  proto::Snapshot snapshot;
  snapshot.set_text(expandAliases(text));
  snapshot.set_text_only(true);
  Reader(snapshot).read();
  return snapshot;
}

} // namespace stepwell
