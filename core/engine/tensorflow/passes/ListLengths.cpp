// Runs a function on bounds in place of values. Only integers and lists have bounds, which is
// enough to count through loops. A branch takes both ways. A loop that does not end soon is
// widened: what still changes in it loses its bounds.
#include "core/engine/tensorflow/passes/ListLengths.h"

#include "core/engine/tensorflow/TfOps.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace stepwell {
namespace {

constexpr int64_t limit = Bounds::limit;
constexpr int64_t mostIterations = 1 << 16, mostOps = 1 << 23;

/// For a list, its length and the op that made it. Else the bounds of all the elements.
struct Fact {
  Bounds bounds;
  Operation *list = nullptr;

  bool operator==(const Fact &) const = default;
};
using Facts = SmallVector<Fact>;

Bounds hull(Bounds a, Bounds b) { return {std::min(a.least, b.least), std::max(a.most, b.most)}; }

bool isFinite(Bounds bounds) { return bounds.least > -limit && bounds.most < limit; }

/// For a function that is monotonic in each operand.
template <typename Function> Bounds atCorners(Bounds a, Bounds b, Function function) {
  if (!isFinite(a) || !isFinite(b))
    return {};
  const auto [least, most] =
      std::minmax<int64_t>({function(a.least, b.least), function(a.least, b.most),
                            function(a.most, b.least), function(a.most, b.most)});
  return isFinite({least, most}) ? Bounds{least, most} : Bounds{};
}

Bounds arithmetic(StringRef name, Bounds a, Bounds b) {
  if (name == "LogicalAnd")
    return {a.least > 0 && b.least > 0, a.most > 0 && b.most > 0};
  if (name == "Add" || name == "AddV2")
    return atCorners(a, b, std::plus());
  if (name == "Sub")
    return atCorners(a, b, std::minus());
  if (name == "Mul")
    return atCorners(a, b, std::multiplies());
  if (name == "Less")
    return atCorners(a, b, std::less());
  if (name == "LessEqual")
    return atCorners(a, b, std::less_equal());
  if (name == "Greater")
    return atCorners(a, b, std::greater());
  if (name == "GreaterEqual")
    return atCorners(a, b, std::greater_equal());
  return {};
}

/// Narrower integers could wrap around within the limit.
bool isCounter(Value value) {
  const Type element = getElementTypeOrSelf(value);
  return element.isSignlessInteger(32) || element.isSignlessInteger(64);
}

Bounds boundsOfConstant(Operation *op) {
  auto numbers = op->getAttrOfType<DenseIntElementsAttr>("value");
  if (!numbers || numbers.empty() || numbers.size() > mostIterations)
    return {};
  if (numbers.getElementType().isInteger(1) && numbers.isSplat())
    return {numbers.getSplatValue<bool>(), numbers.getSplatValue<bool>()};
  if (!isCounter(op->getResult(0)))
    return {};
  Bounds bounds{INT64_MAX, INT64_MIN};
  for (const APInt &number : numbers)
    bounds = hull(bounds, {number.getSExtValue(), number.getSExtValue()});
  return isFinite(bounds) ? bounds : Bounds{};
}

// NOLINTBEGIN(misc-no-recursion)
class Interpreter {
public:
  /// Returns the facts of what the region yields.
  Facts run(Region &region, const Facts &arguments) {
    for (auto [argument, fact] : llvm::zip(region.getArguments(), arguments))
      facts[argument] = fact;
    for (Operation &op : region.getOps())
      visit(&op);
    return region.empty() || region.back().empty() ? Facts()
                                                   : factsOf(region.back().back().getOperands());
  }

  llvm::MapVector<Operation *, ListLength> lists;

private:
  Facts factsOf(ValueRange values) const {
    return llvm::map_to_vector(values, [&](Value value) { return facts.lookup(value); });
  }

  void visit(Operation *op) {
    ++opsRun;
    StringRef name = op->getName().getStringRef();
    if (!name.consume_front("tf."))
      name = "";
    Facts results = name == "WhileRegion"                        ? runLoop(op)
                    : name == "IfRegion" || name == "CaseRegion" ? runBranches(op)
                    : name == "IdentityN"                        ? factsOf(op->getOperands())
                                                                 : Facts{evaluate(op, name)};
    results.resize(op->getNumResults());
    for (auto [result, fact] : llvm::zip(op->getResults(), results))
      facts[result] = fact;
  }

