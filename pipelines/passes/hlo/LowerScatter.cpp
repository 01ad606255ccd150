// Lowers mhlo.scatter to loops over its updates. As in XLA, a window that does not lie wholly
// inside the operand is dropped.
#include "pipelines/passes/hlo/HloSupport.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_LOWERHLOSCATTER
#include "pipelines/passes/Passes.h.inc"

namespace {

struct ScatterDimensions {
  Sizes updateWindow, insertedWindow, inputBatching, indicesBatching, indexed;
  int64_t indexVector = 0;
};

/// Reads the text of `#mhlo.scatter<name = [1, 2], name = 3>`, in which defaults are left out.
std::optional<ScatterDimensions> parseDimensions(Attribute attribute) {
  auto opaque = dyn_cast_or_null<OpaqueAttr>(attribute);
  StringRef text = opaque ? opaque.getAttrData() : "";
  if (!text.consume_front("scatter<") || !text.consume_back(">"))
    return std::nullopt;
  ScatterDimensions parsed;
  Sizes indexVector;
  const llvm::StringMap<Sizes *> fields = {
      {"update_window_dims", &parsed.updateWindow},
      {"inserted_window_dims", &parsed.insertedWindow},
      {"input_batching_dims", &parsed.inputBatching},
      {"scatter_indices_batching_dims", &parsed.indicesBatching},
      {"scatter_dims_to_operand_dims", &parsed.indexed},
      {"index_vector_dim", &indexVector}};
  SmallVector<StringRef> words;
  llvm::SplitString(text, words, " \t\r\n=,[]");
  Sizes *field = nullptr;
  for (StringRef word : words) {
    int64_t number = 0;
    if (Sizes *named = fields.lookup(word))
      field = named;
    else if (field && llvm::to_integer(word, number, 10))
      field->push_back(number);
    else
      return std::nullopt;
  }
  parsed.indexVector = indexVector.empty() ? 0 : indexVector.front();
  return parsed;
}

/// The dimensions below `rank` that are not listed, or nothing if the list repeats or exceeds them.
std::optional<Sizes> otherDimensions(int64_t rank, ArrayRef<int64_t> listed) {
  Sizes others;
  for (int64_t dimension : llvm::seq(rank))
    if (!llvm::is_contained(listed, dimension))
      others.push_back(dimension);
  if (std::ssize(others) + std::ssize(listed) != rank)
    return std::nullopt;
  return others;
}

Sizes joined(Sizes first, ArrayRef<int64_t> second) {
  llvm::append_range(first, second);
  return first;
}

/// How an index into the updates leads to an index into the operand.
struct ScatterLayout {
  ScatterDimensions given;
  Sizes updateScatter; ///< The updates' dimensions that select an index vector.
  Sizes operandWindow; ///< The operand's dimensions that `given.updateWindow` run along.
  Sizes windowSizes;   ///< For each dimension of the operand.
};

std::optional<ScatterLayout> layoutOf(const ScatterDimensions &given, ShapedType operand,
                                      ShapedType indices, ShapedType updates) {
  auto updateScatter = otherDimensions(updates.getRank(), given.updateWindow);
  auto operandWindow =
      otherDimensions(operand.getRank(), joined(given.insertedWindow, given.inputBatching));
  if (!updateScatter || !operandWindow || operandWindow->size() != given.updateWindow.size() ||
      !otherDimensions(operand.getRank(), joined(given.indexed, given.inputBatching)) ||
      given.inputBatching.size() != given.indicesBatching.size())
    return std::nullopt;

  // An index vector dimension just past the last one stands for a trailing dimension of size 1.
  Sizes indicesShape(indices.getShape());
  if (given.indexVector == indices.getRank())
    indicesShape.push_back(1);
  if (!otherDimensions(std::ssize(indicesShape),
                       joined(given.indicesBatching, given.indexVector)) ||
      indicesShape[given.indexVector] != std::ssize(given.indexed))
    return std::nullopt;
  indicesShape.erase(indicesShape.begin() + given.indexVector);
  auto sizeInUpdates = [&](int64_t dimension) { return updates.getDimSize(dimension); };
  if (!llvm::equal(indicesShape, llvm::map_range(*updateScatter, sizeInUpdates)))
    return std::nullopt;

  Sizes windowSizes(operand.getRank(), 1);
  for (auto [inOperand, inUpdates] : llvm::zip_equal(*operandWindow, given.updateWindow))
    windowSizes[inOperand] = sizeInUpdates(inUpdates);
  return ScatterLayout{given, *updateScatter, *operandWindow, windowSizes};
}

/// Where in the operand the window of the update at `at` starts.
SmallVector<Value> windowStart(Arrays &b, const ScatterLayout &layout, Value indices,
                               bool unsignedIndices, ValueRange at) {
  const ScatterDimensions &given = layout.given;
  Value zero = b.index(0).value;
  auto inIndices = llvm::map_to_vector(layout.updateScatter, [&](int64_t d) { return at[d]; });
  inIndices.insert(inIndices.begin() + given.indexVector, zero);
  int64_t indicesRank = rankOf(indices);

  SmallVector<Value> start(layout.windowSizes.size(), zero);
  for (auto [dimension, source] : llvm::zip_equal(given.inputBatching, given.indicesBatching))
    start[dimension] = inIndices[source];
  for (auto [component, dimension] : llvm::enumerate(given.indexed)) {
    inIndices[given.indexVector] = b.index(static_cast<int64_t>(component)).value;
    Value index =
        b.create<tensor::ExtractOp>(indices, ValueRange(inIndices).take_front(indicesRank));
    start[dimension] = unsignedIndices
                           ? b.createOrFold<arith::IndexCastUIOp>(b.getIndexType(), index)
                           : b.createOrFold<arith::IndexCastOp>(b.getIndexType(), index);
  }
  return start;
}

ShapedType typeOf(Value tensor) { return cast<ShapedType>(tensor.getType()); }

SmallVector<Value> buildLoops(Operation *op, const ScatterLayout &layout, Arrays &b) {
  unsigned count = op->getNumResults();
  auto operands = llvm::map_to_vector(op->getOperands(),
                                      [&](Value operand) { return castToSignless(b, operand); });
  ValueRange inputs = ValueRange(operands).take_front(count);
  ValueRange updates = ValueRange(operands).take_back(count);
  bool unsignedIndices = elementOf(op->getOperand(count)).isUnsignedInteger();
  ArrayRef<int64_t> shape = shapeOf(inputs[0]);

  auto update = [&](ValueRange at, ValueRange tensors) {
    SmallVector<Value> target = windowStart(b, layout, operands[count], unsignedIndices, at);
    Value inside = b.create<arith::ConstantOp>(b.getBoolAttr(true));
    for (auto [start, size, window] : llvm::zip_equal(target, shape, layout.windowSizes)) {
      // As unsigned numbers, negative starts are too large.
      Value limit = b.index(std::max<int64_t>(size - window + 1, 0)).value;
      inside = b.createOrFold<arith::AndIOp>(
          b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ult, start, limit), inside);
    }
    for (auto [inOperand, inUpdates] :
         llvm::zip_equal(layout.operandWindow, layout.given.updateWindow))
      target[inOperand] = b.createOrFold<arith::AddIOp>(at[inUpdates], target[inOperand]);

    auto guard = b.create<scf::IfOp>(tensors.getTypes(), inside, /*withElseRegion=*/true);
    OpBuilder::InsertionGuard restore(b);
    b.setInsertionPointToStart(guard.elseBlock());
    b.create<scf::YieldOp>(tensors);
    b.setInsertionPointToStart(guard.thenBlock());
    SmallVector<Value> elements;
    for (Value tensor : tensors)
      elements.push_back(b.create<tensor::ExtractOp>(tensor, target));
    for (Value tensor : updates)
      elements.push_back(b.create<tensor::ExtractOp>(tensor, at));
    SmallVector<Value> next = callOnScalars(b, op->getRegion(0), elements);
    for (auto [value, tensor] : llvm::zip_equal(next, tensors))
      value = b.create<tensor::InsertOp>(value, tensor, target);
    b.create<scf::YieldOp>(next);
    return SmallVector<Value>(guard.getResults());
  };
  return forEachIndex(b, shapeOf(updates[0]), inputs, update);
}

