// Imports a TFLite flatbuffer as the tfl dialect.
#include "core/engine/tensorflow/tflite/ImportTflite.h"

#include "core/engine/common/Diagnostics.h"
#include "core/engine/common/Entry.h"
#include "core/engine/tensorflow/tflite/Repairs.h"

#include "mlir/IR/Verifier.h"
#include "llvm/Support/MemoryBuffer.h"

#include <format>

using namespace mlir;

// Its header is not shipped.
namespace tflite {
// NOLINTNEXTLINE(readability-identifier-naming)
OwningOpRef<ModuleOp> FlatBufferToMlir(std::string_view buffer, MLIRContext *context, Location base,
                                       bool externalConstants,
                                       const std::vector<std::string> &inputs,
                                       const std::vector<std::string> &outputs, bool prune,
                                       bool keepVhlo);
} // namespace tflite

namespace stepwell {

static void nameAfterTensors(func::FuncOp function) {
  MLIRContext *context = function.getContext();
  if (const auto inputs = tensorNames(function, "inputs");
      inputs.size() == function.getNumArguments())
    for (auto [index, name] : llvm::enumerate(inputs))
      function.setArgAttr(index, nameAttribute, StringAttr::get(context, name));
  if (const auto outputs = tensorNames(function, "outputs");
      outputs.size() == function.getNumResults())
    for (auto [index, name] : llvm::enumerate(outputs))
      function.setResultAttr(index, nameAttribute, StringAttr::get(context, name));
}

Result<OwningOpRef<ModuleOp>> fromFlatbuffer(std::string_view content, MLIRContext &context) {
  DiagnosticCollector collector(context);
  OwningOpRef<ModuleOp> module = tflite::FlatBufferToMlir(
      content, &context, UnknownLoc::get(&context), false, {}, {}, false, false);
  if (!module || failed(verify(*module)))
    return Error{"TensorFlow's importer refuses the model: " + collector.firstError()};
  llvm::for_each(callableFunctions(*module), nameAfterTensors);
  recordBiasWidth(content, *module);
  return module;
}

Result<OwningOpRef<ModuleOp>> importTflite(const proto::ModelFile &file, MLIRContext &context) {
  auto buffer = llvm::MemoryBuffer::getFile(file.path());
  if (!buffer)
    return Error{std::format("Cannot read {}: {}.", file.path(), buffer.getError().message())};
  std::string content((*buffer)->getBuffer());
  dropScalesOfFloats(content);
  return fromFlatbuffer(content, context);
}

} // namespace stepwell