  /// The fact of the first result.
  Fact evaluate(Operation *op, StringRef name) {
    const Facts in = factsOf(op->getOperands());
    if (name == "Const")
      return {boundsOfConstant(op)};
    if (name == "Identity" || name == "StopGradient" ||
        (name == "Cast" && (in[0].list || isCounter(op->getResult(0)))) ||
        (name == "ToBool" && getElementTypeOrSelf(op->getOperand(0)).isInteger(1)))
      return in[0];
    if (makesEmptyList(op))
      return create(op, in.back().bounds, {0, 0});
    if (name == "TensorListReserve")
      return create(op, in[1].bounds, in[1].bounds);
    if (name == "TensorListFromTensor") {
      auto type = dyn_cast<RankedTensorType>(op->getOperand(0).getType());
      const bool fixed = type && type.getRank() > 0 && !type.isDynamicDim(0);
      const Bounds rows = fixed ? Bounds{type.getDimSize(0), type.getDimSize(0)} : Bounds{};
      return create(op, rows, rows);
    }
    if (canLengthen(op))
      return lengthen(op, name, in);
    if (name == "TensorListSetItem")
      return in[0];
    if (name == "TensorListPopBack")
      return {{std::max<int64_t>(in[0].bounds.least - 1, 0),
               in[0].bounds.most == limit ? limit : std::max<int64_t>(in[0].bounds.most - 1, 0)},
              in[0].list};
    if (name == "TensorListLength" && in[0].list) {
      // Only the decomposition of a list to push onto keeps a count of its own.
      if (!makesEmptyList(in[0].list))
        observe(in[0]);
      return {in[0].bounds};
    }
    if (!llvm::is_contained({"Yield", "TensorListGetItem", "TensorListGather",
                             "TensorListElementShape", "StackPopV2", "StackCloseV2"},
                            name))
      for (const Fact &fact : in)
        observe(fact);
    for (Region &region : op->getRegions())
      run(region, {});
    return {in.size() == 2 ? arithmetic(name, in[0].bounds, in[1].bounds) : Bounds{}};
  }

  Fact create(Operation *op, Bounds declared, Bounds length) {
    ListLength &list = lists[op];
    list.declared = declared.least == declared.most ? declared.least : -1;
    list.peak = std::max(list.peak, length.most);
    if (makesEmptyList(op) && !list.grower)
      list.grower = op;
    return {length, op};
  }

  Fact lengthen(Operation *op, StringRef name, const Facts &in) {
    Bounds length = in[0].bounds;
    ListLength &list = lists[in[0].list ? in[0].list : op];
    if (!in[0].list) {
      length = {0, limit};
    } else if (name == "StackPushV2") {
      // A stack changes in place, and its pops are not counted.
      length.most = widening ? limit : list.peak + 1;
    } else if (name == "TensorListPushBack") {
      length = {length.least + 1, length.most + 1};
    } else {
      const bool scatters = name != "TensorListSetItem";
      const Bounds index = in[scatters ? 2 : 1].bounds;
      if (index.most < length.least)
        return in[0];
      // TensorFlow's kernel misplaces what it scatters beyond the end. And a write would not add to
      // the count that the decomposition keeps for an empty list.
      const bool refused = scatters || makesEmptyList(in[0].list);
      length = {std::max(length.least, index.least + 1),
                refused ? limit : std::max(length.most, index.most + 1)};
    }
    length = {std::min(length.least, limit), std::min(length.most, limit)};
    list.peak = std::max(list.peak, length.most);
    list.grower = op;
    return name == "StackPushV2" ? in[1] : Fact{length, in[0].list};
  }

  void observe(const Fact &fact) {
    if (!fact.list)
      return;
    std::optional<Bounds> &observed = lists[fact.list].observed;
    observed = hull(observed.value_or(fact.bounds), fact.bounds);
  }

  /// A value that may be one of two lists cannot be followed, so it may be used at any length.
  Fact join(const Fact &a, const Fact &b) {
    if (a.list == b.list)
      return {hull(a.bounds, b.bounds), a.list};
    observe({{}, a.list});
    observe({{}, b.list});
    return {};
  }

  void joinInto(std::optional<Facts> &joined, const Facts &more) {
    if (!joined)
      joined = more;
    for (auto [fact, other] : llvm::zip(*joined, more))
      fact = join(fact, other);
  }

  Facts runBranches(Operation *op) {
    std::optional<Facts> results;
    for (Region &branch : op->getRegions())
      joinInto(results, run(branch, {}));
    return results.value_or(Facts());
  }

  Facts runLoop(Operation *op) {
    const bool outerWidening = widening;
    std::optional<Facts> results;
    Facts carried = factsOf(op->getOperands());
    for (int64_t iteration = 0;; ++iteration) {
      widening |= iteration >= mostIterations || opsRun >= mostOps;
      const Bounds goOn = run(op->getRegion(0), carried).front().bounds;
      if (goOn.least <= 0 || widening)
        joinInto(results, carried);
      if (goOn.most <= 0)
        break;
      Facts next = run(op->getRegion(1), carried);
      if (widening)
        for (auto [fact, before] : llvm::zip(next, carried))
          if (fact != before)
            fact = {{}, join(fact, before).list};
      if (widening && next == carried)
        break;
      carried = std::move(next);
    }
    widening = outerWidening;
    return results.value_or(Facts());
  }

  DenseMap<Value, Fact> facts;
  int64_t opsRun = 0;
  bool widening = false;
};
// NOLINTEND(misc-no-recursion)

} // namespace

bool canLengthen(Operation *op) {
  if (isNamed(op, "tf.TensorListSetItem")) {
    auto resizes = op->getAttrOfType<BoolAttr>("resize_if_index_out_of_bounds");
    return resizes && resizes.getValue();
  }
  return isNamed(op, "tf.TensorListPushBack") || isNamed(op, "tf.StackPushV2") ||
         isNamed(op, "tf.TensorListScatterIntoExistingList");
}

bool makesEmptyList(Operation *op) {
  return isNamed(op, "tf.EmptyTensorList") || isNamed(op, "tf.StackV2");
}

llvm::MapVector<Operation *, ListLength> listLengths(func::FuncOp function) {
  Interpreter interpreter;
  interpreter.run(function.getBody(), {});
  return std::move(interpreter.lists);
}

} // namespace stepwell
