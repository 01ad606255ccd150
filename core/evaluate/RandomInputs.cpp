// Random inputs that suit their use.
#include "core/evaluate/RandomInputs.h"

#include "core/analysis/cost/Program.h"
#include "core/ir/Types.h"
#include "core/protocol/Conventions.h"

#include <cmath>
#include <random>
#include <set>

namespace stepwell {
namespace {

struct Lookup {
  std::string_view ops;
  int indices, table;
  /// The attribute that has the table's axis. Without it, that is 0.
  std::string_view axis;
};

/// TensorFlow's own ops are met once they are HLO.
constexpr Lookup lookups[]{
    {"tfl.gather", 1, 0, "axis"},
    {"tfl.gather_nd", 1, 0, ""},
    {"tfl.embedding_lookup", 0, 1, ""},
    {"onnx.Gather onnx.GatherElements onnx.ScatterElements", 1, 0, "axis"},
    {"onnx.GatherND onnx.ScatterND", 1, 0, ""},
    {"*hlo.torch_index_select", 1, 0, "dim"},
    {"*hlo.gather", 1, 0, "dimension_numbers"},
    {"*hlo.scatter", 1, 0, ""},
};

/// Their results hold the values of their operands.
constexpr std::string_view carriers =
    "*.cast *hlo.convert *.reshape *.squeeze *.expand_dims *.transpose *slice *.concaten* "
    "*.pack *.unpack *.split* *.tile *broadcast_in_dim *.broadcast_to *.select* *.collapse_shape "
    "*.expand_shape onnx.Cast onnx.Reshape onnx.*queeze onnx.Flatten onnx.Transpose onnx.Slice "
    "onnx.Concat onnx.Split onnx.Tile onnx.Expand onnx.Identity";

double tableSize(const cost::Program &program, uint32_t op, const Lookup &lookup) {
  std::string_view axes = program.attribute(op, lookup.axis);
  if (const size_t open = axes.find('<'); open != std::string_view::npos)
    axes = dictionaryValue(axes.substr(open), "start_index_map");
  const cost::Shape table = program.shape(program.operand(op, lookup.table));
  std::vector<int64_t> indexed = cost::integersIn(axes);
  if (indexed.empty())
    indexed = {0};
  double least = INFINITY;
  for (const int64_t axis : indexed)
    if (table.size(axis).exact() && table.size(axis).value > 0)
      least = std::min(least, table.size(axis).value);
  return least;
}

/// The size of the smallest table that the input indexes; infinite if there is none.
double indexLimit(const proto::Snapshot &snapshot, const std::string &input) {
  const cost::Program program(snapshot);
  const uint32_t entry = program.entry({});
  if (entry == noIndex)
    return INFINITY;
  const std::vector<uint32_t> arguments = program.argumentsOf({entry});
  const auto attributes = listItems(program.attribute(entry, "arg_attrs"));
  std::vector<uint32_t> open;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string name =
        i < attributes.size() ? unquoted(dictionaryValue(attributes[i], nameAttribute)) : "";
    if (input == (name.empty() ? "input" + std::to_string(i) : name))
      open.push_back(arguments[i]);
  }
  double limit = INFINITY;
  for (std::set<uint32_t> seen; !open.empty();) {
    const uint32_t value = open.back();
    open.pop_back();
    if (!seen.insert(value).second)
      continue;
    for (const uint32_t op : program.users(value)) {
      const auto *lookup =
          std::ranges::find_if(lookups, [&](const Lookup &row) { return program.is(op, row.ops); });
      if (lookup != std::end(lookups) && program.operand(op, lookup->indices) == value)
        limit = std::min(limit, tableSize(program, op, *lookup));
      for (uint32_t i = 0; program.is(op, carriers) && i < program.op(op).result_count(); ++i)
        open.push_back(program.op(op).first_value() + i);
    }
  }
  return limit;
}

} // namespace

ValueRange rangeFor(const proto::Array &input, const StepPtr &last, ValueRange wanted) {
  const ElementType &type = typeOf(input);
  if (type.mlir == "i1")
    return {0, 1, true};
  const double span = std::pow(256.0, type.bytes);
  const double least = type.numpy[0] == 'u' ? 0 : -span / 2;
  double limit = INFINITY;
  for (const Step *step = last.get(); step; step = step->parent.get())
    if (const std::string text = step->snapshot->text();
        step->status == StepStatus::Changed &&
        (text.find("hlo.") != std::string::npos || text.find("\"tfl.") != std::string::npos ||
         text.find("\"onnx.") != std::string::npos))
      limit = std::min(limit, indexLimit(*step->snapshot, input.name()));
  if (std::isfinite(limit))
    return {0, std::min(limit, least + span) - 1, true};
  if (!type.whole())
    return wanted;
  // Narrow integers are quantized data. Wide ones may be counts or divisors.
  return type.bytes <= 2 ? ValueRange{least, least + span - 1, true} : ValueRange{1, 9, true};
}

Status fillRandomly(proto::Array &input, ValueRange range, uint32_t seed, uint32_t position,
                    const Limits &limits) {
  const ElementType &type = typeOf(input);
  std::seed_seq seeds{seed, position};
  std::mt19937_64 random(seeds);
  const size_t size = elementCount(input) * type.parts() * type.bytes;
  STEPWELL_CHECK(limits.check(Limit::FileSize, static_cast<double>(size),
                              "A file of random values for " + input.name() + " would have"));
  std::string &data = *input.mutable_data();
  data.resize(size);
  const double span = range.most - range.least + (range.whole ? 1 : 0);
  for (size_t at = 0; at < data.size(); at += type.bytes) {
    // The standard fixes the generator's numbers, and not those of its distributions.
    const double offset = span * std::ldexp(static_cast<double>(random() >> 11U), -53);
    type.write(range.least + (range.whole ? std::floor(offset) : offset), &data[at]);
  }
  return Done{};
}

} // namespace stepwell
