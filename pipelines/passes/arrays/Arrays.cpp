// Builds operations on tensors of fixed shape, as linalg and tensor ops.
#include "pipelines/passes/arrays/Arrays.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace stepwell {

Value Arrays::poison(SizesRef shape) {
  const Type type = RankedTensorType::get(checkedShape(shape), getF32Type());
  return create<UnrealizedConversionCastOp>(type, ValueRange()).getResult(0);
}

Sizes Arrays::checkedShape(SizesRef shape) {
  constexpr double mostElements = 1e15;
  double elements = 1;
  for (int64_t size : shape)
    if (elements *= std::max(static_cast<double>(size), 1.0); size < 0 || elements > mostElements) {
      decline("no tensor can have the shape " + spelled(shape));
      return Sizes(shape.size(), 1);
    }
  return Sizes(shape);
}

Sizes Arrays::commonShape(ArrayRef<SizesRef> shapes) {
  if (std::optional<Sizes> shape = broadcastShape(shapes))
    return *shape;
  decline("the shapes " + llvm::join(llvm::map_range(shapes, spelled), " and ") +
          " do not broadcast");
  return Sizes(std::ranges::max(shapes, {}, &SizesRef::size).size(), 1);
}

Scalar Arrays::index(int64_t value) { return {*this, create<arith::ConstantIndexOp>(value)}; }

Value Arrays::constant(DenseElementsAttr value) { return create<arith::ConstantOp>(value); }

Value Arrays::filled(SizesRef shape, Scalar value) {
  if (folds(shape))
    return unrolled(shape, [&](Scalars) { return value; });
  return create<linalg::FillOp>(value.value, Value(create<tensor::EmptyOp>(shape, value.type())))
      .getResult(0);
}

Value Arrays::positionsAlong(Value tensor, int64_t axis) {
  return along(generate(shapeOf(tensor)[axis], [](Scalars i) { return i[0].toInt(64); }), axis,
               rankOf(tensor));
}

Scalar Arrays::at(Value tensor, Scalars index) {
  SmallVector<Value> indices;
  for (Scalar position : index)
    indices.push_back(position.toIndex().value);
  return {*this, createOrFold<tensor::ExtractOp>(tensor, indices)};
}

Value Arrays::unrolled(SizesRef shape, Body element) {
  if (reason)
    return poison(shape);
  const SmallVector<int64_t> strides = computeSuffixProduct(shape);
  SmallVector<Value> elements;
  for (int64_t flat = 0; flat < std::max<int64_t>(countOf(shape), 1); ++flat) {
    Indices index;
    for (auto [stride, size] : llvm::zip(strides, shape))
      index.push_back(number(getIndexType(),
                             countOf(shape) == 0 ? 0 : static_cast<double>(flat / stride % size)));
    elements.push_back(element(index).value);
  }
  const auto type = RankedTensorType::get(shape, elements[0].getType());
  if (countOf(shape) == 0)
    return constant(DenseElementsAttr::get(type, ArrayRef<Attribute>()));
  return createOrFold<tensor::FromElementsOp>(type, elements);
}

Value Arrays::generic(ValueRange inputs, ArrayRef<AffineMap> maps, SizesRef shape, Value start,
                      Body body) {
  if (reason)
    return poison(shape);
  // The body comes first, because its type is that of the result.
  auto block = std::make_unique<Block>();
  Indices elements;
  for (Value input : inputs)
    elements.emplace_back(*this, block->addArgument(elementOf(input), getLoc()));
  if (start)
    elements.emplace_back(*this, block->addArgument(elementOf(start), getLoc()));
  const InsertPoint outside = saveInsertionPoint();
  setInsertionPointToEnd(block.get());
  const Scalar result = body(elements);
  create<linalg::YieldOp>(result.value);
  restoreInsertionPoint(outside);
  if (!start) {
    block->addArgument(result.type(), getLoc());
    start = create<tensor::EmptyOp>(shape, result.type());
  }
  SmallVector<utils::IteratorType> iterators;
  for (unsigned loop = 0; loop < maps.back().getNumDims(); ++loop)
    iterators.push_back(maps.back().isFunctionOfDim(loop) ? utils::IteratorType::parallel
                                                          : utils::IteratorType::reduction);
  auto op = create<linalg::GenericOp>(start.getType(), inputs, start, maps, iterators);
  op.getRegion().push_back(block.release());
  return op.getResult(0);
}

