// The types of the onnx dialect.
#include "pipelines/passes/onnx/Dialect.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"

using namespace mlir;

namespace stepwell {

Type onnxElementType(MLIRContext *context, int64_t code) {
  // clang-format off
  static constexpr StringLiteral byCode[]{
      "!onnx.unknown", "f32", "ui8", "i8", "ui16", "i16", "i32", "i64", "!onnx.string", "i1", "f16",
      "f64", "ui32", "ui64", "complex<f32>", "complex<f64>", "bf16", "f8E4M3FN", "f8E4M3FNUZ",
      "f8E5M2", "f8E5M2FNUZ", "ui4", "i4", "f4E2M1FN", "f8E8M0FNU", "ui2", "i2"};
  // clang-format on
  return parseType(byCode[code > 0 && code < std::ssize(byCode) ? code : 0], context);
}

Type onnxOpaqueType(MLIRContext *context, StringRef name) {
  return OpaqueType::get(StringAttr::get(context, "onnx"), name);
}

} // namespace stepwell
