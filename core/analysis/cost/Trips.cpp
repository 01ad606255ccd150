// How often a loop runs. A while loop's counters are simply run until its condition fails.
#include "core/analysis/cost/Trips.h"

#include "core/ir/Types.h"

#include <cmath>

namespace stepwell::cost {
namespace {

using Number = std::optional<int64_t>;
using Numbers = std::vector<Number>;

constexpr std::string_view whileLoops =
    "tf.While tf.WhileRegion tfl.while *hlo.while scf.while tosa.while_loop";
constexpr int mostTrips = 20000;
constexpr int deepest = 64;

/// Works out integers and booleans of one element from constants and given block arguments.
class Counters {
public:
  explicit Counters(const Program &program, int depth = 0) : program(program), depth(depth) {}

  // NOLINTBEGIN(misc-no-recursion)
  Number of(uint32_t value) {
    if (value == noIndex || depth > deepest)
      return {};
    if (const auto found = known.find(value); found != known.end())
      return found->second;
    ++depth;
    const Number number = compute(value);
    --depth;
    return known[value] = number;
  }

  Numbers operandsOf(uint32_t op) {
    Numbers numbers;
    if (op != noIndex)
      for (const uint32_t value : program.op(op).operands())
        numbers.push_back(of(value));
    return numbers;
  }

  /// What a body yields.
  Numbers run(Body body, const Numbers &given) const {
    if (body.op == noIndex)
      return {};
    Counters inner(program, depth + 1);
    const std::vector<uint32_t> arguments = program.argumentsOf(body);
    for (size_t i = 0; i < std::min(arguments.size(), given.size()); ++i)
      inner.known[arguments[i]] = given[i];
    return inner.operandsOf(program.lastOpOf(body));
  }

private:
  Number compute(uint32_t value) {
    const uint32_t op = program.definer(value);
    const TypeParts type = partsOf(program.snapshot, value);
    if (op == noIndex || !(type.element.starts_with('i') || type.element.starts_with("ui")) ||
        std::ranges::any_of(type.shape, [](int64_t size) { return size != 1; }))
      return {};
    if (const uint32_t source = program.passedOn(value); source != noIndex)
      return of(source);
    if (program.op(op).constant())
      return constantOf(op);
    if (program.attribute(op, "iterator_types").find("reduction") != std::string_view::npos)
      return {};
    if (program.is(op, "func.call tf.*PartitionedCall linalg.generic linalg.map")) {
      const std::vector<uint32_t> callees = program.callees(op);
      const Numbers results = run({callees.empty() ? op : callees[0]}, operandsOf(op));
      const size_t position = value - program.op(op).first_value();
      return position < results.size() ? results[position] : Number();
    }
    const Number a = of(program.operand(op, 0));
    if (program.is(op, "tensor.extract tensor.from_elements arith.index_cast arith.extsi"))
      return a;
    const Number b = a ? of(program.operand(op, 1)) : Number();
    return a && b ? combine(op, *a, *b) : Number();
  }
  // NOLINTEND(misc-no-recursion)

  Number constantOf(uint32_t op) const {
    const std::string_view text =
        program.attribute(op, program.name(op) == "tosa.const" ? "values" : "value");
    if (text.starts_with("true") || text.starts_with("dense<true>"))
      return 1;
    const std::vector<int64_t> numbers = integersIn(text);
    return numbers.size() == 1 ? numbers[0] : Number();
  }

  Number combine(uint32_t op, int64_t a, int64_t b) const {
    if (std::max(std::abs(static_cast<double>(a)), std::abs(static_cast<double>(b))) > INT32_MAX)
      return {};
    if (program.is(op, "tf.Add tf.AddV2 *.add chlo.broadcast_add arith.addi"))
      return a + b;
    if (program.is(op, "tf.Sub *.sub *.subtract arith.subi"))
      return a - b;
    if (program.is(op, "tf.LogicalAnd *.logical_and *hlo.and chlo.broadcast_and arith.andi"))
      return a & b;
    const std::string_view direction = program.attribute(op, "comparison_direction");
    const std::string_view predicate = program.attribute(op, "predicate");
    auto compares = [&](std::string_view ops, std::string_view hlo, std::string_view arith) {
      return program.is(op, ops) || direction.ends_with(hlo) || predicate.starts_with(arith);
    };
    if (compares("tf.Less tfl.less", " LT>", "2 "))
      return a < b;
    if (compares("tf.LessEqual tfl.less_equal", " LE>", "3 "))
      return a <= b;
    if (compares("tf.Greater *.greater", " GT>", "4 "))
      return a > b;
    if (compares("tf.GreaterEqual *.greater_equal", " GE>", "5 "))
      return a >= b;
    return {};
  }

