// Describes a module's translation to LLVM IR as a snapshot. Each op's position goes through the
// translation as the line of a debug location.
#include "core/engine/upstream/emit/LlvmSnapshot.h"

#include "core/base/Encoding.h"
#include "core/engine/common/Locations.h"
#include "core/engine/upstream/emit/Translate.h"
#include "pipelines/passes/bundle/Cpu.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/IR/AssemblyAnnotationWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormattedStream.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace stepwell {
namespace {

constexpr uint64_t largestPrintedBytes = 256;

/// Notes the lines on which things are printed.
class Lines : public AssemblyAnnotationWriter {
public:
  DenseMap<const Value *, uint32_t> first, last;

private:
  void emitFunctionAnnot(const Function *function, formatted_raw_ostream &out) override {
    first[function] = out.getLine();
  }
  void emitInstructionAnnot(const Instruction *instruction, formatted_raw_ostream &out) override {
    first[instruction] = out.getLine();
  }
  void printInfoComment(const Value &value, formatted_raw_ostream &out) override {
    last[&value] = out.getLine();
  }
};

class Describer {
public:
  explicit Describer(mlir::Operation *source) {
    source->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
      if (const auto symbol = op->getAttrOfType<mlir::StringAttr>("sym_name"))
        symbols[symbol] = sources.size();
      sources.push_back(op);
    });
    snapshot.add_strings();
    snapshot.add_types();
  }

  proto::Snapshot describe(Module &module) {
    for (Function &function : module)
      for (const Instruction &instruction : instructions(function))
        if (const DebugLoc &location = instruction.getDebugLoc(); location && location.getLine())
          origins[&instruction] = location.getLine() - 1;
    StripDebugInfo(module);
    for (GlobalVariable &global : module.globals())
      if (module.getDataLayout().getTypeAllocSize(global.getValueType()) > largestPrintedBytes) {
        global.setInitializer(nullptr);
        global.setLinkage(GlobalValue::ExternalLinkage);
      }
    raw_string_ostream out(*snapshot.mutable_text());
    module.print(out, &lines);
    StringRef(snapshot.text()).rtrim('\n').split(text, '\n');

    addOp("builtin.module", -1, 0, 0, text.size() - 1);
    for (const GlobalVariable &global : module.globals())
      addSymbol("llvm.mlir.global", global, lines.last[&global], lines.last[&global]);
    for (const Function &function : module)
      addFunction(function);
    snapshot.mutable_ops(0)->set_end(snapshot.ops_size());
    return std::move(snapshot);
  }

