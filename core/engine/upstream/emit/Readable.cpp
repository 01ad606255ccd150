// Carries the model's layer names into LLVM IR, for its readers.
#include "core/engine/upstream/emit/Readable.h"

#include "core/engine/common/Locations.h"
#include "core/engine/upstream/emit/Names.h"
#include "pipelines/passes/bundle/LayerMark.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/AssemblyAnnotationWriter.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormattedStream.h"

using namespace llvm;

namespace stepwell {
namespace {

constexpr StringLiteral layerTag = "layer";
/// A scope's end says the most, and the optimizer adds to a block's name.
constexpr size_t longestLabel = 48;

void tagCalls(mlir::Block &source, BasicBlock &translated) {
  Module &module = *translated.getModule();
  auto next = translated.begin();
  for (auto call : source.getOps<mlir::LLVM::CallOp>()) {
    const Function *callee = module.getFunction(call.getCallee().value_or(""));
    if (!callee || (callee->isDeclaration() && callee->getName() != layerMark))
      continue;
    next = std::find_if(next, translated.end(), [&](Instruction &candidate) {
      return isa<CallInst>(candidate) && cast<CallInst>(candidate).getCalledFunction() == callee;
    });
    if (next == translated.end())
      return;
    std::string layer = layerOf(call.getLoc());
    if (layer.empty())
      layer = sourceOf(call.getLoc());
    if (!layer.empty())
      next->setMetadata(
          layerTag, MDNode::get(module.getContext(), MDString::get(module.getContext(), layer)));
    ++next;
  }
}

class LayerComments : public AssemblyAnnotationWriter {
  void emitInstructionAnnot(const Instruction *instruction, formatted_raw_ostream &out) override {
    if (const StringRef layer = taggedLayer(*instruction); !layer.empty()) {
      out << "  ; ";
      printEscapedString(layer, out);
      out << "\n";
    }
  }
};

} // namespace

void nameLayers(mlir::Operation *source, Module &translated) {
  for (auto function : source->getRegion(0).getOps<mlir::LLVM::LLVMFuncOp>()) {
    Function *made = translated.getFunction(function.getName());
    if (!made || made->size() != function.getBlocks().size())
      continue;
    for (auto [block, madeBlock] : zip(function.getBlocks(), *made)) {
      if (const std::string layer = layerOf(block.back().getLoc()); !layer.empty())
        madeBlock.setName(cSpelling(StringRef(layer).take_back(longestLabel).str()) + ".");
      tagCalls(block, madeBlock);
    }
  }
}

StringRef taggedLayer(const Instruction &instruction) {
  const MDNode *tag = instruction.getMetadata(layerTag);
  return tag ? cast<MDString>(tag->getOperand(0))->getString() : "";
}

void printWithLayers(const Module &module, raw_ostream &out) {
  LayerComments comments;
  module.print(out, &comments);
}

} // namespace stepwell