Value Arrays::generate(SizesRef shape, Body element) {
  if (folds(shape))
    return unrolled(shape, element);
  return generic({}, getMultiDimIdentityMap(shape.size()), shape, nullptr, [&](Scalars) {
    Indices index;
    for (size_t axis = 0; axis < shape.size(); ++axis)
      index.emplace_back(*this, create<linalg::IndexOp>(axis));
    return element(index);
  });
}

Value Arrays::map(ValueRange inputs, Body element) {
  const Sizes shape = commonShape(llvm::map_to_vector(inputs, shapeOf));
  SmallVector<AffineMap> maps;
  for (Value input : inputs) {
    SmallVector<AffineExpr> index;
    size_t axis = shape.size() - rankOf(input);
    for (int64_t size : shapeOf(input)) {
      index.push_back(size == shape[axis] ? getAffineDimExpr(axis) : getAffineConstantExpr(0));
      ++axis;
    }
    maps.push_back(AffineMap::get(shape.size(), 0, index, getContext()));
  }
  maps.push_back(getMultiDimIdentityMap(shape.size()));
  if (!folds(shape))
    return generic(inputs, maps, shape, nullptr, element);
  return unrolled(shape, [&](Scalars index) {
    Indices elements;
    for (auto [input, map] : llvm::zip(inputs, maps))
      elements.push_back(
          at(input, llvm::map_to_vector<6>(map.getResults(), [&](AffineExpr expression) {
               auto axis = dyn_cast<AffineDimExpr>(expression);
               return axis ? index[axis.getPosition()] : number(getIndexType(), 0);
             })));
    return element(elements);
  });
}

Value Arrays::contract(ValueRange inputs, ArrayRef<SmallVector<AffineExpr>> maps, SizesRef shape,
                       Scalar start, Body next) {
  const auto inferred = AffineMap::inferFromExprList(
      SmallVector<ArrayRef<AffineExpr>>(maps.begin(), maps.end()), getContext());
  return generic(inputs, inferred, shape, filled(shape, start), next);
}

Value Arrays::reduce(Value input, SizesRef axes, Scalar start, Body next) {
  Sizes kept, shape(shapeOf(input));
  SmallVector<AffineExpr> all, outer;
  for (int64_t axis = 0; axis < rankOf(input); ++axis) {
    all.push_back(getAffineDimExpr(axis));
    if (llvm::is_contained(axes, axis)) {
      shape[axis] = 1;
      continue;
    }
    outer.push_back(all.back());
    kept.push_back(shape[axis]);
  }
  if (reason || !folds(shapeOf(input)) || countOf(shape) != 1)
    return reshape(contract(input, {all, outer}, kept, start, next), shape);
  const Value flat = reshape(input, countOf(shapeOf(input)));
  for (int64_t i = 0; i < shapeOf(flat)[0]; ++i)
    start = next({at(flat, index(i)), start});
  return filled(shape, start);
}

Value Arrays::reshape(Value input, SizesRef shape) {
  if (countOf(checkedShape(shape)) != countOf(shapeOf(input)))
    decline("the shape " + spelled(shapeOf(input)) + " cannot become " + spelled(shape));
  if (reason)
    return poison(shape);
  const auto type = RankedTensorType::get(shape, elementOf(input));
  if (shape == shapeOf(input))
    return input;
  if (DenseElementsAttr value; matchPattern(input, m_Constant(&value)))
    return constant(value.reshape(type));
  if (countOf(shape) == 0)
    return create<tensor::EmptyOp>(shape, type.getElementType());
  if (auto groups = getReassociationIndicesForReshape(cast<ShapedType>(input.getType()), type))
    return rankOf(input) > type.getRank()
               ? Value(create<tensor::CollapseShapeOp>(type, input, *groups))
               : create<tensor::ExpandShapeOp>(type, input, *groups);
  return reshape(reshape(input, countOf(shape)), shape);
}

Value Arrays::broadcast(Value input, SizesRef shape) {
  if (SizesRef(commonShape({shapeOf(input), checkedShape(shape)})) != shape)
    decline("the shape " + spelled(shapeOf(input)) + " does not broadcast to " + spelled(shape));
  if (countOf(shape) == countOf(shapeOf(input)))
    return reshape(input, shape);
  // linalg takes the bounds of its loops from operands, so the shape is one.
  const Value bounds = create<tensor::EmptyOp>(shape, elementOf(input));
  return map({input, bounds}, [](Scalars x) { return x[0]; });
}

Value Arrays::along(Value vector, int64_t axis, int64_t rank) {
  Sizes shape(rank - axis, 1);
  shape[0] = countOf(shapeOf(vector));
  return reshape(vector, shape);
}

