// Caffe2's ops that join tensors or take parts of one. On lists of sizes they are computed at once,
// so that a Reshape behind them knows its shape.
#include "pipelines/passes/caffe2/Node.h"

#include <numeric>

using namespace mlir;

namespace stepwell::caffe2 {
namespace {

/// Without an `axis`, Concat and Split work on the channels.
FailureOr<int64_t> chosenAxis(Node &node, int64_t rank) {
  return node.axis(node.hasAttribute("axis") ? node.integer("axis", 0)
                   : node.channelsLast()     ? 3
                                             : 1,
                   rank);
}

bool addsAxis(Node &node) { return node.hasAttribute("axis") && node.flag("add_axis"); }

FailureOr<Values> concat(Node &node) {
  const bool stacks = addsAxis(node);
  const int64_t axis = TRY(chosenAxis(node, rankOf(node.in(0)) + (stacks ? 1 : 0)));
  Values parts;
  Sizes sizes, joined, elements;
  for (const Value input : node.op->getOperands()) {
    Sizes shape(shapeOf(input));
    if (rankOf(input) != rankOf(node.in(0)) || elementOf(input) != elementOf(node.in(0)))
      return node.decline("its inputs differ in rank or type");
    if (stacks)
      shape.insert(shape.begin() + axis, 1);
    parts.push_back(node.reshape(input, shape));
    sizes.push_back(std::exchange(shape[axis], 0));
    if (!joined.empty() && shape != joined)
      return node.misfit("later part", input, node.in(0));
    joined = shape;
    elements.append(node.known(input).value_or(Sizes()));
  }
  joined[axis] = std::accumulate(sizes.begin(), sizes.end(), int64_t{0});
  return Values{joined == Sizes{std::ssize(elements)} && !elements.empty()
                    ? node.list(elements, elementOf(node.in(0)))
                    : node.onnx("Concat", parts, joined, {{"axis", axis}}),
                node.list(sizes, elementType(Int32, *node.op->getContext()))};
}

Value part(Node &node, Value whole, int64_t axis, int64_t start, int64_t end) {
  Sizes shape(shapeOf(whole));
  if (std::exchange(shape[axis], end - start) == end - start)
    return whole;
  if (const std::optional<Sizes> values = node.known(whole); values && shape.size() == 1)
    return node.list(ArrayRef(*values).slice(start, end - start), elementOf(whole));
  return node.onnx("Slice", {whole, node.list(start), node.list(end), node.list(axis)}, shape);
}

FailureOr<Values> split(Node &node) {
  const int64_t axis = TRY(chosenAxis(node, rankOf(node.in(0))));
  const int64_t total = shapeOf(node.in(0))[axis], count = node.op->getNumResults();
  std::optional<Sizes> sizes = node.count() > 1 ? node.known(node.in(1)) : node.integers("split");
  if (!sizes)
    return node.decline("the sizes of its parts are not known before it runs");
  if (sizes->empty() || addsAxis(node))
    sizes->assign(count, addsAxis(node) ? 1 : total / count);
  if (std::ssize(*sizes) != count ||
      llvm::any_of(*sizes, [&](int64_t size) { return size < 0 || size > total; }) ||
      std::accumulate(sizes->begin(), sizes->end(), int64_t{0}) != total)
    return node.decline("its parts do not add up to its input, " + shapeWords(shapeOf(node.in(0))));
  Values parts;
  int64_t start = 0;
  for (const int64_t size : *sizes) {
    const Value taken = part(node, node.in(0), axis, start, start + size);
    Sizes shape(shapeOf(taken));
    if (addsAxis(node))
      shape.erase(shape.begin() + axis);
    parts.push_back(node.reshape(taken, shape));
    start += size;
  }
  return parts;
}

FailureOr<Values> slice(Node &node) {
  const bool asInputs = node.count() == 3;
  const std::optional<Sizes> starts = asInputs ? node.known(node.in(1)) : node.integers("starts");
  const std::optional<Sizes> ends = asInputs ? node.known(node.in(2)) : node.integers("ends");
  if (!starts || !ends)
    return node.decline("its bounds are not known before it runs");
  Value rest = node.in(0);
  if (starts->empty() || starts->size() != ends->size() || std::ssize(*starts) > rankOf(rest))
    return node.decline("its starts and ends do not match its input's axes");
  for (const int64_t axis : llvm::seq(std::ssize(*starts))) {
    const int64_t size = shapeOf(rest)[axis];
    // Unlike in NumPy, -1 is the place behind the last element.
    auto place = [&](int64_t bound) {
      return std::min(size, bound < 0 ? size + 1 + bound : bound);
    };
    const int64_t start = place((*starts)[axis]), end = place((*ends)[axis]);
    if (start < 0 || end < start)
      return node.decline("its bounds are outside its input, " + shapeWords(shapeOf(node.in(0))));
    rest = part(node, rest, axis, start, end);
  }
  return Values{rest};
}

/// ONNX would count a negative index from the end, so it becomes one that ONNX refuses too.
Value withoutWrapping(Node &node, Value indices, int64_t size) {
  auto number = [&](int64_t value) {
    return node.reshape(node.list(value, elementOf(indices)), {});
  };
  const Value negative = node.onnx("Less", {indices, number(0)}, shapeOf(indices), {},
                                   elementType(Bool, *node.op->getContext()));
  return node.onnx("Where", {negative, number(size), indices}, shapeOf(indices), {},
                   elementOf(indices));
}

FailureOr<Values> gather(Node &node) {
  const Value table = node.in(0), indices = node.in(1);
  const int64_t axis = TRY(node.axis(node.integer("axis", 0), rankOf(table)));
  if (!elementOf(indices).isInteger())
    return node.decline(
        "its indices are not integers. If they are an input, give it a type: NAME=8:i32");
  const bool wraps = node.integer("wrap_indices", axis == 0 ? 1 : 0) != 0;
  Sizes shape(shapeOf(table));
  const int64_t size = shape[axis];
  const SizesRef each = shapeOf(indices);
  shape.insert(shape.erase(shape.begin() + axis), each.begin(), each.end());
  const std::optional<Sizes> values = node.known(table);
  std::optional<Sizes> chosen = node.known(indices);
  if (chosen &&
      llvm::any_of(*chosen, [&](int64_t at) { return at < (wraps ? -size : 0) || at >= size; }))
    return node.decline("one of its indices is outside its input");
  if (!values || !chosen || rankOf(table) != 1) {
    const Value checked = wraps || chosen ? indices : withoutWrapping(node, indices, size);
    return Values{node.onnx("Gather", {table, checked}, shape, {{"axis", axis}})};
  }
  for (int64_t &at : *chosen)
    at = (*values)[at < 0 ? at + size : at];
  return Values{node.reshape(node.list(*chosen, elementOf(table)), shape)};
}

} // namespace

void addPartRules(Rules &rules) {
  rules["Concat"] = rules["DepthConcat"] = {1, many, concat, false, {"add_axis", "axis"}};
  rules["Split"] = rules["DepthSplit"] = {1, 2, split, false, {"add_axis", "axis", "split"}};
  rules["Slice"] = {1, 3, slice, false, {"ends", "starts"}};
  rules["Gather"] = {2, 2, gather, false, {"axis", "wrap_indices", atDefault("match_outer", 0)}};
}

} // namespace stepwell::caffe2
