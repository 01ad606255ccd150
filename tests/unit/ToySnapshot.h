// Snapshots from a toy subset of MLIR's syntax, so that analyses are tested without an engine.
#pragma once

#include "core/ir/Ops.h"
#include "core/ir/Types.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace stepwell {

/// One op a line, its words between spaces: `%r = d.op @symbol %operand loc:LAYER : TYPE {`.
/// On a line that opens a region, `%a:TYPE` is a block argument and `@symbol` is defined; elsewhere
/// it is referred to. An op whose name ends in "const" is a constant. A module is put around it
/// all.
class ToyReader {
public:
  proto::Snapshot read(const std::string &body) {
    intern("");
    internType("");
    snapshot.set_text("builtin.module {\n" + body + "}\n");
    std::istringstream lines(snapshot.text());
    uint32_t number = 0;
    for (std::string line; std::getline(lines, line); ++number) {
      std::istringstream stream(line);
      const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
      if (words.at(0) != "}")
        begin(words, number);
      if (words.back() != "{") {
        snapshot.mutable_ops(open.back())->set_end(snapshot.ops_size());
        snapshot.mutable_ops(open.back())->set_last_line(number);
        open.pop_back();
      }
    }
    return snapshot;
  }

private:
  uint32_t intern(const std::string &text) {
    const auto [id, fresh] = ids.emplace(text, snapshot.strings_size());
    if (fresh)
      snapshot.add_strings(text);
    return id->second;
  }

  uint32_t internType(const std::string &text) {
    const auto [id, fresh] = typeIds.emplace(text, snapshot.types_size());
    if (fresh) {
      const TypeParts parts = partsOfPrinted(proto::Snapshot(), text);
      proto::Type &type = *snapshot.add_types();
      type.set_text(intern(text));
      type.set_kind(parts.tensor   ? proto::Type::TENSOR
                    : parts.memref ? proto::Type::MEMREF
                                   : proto::Type::OTHER);
      type.set_unranked(!parts.ranked);
      type.mutable_shape()->Add(parts.shape.begin(), parts.shape.end());
      type.set_element(internType(std::string(parts.element)));
    }
    return id->second;
  }

  void define(const std::string &name, const std::string &type) {
    values[name] = snapshot.values_size();
    proto::Value *value = snapshot.add_values();
    value->set_type(internType(type));
    value->set_owner(open.back());
  }

  void begin(const std::vector<std::string> &words, uint32_t line) {
    proto::Op &op = *snapshot.add_ops();
    op.set_parent(open.empty() ? -1 : open.back());
    open.push_back(snapshot.ops_size() - 1);
    op.set_first_line(line);
    op.set_first_value(snapshot.values_size());
    const bool hasResult = words[0].starts_with('%');
    const bool region = words.back() == "{";
    const std::string &name = words[hasResult ? 2 : 0];
    op.set_name(intern(name));
    op.set_constant(name.ends_with("const"));
    op.set_result_count(hasResult ? 1 : 0);
    if (hasResult) {
      const auto colon = std::ranges::find(words, ":");
      define(words[0], colon == words.end() ? "f32" : *(colon + 1));
    }
    for (size_t i = hasResult ? 3 : 1; i < words.size(); ++i)
      readWord(op, words[i], region);
  }

  void readWord(proto::Op &op, const std::string &word, bool region) {
    const size_t colon = word.find(':');
    if (word.starts_with("loc:")) {
      op.set_layer(intern(word.substr(colon + 1)));
    } else if (word.starts_with('@')) {
      op.add_attributes(intern(region ? "sym_name" : "callee"));
      op.add_attributes(intern(region ? '"' + word.substr(1) + '"' : word));
    } else if (word.starts_with('%') && colon == std::string::npos) {
      op.add_operands(values.at(word));
    } else if (word.starts_with('%')) {
      define(word.substr(0, colon), word.substr(colon + 1));
      op.set_argument_count(op.argument_count() + 1);
    }
  }

  proto::Snapshot snapshot;
  std::map<std::string, uint32_t> ids, typeIds;
  std::map<std::string, uint32_t> values;
  std::vector<int> open;
};

inline proto::Snapshot toySnapshot(const std::string &body) { return ToyReader().read(body); }

} // namespace stepwell