Value Arrays::transpose(Value input, SizesRef permutation) {
  const Sizes shape(applyPermutation(shapeOf(input), permutation));
  const SmallVector<int64_t> inverse = invertPermutationVector(permutation);
  if (folds(shape))
    return unrolled(shape,
                    [&](Scalars index) { return at(input, applyPermutation(index, inverse)); });
  return generic(
      input,
      {AffineMap::getPermutationMap(inverse, getContext()), getMultiDimIdentityMap(shape.size())},
      shape, nullptr, [](Scalars x) { return x[0]; });
}

Value Arrays::slice(Value input, SizesRef starts, SizesRef sizes, SizesRef strides) {
  if (countOf(checkedShape(sizes)) == 0)
    return constant(DenseElementsAttr::get(RankedTensorType::get(sizes, elementOf(input)),
                                           ArrayRef<Attribute>()));
  for (auto [whole, start, size, stride] : llvm::zip(shapeOf(input), starts, sizes, strides))
    for (const int64_t end : {start, start + (size - 1) * stride})
      if (end < 0 || end >= whole)
        decline("it reaches beyond its input");
  if (reason)
    return poison(sizes);
  if (!folds(sizes) && llvm::all_of(strides, [](int64_t stride) { return stride > 0; }))
    return createOrFold<tensor::ExtractSliceOp>(input, getAsIndexOpFoldResult(getContext(), starts),
                                                getAsIndexOpFoldResult(getContext(), sizes),
                                                getAsIndexOpFoldResult(getContext(), strides));
  return generate(sizes, [&](Scalars index) {
    Indices source;
    for (auto [position, start, stride] : llvm::zip(index, starts, strides))
      source.push_back(position * stride + start);
    return at(input, source);
  });
}

Value Arrays::sliceAxis(Value input, int64_t axis, int64_t start, int64_t size) {
  Sizes starts(rankOf(input), 0), sizes(shapeOf(input));
  starts[axis] = start;
  sizes[axis] = size;
  return slice(input, starts, sizes, Sizes(rankOf(input), 1));
}

Value Arrays::insert(Value part, Value whole, SizesRef starts, SizesRef strides) {
  if (countOf(shapeOf(part)) == 0)
    return whole;
  return create<tensor::InsertSliceOp>(part, whole, getAsIndexOpFoldResult(getContext(), starts),
                                       getAsIndexOpFoldResult(getContext(), shapeOf(part)),
                                       getAsIndexOpFoldResult(getContext(), strides));
}

Value Arrays::pad(Value input, SizesRef before, SizesRef after, Scalar value, SizesRef gaps) {
  Sizes shape(shapeOf(input)), strides(shape.size(), 1);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (before[axis] < 0 || after[axis] < 0)
      decline("its padding is negative");
    strides[axis] += gaps.empty() ? 0 : gaps[axis];
    shape[axis] = before[axis] + (shape[axis] - 1) * strides[axis] + 1 + after[axis];
  }
  if (reason)
    return poison(shape);
  return SizesRef(shape) == shapeOf(input) ? input
                                           : insert(input, filled(shape, value), before, strides);
}

Value Arrays::concatenate(ValueRange parts, int64_t axis) {
  Sizes shape(shapeOf(parts[0])), starts(shape.size(), 0);
  shape[axis] = 0;
  for (Value part : parts) {
    const SizesRef own = shapeOf(part), first = shapeOf(parts[0]);
    if (own.size() != first.size() || own.take_front(axis) != first.take_front(axis) ||
        own.drop_front(axis + 1) != first.drop_front(axis + 1))
      decline("the shapes " + spelled(first) + " and " + spelled(own) + " do not join along axis " +
              Twine(axis));
    if (reason)
      return poison(first);
    shape[axis] += own[axis];
  }
  if (folds(shape) && countOf(shape) > 0)
    return unrolled(shape, [&](Scalars index) {
      int64_t position = *getConstantIntValue(index[axis].value);
      size_t part = 0;
      for (; position >= shapeOf(parts[part])[axis]; ++part)
        position -= shapeOf(parts[part])[axis];
      Indices within(index);
      within[axis] = index[axis].like(static_cast<double>(position));
      return at(parts[part], within);
    });
  Value whole = create<tensor::EmptyOp>(shape, elementOf(parts[0]));
  for (Value part : parts) {
    whole = insert(part, whole, starts, Sizes(shape.size(), 1));
    starts[axis] += shapeOf(part)[axis];
  }
  return whole;
}

} // namespace stepwell