LogicalResult lowerScatter(Operation *op, PatternRewriter &rewriter) {
  unsigned count = op->getNumResults();
  if (count == 0 || op->getNumOperands() != 2 * count + 1 ||
      !llvm::all_of(op->getOperandTypes(), isStaticTensor))
    return rewriter.notifyMatchFailure(op, "it needs inputs, indices and updates of static shape");
  ValueRange inputs = op->getOperands().take_front(count);
  ValueRange updates = op->getOperands().take_back(count);
  ShapedType indices = typeOf(op->getOperand(count));
  if (!llvm::equal(inputs.getTypes(), op->getResultTypes()) ||
      !llvm::all_equal(llvm::map_to_vector(inputs, shapeOf)) ||
      !llvm::all_equal(llvm::map_to_vector(updates, shapeOf)) ||
      !indices.getElementType().isIntOrIndex())
    return rewriter.notifyMatchFailure(
        op, "it needs integer indices, and results of its inputs' types");
  auto scalars = llvm::map_to_vector(inputs, scalarTensorOf);
  auto arguments = scalars;
  llvm::append_range(arguments, llvm::map_range(updates, scalarTensorOf));
  if (op->getNumRegions() != 1 || !hasSignature(op->getRegion(0), arguments, scalars))
    return rewriter.notifyMatchFailure(
        op, "it needs a computation on the element types of its inputs and updates");
  auto given = parseDimensions(op->getAttr("scatter_dimension_numbers"));
  if (!given)
    return rewriter.notifyMatchFailure(op,
                                       "its scatter_dimension_numbers is missing or unreadable");
  auto layout = layoutOf(*given, typeOf(inputs[0]), indices, typeOf(updates[0]));
  if (!layout)
    return rewriter.notifyMatchFailure(op, "its scatter_dimension_numbers does not fit the shapes");

  Arrays b(op->getLoc(), rewriter);
  SmallVector<Value> results = buildLoops(op, *layout, b);
  for (auto [result, type] : llvm::zip_equal(results, op->getResultTypes()))
    result = castTo(b, result, type);
  rewriter.replaceOp(op, results);
  return success();
}

struct LowerHloScatter : impl::LowerHloScatterBase<LowerHloScatter> {
  void runOnOperation() override {
    applyPatterns(getOperation(),
                  {declaring({"indices_are_sorted", "scatter_dimension_numbers", "unique_indices"},
                             {"mhlo.scatter", lowerScatter})});
  }
};

} // namespace
} // namespace stepwell
