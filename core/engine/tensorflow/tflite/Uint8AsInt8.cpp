// Glow loads each quantized uint8 tensor of a TFLite model as int8, with its numbers and its zero
// point less 128. A caller sees that only in the inputs and outputs, so they alone change here.
#include "core/engine/common/Entry.h"
#include "core/engine/common/EntryEdits.h"
#include "core/engine/tensorflow/TfOps.h"
#include "core/engine/tensorflow/passes/Passes.h"

#include "mlir/Dialect/Quant/IR/QuantTypes.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_UINT8ASINT8
#include "core/engine/tensorflow/passes/Passes.h.inc"

namespace {

/// Null unless the type is a tensor of quantized uint8.
Type asInt8(Type type) {
  constexpr int64_t shift = 128;
  auto tensor = dyn_cast<TensorType>(type);
  auto own = tensor ? dyn_cast<quant::UniformQuantizedType>(tensor.getElementType()) : nullptr;
  if (!own || own.isSigned() || own.getStorageTypeIntegralWidth() != 8)
    return nullptr;
  return tensor.cloneWith(std::nullopt, quant::UniformQuantizedType::get(
                                            quant::QuantizationFlags::Signed, own.getStorageType(),
                                            own.getExpressedType(), own.getScale(),
                                            own.getZeroPoint() - shift, INT8_MIN, INT8_MAX));
}

/// Between equal scales it is exact.
Operation *requantize(OpBuilder builder, Value value, Type type) {
  return createOp(builder, value.getLoc(), "tfl.quantize", value, type,
                  builder.getNamedAttr("qtype", TypeAttr::get(type)));
}

/// Returns whether a port has changed.
bool convertPorts(func::FuncOp function) {
  const FunctionType before = function.getFunctionType();
  Block &body = function.front();
  Operation *exit = body.getTerminator();
  for (OpOperand &result : exit->getOpOperands())
    if (const Type type = asInt8(result.get().getType()))
      result.set(requantize(OpBuilder(exit), result.get(), type)->getResult(0));
  for (BlockArgument argument : body.getArguments())
    if (const Type type = asInt8(argument.getType())) {
      Operation *shift = requantize(OpBuilder::atBlockBegin(&body), argument, argument.getType());
      argument.replaceAllUsesExcept(shift->getResult(0), shift);
      argument.setType(type);
    }
  updateType(function);
  return function.getFunctionType() != before;
}

struct Uint8AsInt8Pass : impl::Uint8AsInt8Base<Uint8AsInt8Pass> {
  void runOnOperation() override {
    bool changed = false;
    for (func::FuncOp function : callableFunctions(getOperation()))
      changed |= convertPorts(function);
    if (changed)
      getOperation().emitRemark("As in Glow, the quantized uint8 inputs and outputs are int8: each "
                                "number and each zero point is less by 128.");
  }
};

} // namespace
} // namespace stepwell