private:
  uint32_t idOf(const std::string &string) {
    const auto [known, isNew] = ids.try_emplace(string, snapshot.strings_size());
    if (isNew)
      snapshot.add_strings(validUtf8(string));
    return known->second;
  }

  proto::Op &addOp(const std::string &name, int parent, std::optional<uint32_t> origin,
                   uint32_t firstLine, uint32_t lastLine) {
    proto::Op &op = *snapshot.add_ops();
    op.set_name(idOf(name));
    op.set_parent(parent);
    op.set_end(snapshot.ops_size());
    op.set_first_value(snapshot.values_size());
    op.set_first_line(firstLine);
    op.set_last_line(lastLine);
    if (origin && *origin < sources.size()) {
      op.add_from(*origin);
      op.set_layer(idOf(layerOf(sources[*origin]->getLoc())));
      op.set_source(idOf(sourceOf(sources[*origin]->getLoc())));
    }
    return op;
  }

  void addAttribute(proto::Op &op, const std::string &name, const std::string &value) {
    op.add_attributes(idOf(name));
    op.add_attributes(idOf(value));
  }

  proto::Op &addSymbol(const std::string &name, const GlobalValue &symbol, uint32_t firstLine,
                       uint32_t lastLine) {
    const auto source = symbols.find(symbol.getName());
    proto::Op &op =
        addOp(name, 0, source == symbols.end() ? std::nullopt : std::optional(source->second),
              firstLine, lastLine);
    addAttribute(op, "sym_name", '"' + symbol.getName().str() + '"');
    return op;
  }

  /// It belongs to the op that was added last.
  void addValue(const Value &value) {
    const auto [type, isNew] = types.try_emplace(value.getType(), snapshot.types_size());
    if (isNew) {
      std::string printed;
      raw_string_ostream(printed) << *value.getType();
      proto::Type &described = *snapshot.add_types();
      described.set_text(idOf(printed));
      described.set_element(type->second);
    }
    values[&value] = snapshot.values_size();
    proto::Value &added = *snapshot.add_values();
    added.set_type(type->second);
    added.set_owner(snapshot.ops_size() - 1);
  }

  void addFunction(const Function &function) {
    uint32_t line = lines.first[&function];
    while (!text[line].starts_with("define") && !text[line].starts_with("declare"))
      ++line;
    const int index = snapshot.ops_size();
    proto::Op &op = addSymbol("llvm.func", function, line,
                              function.empty() ? line : lines.last[&function.back().back()] + 1);
    std::string type;
    raw_string_ostream(type) << *function.getFunctionType();
    addAttribute(op, "function_type", type);
    if (function.empty())
      return;
    op.set_argument_count(function.arg_size());
    for (const Argument &argument : function.args())
      addValue(argument);
    DenseMap<const BasicBlock *, uint32_t> blocks;
    for (const BasicBlock &block : function)
      blocks.try_emplace(&block, blocks.size());
    for (const Instruction &instruction : instructions(function))
      addInstruction(instruction, index, blocks);
    op.set_end(snapshot.ops_size());
    // A phi uses values that are defined further down.
    int user = index;
    for (const Instruction &instruction : instructions(function)) {
      ++user;
      for (const Value *operand : instruction.operand_values())
        if (const auto value = values.find(operand); value != values.end())
          snapshot.mutable_ops(user)->add_operands(value->second);
    }
  }

  void addInstruction(const Instruction &instruction, int function,
                      const DenseMap<const BasicBlock *, uint32_t> &blocks) {
    const auto origin = origins.find(&instruction);
    proto::Op &op = addOp(std::string("llvm.") + instruction.getOpcodeName(), function,
                          origin == origins.end() ? std::nullopt : std::optional(origin->second),
                          lines.first[&instruction], lines.last[&instruction]);
    op.set_block(blocks.lookup(instruction.getParent()));
    op.set_terminator(instruction.isTerminator());
    op.set_unknown_effects(instruction.mayReadOrWriteMemory());
    for (unsigned i = 0; instruction.isTerminator() && i < instruction.getNumSuccessors(); ++i)
      op.add_successors(blocks.lookup(instruction.getSuccessor(i)));
    if (const auto *call = dyn_cast<CallBase>(&instruction); call && call->getCalledFunction())
      addAttribute(op, "callee", '@' + call->getCalledFunction()->getName().str());
    if (!instruction.getType()->isVoidTy()) {
      op.set_result_count(1);
      addValue(instruction);
    }
  }

  std::vector<mlir::Operation *> sources;
  StringMap<uint32_t> symbols, ids{{"", 0}};
  DenseMap<const Value *, uint32_t> origins, values;
  DenseMap<const Type *, uint32_t> types;
  Lines lines;
  SmallVector<StringRef> text;
  proto::Snapshot snapshot;
};

} // namespace

Result<proto::Snapshot> snapshotOfTranslation(mlir::Operation *module) {
  const mlir::OwningOpRef<mlir::Operation *> copy = module->clone();
  unsigned line = 0;
  copy.get()->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    op->setLoc(mlir::FileLineColLoc::get(op->getContext(), "op", ++line, 1));
  });
  // The translation keeps a location only within a function that has a scope.
  mlir::PassManager manager(module->getContext());
  if (failed(mlir::parsePassPipeline("ensure-debug-info-scope-on-llvm-func", manager)) ||
      failed(manager.run(*copy)))
    return Error{"The functions cannot be given the scopes that carry their lineage."};
  STEPWELL_TRY(machine, machineFor("", "", false));
  LLVMContext context;
  STEPWELL_TRY(translated, translate(*copy, context, *machine, "module"));
  return Describer(module).describe(*translated);
}

} // namespace stepwell
