// ONNX's types, tensors and attributes as MLIR's.
#include "core/engine/upstream/onnx/Values.h"

#include "pipelines/passes/onnx/Dialect.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

#include <format>

using namespace mlir;

namespace stepwell {
namespace {

/// The low `width` bytes of each number, on a little-endian machine.
template <typename Numbers> void appendBytes(std::string &bytes, const Numbers &all, size_t width) {
  for (const auto number : all)
    bytes.append(reinterpret_cast<const char *>(&number), std::min(width, sizeof number));
}

/// Null if the tensor holds too much or too little.
DenseElementsAttr numbersOf(const onnx::TensorProto &tensor, RankedTensorType type) {
  const Type element = type.getElementType();
  const auto complex = dyn_cast<ComplexType>(element);
  const size_t bits = element.isInteger(1) ? 8
                      : complex            ? 2 * complex.getElementType().getIntOrFloatBitWidth()
                                           : element.getIntOrFloatBitWidth();
  const std::string typed = typedBytes(tensor, llvm::divideCeil(bits, 8));
  const std::string &bytes = tensor.has_raw_data() ? tensor.raw_data() : typed;
  const auto count = static_cast<size_t>(type.getNumElements());
  if (bytes.size() != llvm::divideCeil(count * bits, 8))
    return nullptr;
  if (element.isInteger(1))
    return DenseElementsAttr::get(
        type, ArrayRef<bool>(llvm::map_to_vector(bytes, [](char byte) { return byte != 0; })));
  if (bits >= 8)
    return DenseElementsAttr::getFromRawBuffer(type, {bytes.data(), bytes.size()});
  // ONNX packs narrow numbers, and MLIR gives each a byte.
  std::vector<char> unpacked(count);
  for (size_t i = 0; i < count; ++i)
    unpacked[i] = static_cast<char>(bytes[i * bits / 8] >> (i * bits % 8) & ((1 << bits) - 1));
  return DenseElementsAttr::getFromRawBuffer(type, unpacked);
}

} // namespace

std::string typedBytes(const onnx::TensorProto &tensor, size_t width) {
  std::string bytes;
  appendBytes(bytes, tensor.float_data(), width);
  appendBytes(bytes, tensor.double_data(), width);
  appendBytes(bytes, tensor.int32_data(), width);
  appendBytes(bytes, tensor.int64_data(), width);
  appendBytes(bytes, tensor.uint64_data(), width);
  return bytes;
}

Type importType(const onnx::TypeProto &type, MLIRContext *context) {
  if (type.has_sequence_type())
    return onnxOpaqueType(context, "sequence");
  if (type.has_optional_type())
    return onnxOpaqueType(context, "optional");
  if (type.has_map_type())
    return onnxOpaqueType(context, "map");
  if (type.has_sparse_tensor_type())
    return onnxOpaqueType(context, "sparse");
  const Type element = onnxElementType(context, type.tensor_type().elem_type());
  if (!type.tensor_type().has_shape())
    return UnrankedTensorType::get(element);
  SmallVector<int64_t> shape;
  for (const auto &size : type.tensor_type().shape().dim())
    shape.push_back(size.has_dim_value() && size.dim_value() >= 0 ? size.dim_value()
                                                                  : ShapedType::kDynamic);
  return RankedTensorType::get(shape, element);
}

onnx::TypeProto typeOf(const onnx::TensorProto &tensor) {
  onnx::TypeProto type;
  type.mutable_tensor_type()->set_elem_type(tensor.data_type());
  onnx::TensorShapeProto &shape = *type.mutable_tensor_type()->mutable_shape();
  for (const int64_t size : tensor.dims())
    shape.add_dim()->set_dim_value(size);
  return type;
}

Result<DenseElementsAttr> importTensor(const onnx::TensorProto &tensor, MLIRContext *context) {
  const auto type = cast<RankedTensorType>(importType(typeOf(tensor), context));
  double count = 1;
  for (const int64_t size : tensor.dims())
    count *= static_cast<double>(size);
  DenseElementsAttr value;
  if (type.hasStaticShape() && count < 1e15) {
    if (!isa<OpaqueType>(type.getElementType()))
      value = numbersOf(tensor, type);
    else if (tensor.data_type() == onnx::TensorProto::STRING && tensor.string_data_size() == count)
      value = DenseElementsAttr::get(type, llvm::to_vector_of<StringRef>(tensor.string_data()));
  }
  if (!value)
    return Error{std::format("The data of the tensor '{}' does not fit its shape and type. Export "
                             "the model again.",
                             tensor.name())};
  return value;
}

Result<Attribute> importAttribute(const onnx::AttributeProto &attribute, MLIRContext *context) {
  Builder builder(context);
  switch (attribute.type()) {
  case onnx::AttributeProto::INT:
    return Attribute(builder.getI64IntegerAttr(attribute.i()));
  case onnx::AttributeProto::FLOAT:
    return Attribute(builder.getF32FloatAttr(attribute.f()));
  case onnx::AttributeProto::STRING:
    return Attribute(builder.getStringAttr(attribute.s()));
  case onnx::AttributeProto::INTS:
    return Attribute(builder.getDenseI64ArrayAttr(llvm::to_vector(attribute.ints())));
  case onnx::AttributeProto::FLOATS:
    return Attribute(builder.getDenseF32ArrayAttr(llvm::to_vector(attribute.floats())));
  case onnx::AttributeProto::STRINGS:
    return Attribute(builder.getStrArrayAttr(llvm::to_vector_of<StringRef>(attribute.strings())));
  case onnx::AttributeProto::TENSOR: {
    STEPWELL_TRY(tensor, importTensor(attribute.t(), context));
    return Attribute(tensor);
  }
  default:
    return Attribute();
  }
}

DenseElementsAttr asTensor(Attribute attribute) {
  if (auto list = dyn_cast<DenseArrayAttr>(attribute))
    return DenseElementsAttr::getFromRawBuffer(
        RankedTensorType::get(list.size(), list.getElementType()), list.getRawData());
  if (isa<IntegerAttr, FloatAttr>(attribute))
    return DenseElementsAttr::get(RankedTensorType::get({}, cast<TypedAttr>(attribute).getType()),
                                  attribute);
  return nullptr;
}

} // namespace stepwell