  const Program &program;
  int depth;
  std::map<uint32_t, Number> known;
};

std::optional<double> whileTrips(const Program &program, uint32_t loop) {
  const bool functional = program.name(loop) == "tf.While";
  const Body condition{functional ? program.symbol(program.attribute(loop, "cond")) : loop};
  const Body body =
      functional ? Body{program.symbol(program.attribute(loop, "body"))} : Body{loop, 1};
  Counters counters(program);
  Numbers carried = counters.operandsOf(loop);
  for (int trips = 0; trips <= mostTrips; ++trips) {
    const Numbers verdict = counters.run(condition, carried);
    if (verdict.empty() || !verdict[0].has_value())
      break;
    if (verdict[0] == 0)
      return trips;
    // A condition may also pass values on to the body.
    if (verdict.size() > 1)
      carried.assign(verdict.begin() + 1, verdict.end());
    carried = counters.run(body, carried);
  }
  return {};
}

std::optional<double> stepsBetween(Number first, Number end, Number step) {
  if (!first || !end || !step || *step <= 0)
    return {};
  const double span = static_cast<double>(*end) - static_cast<double>(*first);
  return std::max(0.0, std::ceil(span / static_cast<double>(*step)));
}

struct AffineBound {
  uint32_t base = noIndex;
  Number offset;
};

/// Reads a constant, or an operand plus a constant, as tiling leaves it.
AffineBound boundOf(const Program &program, uint32_t loop, std::string_view name, int operand) {
  const std::string_view map = program.attribute(loop, name);
  const std::vector<std::string_view> results = listItems(map.substr(map.find("-> ") + 3));
  if (results.size() != 1)
    return {};
  std::string_view text = results[0];
  AffineBound bound;
  if (text == "d0" || text == "s0" || text.starts_with("d0 + ") || text.starts_with("s0 + ")) {
    bound.base = program.operand(loop, operand);
    text = text.size() == 2 ? "0" : text.substr(text.find('+') + 2);
  }
  if (text.find_first_not_of("-0123456789") != std::string_view::npos)
    return {};
  bound.offset = integersIn(text).front();
  if (const Number base = Counters(program).of(bound.base))
    return {noIndex, *bound.offset + *base};
  return bound;
}

std::optional<double> affineTrips(const Program &program, uint32_t loop) {
  const AffineBound lower = boundOf(program, loop, "lowerBoundMap", 0);
  const auto segments = integersIn(program.attribute(loop, "operandSegmentSizes"));
  const AffineBound upper =
      boundOf(program, loop, "upperBoundMap", segments.empty() ? 0 : static_cast<int>(segments[0]));
  const std::vector<int64_t> step = integersIn(program.attribute(loop, "step"));
  if (lower.base != upper.base || step.empty())
    return {};
  return stepsBetween(lower.offset, upper.offset, step[0]);
}

/// The operands are the lower bounds, the upper bounds and the steps.
std::optional<double> scfTrips(const Program &program, uint32_t loop, int rank) {
  Counters counters(program);
  double trips = 1;
  for (int axis = 0; axis < rank; ++axis) {
    auto number = [&](int list) { return counters.of(program.operand(loop, list * rank + axis)); };
    // A tile's loop ends a constant way behind its start.
    const uint32_t end = program.definer(program.operand(loop, rank + axis));
    const bool tile = end != noIndex && program.name(end) == "arith.addi" &&
                      program.operand(end, 0) == program.operand(loop, axis);
    const std::optional<double> steps =
        tile ? stepsBetween(0, counters.of(program.operand(end, 1)), number(2))
             : stepsBetween(number(0), number(1), number(2));
    if (!steps)
      return {};
    trips *= *steps;
  }
  return trips;
}

} // namespace

bool isLoop(const Program &program, uint32_t op) {
  return program.is(op, whileLoops) ||
         program.is(op, "affine.for affine.parallel scf.for scf.parallel scf.forall");
}

std::optional<double> tripsOf(const Program &program, uint32_t loop) {
  // Such a snapshot has no attributes, and so no bounds.
  if (program.snapshot.text_only())
    return {};
  const std::string &name = program.name(loop);
  if (name == "affine.for")
    return affineTrips(program, loop);
  if (name == "scf.for")
    return scfTrips(program, loop, 1);
  if (name == "scf.parallel")
    return scfTrips(program, loop, static_cast<int>(program.argumentsOf({loop}).size()));
  if (name == "hlo.while") {
    // XLA notes the count once it has worked it out.
    const std::string_view config = program.attribute(loop, "backend_config");
    const auto count =
        integersIn(config.substr(std::min(config.find("known_trip_count"), config.size())));
    return count.empty() ? std::nullopt : std::optional(static_cast<double>(count[0]));
  }
  return program.is(loop, whileLoops) ? whileTrips(program, loop) : std::nullopt;
}

} // namespace stepwell::cost
