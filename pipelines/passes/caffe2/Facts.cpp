// What Caffe2's importer and its passes both know.
#include "pipelines/passes/caffe2/Facts.h"

using namespace mlir;

namespace stepwell::caffe2 {

Type elementType(int64_t dataType, MLIRContext &context) {
  Builder builder(&context);
  const std::pair<DataType, Type> types[]{
      {Float, builder.getF32Type()}, {Int32, builder.getI32Type()},
      {Bool, builder.getI1Type()},   {Uint8, builder.getIntegerType(8, false)},
      {Int8, builder.getI8Type()},   {Uint16, builder.getIntegerType(16, false)},
      {Int16, builder.getI16Type()}, {Int64, builder.getI64Type()},
      {Half, builder.getF16Type()},  {Double, builder.getF64Type()}};
  for (const auto &[number, type] : types)
    if (number == dataType)
      return type;
  return {};
}

DenseElementsAttr integerElements(RankedTensorType type, ArrayRef<int64_t> values) {
  const unsigned width = type.getElementTypeBitWidth();
  return DenseElementsAttr::get(
      type, llvm::map_to_vector(values, [&](int64_t value) {
        return APInt(64, width == 1 ? int64_t{value != 0} : value, true).trunc(width);
      }));
}

std::optional<int64_t> elementCount(ArrayRef<int64_t> shape) {
  constexpr int64_t most = int64_t{1} << 40;
  // An empty tensor is bounded too, so that any part of a shape can be multiplied out.
  int64_t bound = 1;
  for (const int64_t size : shape) {
    if (size < 0 || size > most / bound)
      return std::nullopt;
    bound *= std::max<int64_t>(size, 1);
  }
  return llvm::is_contained(shape, 0) ? 0 : bound;
}

std::string shapeWords(ArrayRef<int64_t> shape) {
  std::string words;
  for (const int64_t size : shape)
    words += (words.empty() ? "" : "x") + std::to_string(size);
  return shape.empty() ? "scalar" : words;
}

} // namespace stepwell::caffe2
