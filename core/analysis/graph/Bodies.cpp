// Says in a few words what an op's body computes, and how far a loop runs.
#include "core/analysis/graph/Bodies.h"

#include "core/base/Text.h"
#include "core/ir/ShortForms.h"

#include <array>
#include <format>

namespace stepwell {
namespace {

using Words = std::vector<std::string>;

struct Verb {
  std::string_view ops;
  std::string_view word;
  /// What a reduction with it gives.
  std::string_view result = {};
};

constexpr std::array verbs{
    Verb{"arith.add[fi] *.add llvm.fadd", "add", "sum"},
    Verb{"arith.mul[fi] *.mul llvm.fmul", "mul", "product"},
    Verb{"arith.max*", "max", "max"},
    Verb{"arith.min*", "min", "min"},
    Verb{"arith.andi", "and", "and"},
    Verb{"arith.ori", "or", "or"},
    Verb{"arith.sub[fi] llvm.fsub", "sub"},
    Verb{"arith.div* llvm.fdiv", "div"},
    Verb{"arith.rem*", "rem"},
    Verb{"arith.negf", "neg"},
    Verb{"math.abs[fi]", "abs"},
    Verb{"math.powf", "pow"},
    Verb{"arith.cmp[fi]", "compare"},
    Verb{"arith.ext* arith.trunc* arith.*tofp arith.fpto* arith.index_cast*", "cast"},
};

const Verb *verbOf(const cost::Program &program, uint32_t op) {
  const auto *verb =
      std::ranges::find_if(verbs, [&](const Verb &row) { return program.is(op, row.ops); });
  return verb == verbs.end() ? nullptr : verb;
}

/// The value of a constant, or of the constant that a linalg op hands to its body; else empty.
std::string constantOf(const cost::Program &program, uint32_t value) {
  if (value != noIndex && isBlockArgument(program.snapshot, value)) {
    const uint32_t owner = valueAt(program.snapshot, value).owner();
    const proto::Op &op = program.op(owner);
    const auto position = static_cast<int>(value - op.first_value() - op.result_count());
    // The argument for an output may hold what earlier iterations have left.
    const std::string_view segments = program.attribute(owner, "operandSegmentSizes");
    const std::vector<int64_t> counts = cost::integersIn(segments.substr(segments.find(':') + 1));
    if (program.name(owner) != "linalg.generic" || counts.empty() || position >= counts[0])
      return {};
    value = program.operand(owner, position);
  }
  const uint32_t op = program.definer(value);
  return op != noIndex && program.op(op).constant() ? shortAttribute(program.attribute(op, "value"))
                                                    : "";
}

std::string wordOf(const cost::Program &program, uint32_t op) {
  auto isZero = [&](uint32_t value) { return constantOf(program, value) == "0"; };
  if (program.is(op, "arith.max*f arith.maxsi") &&
      std::ranges::any_of(program.op(op).operands(), isZero))
    return "relu";
  const Verb *verb = verbOf(program, op);
  return verb != nullptr ? std::string(verb->word)
                         : program.name(op).substr(program.name(op).rfind('.') + 1);
}

std::string fewOf(Words words) {
  constexpr size_t most = 4;
  if (words.size() > most) {
    words.resize(most);
    words.back() = "…";
  }
  return join(words, ", ");
}

/// The results of an affine map: "d0" and "d2 + 1".
std::vector<std::string_view> resultsOf(std::string_view map) {
  const size_t arrow = map.find("-> ");
  return arrow == std::string_view::npos ? std::vector<std::string_view>()
                                         : listItems(map.substr(arrow + 3));
}

/// The axes are those of the first input. A window's loops are no axes of it.
std::string reducedAxes(const std::vector<std::string_view> &iterators,
                        const std::vector<std::string_view> &input) {
  Words axes;
  size_t loops = 0;
  for (size_t i = 0; i < iterators.size(); ++i) {
    if (iterators[i].find("reduction") == std::string_view::npos)
      continue;
    ++loops;
    if (const auto axis = std::ranges::find(input, std::format("d{}", i)); axis != input.end())
      axes.push_back(std::to_string(axis - input.begin()));
  }
  if (axes.size() < loops)
    return counted(loops, "loop");
  return (loops == 1 ? "axis " : "axes ") + join(axes, ", ");
}

/// For a body that only yields one of its arguments.
std::string movement(const std::vector<std::string_view> &from,
                     const std::vector<std::string_view> &to) {
  if (from == to)
    return "copy";
  if (std::ranges::is_permutation(from, to))
    return "transpose";
  const bool repeats = from.size() <= to.size() && std::ranges::all_of(from, [&](auto index) {
                         return index == "0" || (std::ranges::count(to, index) == 1 &&
                                                 std::ranges::count(from, index) == 1);
                       });
  return repeats ? "broadcast" : "copy with new indices";
}

Words numbersOf(std::string_view attribute) {
  Words numbers;
  for (const std::string &item : split(shortAttribute(attribute), ','))
    numbers.emplace_back(trimmed(item) == std::to_string(INT64_MIN) ? "?" : trimmed(item));
  return numbers;
}

Words constantsOf(std::string_view map) {
  Words bounds;
  for (const std::string_view result : resultsOf(map))
    bounds.emplace_back(result.find_first_not_of("-0123456789") == std::string_view::npos ? result
                                                                                          : "?");
  return bounds;
}

} // namespace

Computation computationOf(const cost::Program &program, uint32_t generic) {
  const proto::Op &op = program.op(generic);
  const auto maps = listItems(program.attribute(generic, "indexing_maps"));
  const std::vector<uint32_t> body = childrenOf(program.snapshot, generic);
  const uint32_t yielded = body.empty() ? noIndex : program.operand(body.back(), 0);
  if (maps.empty() || yielded == noIndex)
    return {program.name(generic)};
  const bool oneOutput = program.op(body.back()).operands_size() == 1;
  const uint32_t firstArgument = op.first_value() + op.result_count();
  const std::string_view iterators = program.attribute(generic, "iterator_types");
  const bool reduces = iterators.find("reduction") != std::string_view::npos;

  const uint32_t combiner = program.definer(yielded);
  const Verb *verb =
      reduces && oneOutput && combiner != noIndex ? verbOf(program, combiner) : nullptr;
  const bool accumulates = verb != nullptr && !verb->result.empty() &&
                           std::ranges::count(program.op(combiner).operands(),
                                              firstArgument + op.argument_count() - 1) == 1;
  Words words;
  for (const uint32_t child : body)
    if (child != body.back() && !program.op(child).constant() &&
        !(accumulates && child == combiner))
      addOnce(words, wordOf(program, child));

  if (reduces) {
    const std::string over = " over " + reducedAxes(listItems(iterators), resultsOf(maps[0]));
    if (!accumulates)
      return {"reduction" + over, OpCategory::Reduction};
    if (verb->result == "sum" && words == Words{"mul"})
      return {"sum of products" + over, OpCategory::Layer};
    return {std::string(verb->result) + (words.empty() ? "" : " of " + fewOf(words)) + over,
            OpCategory::Reduction};
  }
  if (!words.empty())
    return {fewOf(words), words == Words{"relu"} || words == Words{"tanh"}
                              ? OpCategory::Activation
                              : OpCategory::Elementwise};
  if (!oneOutput)
    return {program.name(generic), OpCategory::Shape};
  if (const uint32_t argument = yielded - firstArgument; argument < op.argument_count())
    return {movement(resultsOf(maps.at(argument)), resultsOf(maps.back())), OpCategory::Shape};
  return {"fill", OpCategory::Memory};
}

std::string arithmeticWithin(const cost::Program &program, uint32_t op) {
  Words words;
  for (uint32_t inner = op + 1; inner < program.op(op).end(); ++inner)
    if (const proto::Op &row = program.op(inner);
        program.is(inner, "arith.* math.* complex.* *hlo.* vector.fma vector.contract") &&
        !row.constant() && !program.is(inner, "hlo.parameter") && row.result_count() > 0 &&
        valueType(program.snapshot, row.first_value()) != "index")
      addOnce(words, wordOf(program, inner));
  return fewOf(words);
}

std::string boundsOf(const cost::Program &program, uint32_t op) {
  if (program.snapshot.text_only())
    return {};
  Words lower, upper, steps;
  auto attribute = [&](std::string_view name) { return program.attribute(op, name); };
  size_t rank = program.op(op).argument_count();
  if (program.is(op, "scf.for scf.parallel")) {
    rank = program.name(op) == "scf.for" ? 1 : rank;
    int operand = 0;
    for (Words *list : {&lower, &upper, &steps})
      for (size_t axis = 0; axis < rank; ++axis) {
        const std::string value = constantOf(program, program.operand(op, operand++));
        list->push_back(value.empty() ? "?" : value);
      }
  } else if (program.name(op) == "scf.forall") {
    lower = numbersOf(attribute("staticLowerBound"));
    upper = numbersOf(attribute("staticUpperBound"));
    steps = numbersOf(attribute("staticStep"));
    rank = steps.size();
  } else if (program.is(op, "affine.for affine.parallel")) {
    const bool single = program.name(op) == "affine.for";
    lower = constantsOf(attribute(single ? "lowerBoundMap" : "lowerBoundsMap"));
    upper = constantsOf(attribute(single ? "upperBoundMap" : "upperBoundsMap"));
    steps = numbersOf(attribute(single ? "step" : "steps"));
    rank = steps.size();
  } else {
    return {};
  }
  // An affine bound with several results is their maximum or minimum.
  for (Words *list : {&lower, &upper})
    if (list->size() != rank)
      list->assign(rank, "?");
  Words axes;
  for (size_t axis = 0; axis < rank; ++axis)
    axes.push_back(std::format("{} to {}{}", lower[axis], upper[axis],
                               steps[axis] == "1" ? "" : " step " + steps[axis]));
  return join(axes, ", ");
}

} // namespace stepwell
