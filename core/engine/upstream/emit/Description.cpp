// Tells the runtime, or a reader of emitted text, where things lie in a bundle's regions.
#include "core/engine/upstream/emit/Description.h"

#include "core/engine/upstream/emit/CpuGuard.h"
#include "core/engine/upstream/emit/Names.h"
#include "pipelines/passes/bundle/BundlePlan.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Format.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace stepwell {
namespace {

/// Builds C structs, which LLVM pads as C does.
class Constants {
public:
  explicit Constants(Module &module) : module(module) {}

  Constant *number(int64_t value) const {
    return ConstantInt::getSigned(Type::getInt64Ty(module.getContext()), value);
  }

  Constant *text(StringRef value) const {
    return pointerTo(ConstantDataArray::getString(module.getContext(), value));
  }

  Constant *texts(ArrayRef<std::string> list) const {
    SmallVector<Constant *> pointers;
    for (const std::string &value : list)
      pointers.push_back(text(value));
    return pointerTo(ConstantStruct::getAnon(module.getContext(), pointers));
  }

  Constant *ports(ArrayRef<BundlePlan::Port> list) const {
    SmallVector<Constant *> structs;
    for (const BundlePlan::Port &port : list) {
      ArrayRef<int64_t> shape = port.type.getShape();
      structs.push_back(ConstantStruct::getAnon(
          {text(port.name), text(numpyType(port.type.getElementType()).value_or("")),
           number(port.type.getRank()),
           pointerTo(ConstantDataArray::get(module.getContext(), shape)), number(port.offset),
           number(storageBytes(port.type).value_or(0)), number(port.initial.value_or(-1))}));
    }
    return pointerTo(ConstantStruct::getAnon(module.getContext(), structs));
  }

  Constant *symbols(ArrayRef<BundleSymbol> list) const {
    SmallVector<Constant *> structs;
    for (const BundleSymbol &symbol : list)
      structs.push_back(ConstantStruct::getAnon(
          {text(symbol.name), number(symbol.offset), number(symbol.elements),
           ConstantInt::get(Type::getInt8Ty(module.getContext()), symbol.isMutable)}));
    return pointerTo(ConstantStruct::getAnon(module.getContext(), structs));
  }

  Constant *define(Constant *value, GlobalValue::LinkageTypes linkage, StringRef name) const {
    auto *global = new GlobalVariable(value->getType(), /*isConstant=*/true, linkage, value, name);
    module.insertGlobalVariable(global);
    return global;
  }

private:
  Constant *pointerTo(Constant *value) const {
    return define(value, GlobalValue::PrivateLinkage, "description");
  }

  Module &module;
};

/// The assembler embeds the file, so the weights never pass through LLVM's IR.
Constant *embed(Module &module, StringRef path) {
  constexpr StringLiteral symbol = "stepwell_weights";
  std::string assembly;
  raw_string_ostream out(assembly);
  // Flag l marks a large section, which lld keeps from coming between the code and its data.
  out << ".pushsection .lrodata, \"al\", @progbits\n.balign " << bundleAlignment << "\n"
      << symbol << ":\n.incbin \"";
  for (uint8_t byte : path.bytes())
    out << format("\\%03o", byte);
  out << "\"\n.popsection\n";
  module.appendModuleInlineAsm(assembly);
  return module.getOrInsertGlobal(symbol, Type::getInt8Ty(module.getContext()));
}

} // namespace

void describeForRuntime(const ParallelEntry &entry, const BundlePlan &plan, StringRef weightsPath,
                        const TargetMachine &machine,
                        const std::optional<std::vector<std::string>> &profiledLayers) {
  Module &module = *entry.function->getParent();
  Constants make(module);
  const std::vector<std::string> layers = profiledLayers.value_or(std::vector<std::string>());
  make.define(ConstantStruct::getAnon(
                  {entry.function, embed(module, weightsPath), make.number(plan.mutableSize),
                   make.number(plan.activationsSize), make.number(std::ssize(plan.inputs)),
                   make.ports(plan.inputs), make.number(std::ssize(plan.outputs)),
                   make.ports(plan.outputs), make.text(featuresOf(machine)),
                   make.number(entry.usesThreads), make.number(profiledLayers.has_value()),
                   make.number(std::ssize(layers)), make.texts(layers)}),
              GlobalValue::ExternalLinkage, "stepwell_program");
}

void describeForDynamicApi(Function &entry, const BundlePlan &plan) {
  const Constants make(*entry.getParent());
  const std::string name = entry.getName().str();
  const std::vector<BundleSymbol> symbols = symbolsOf(plan, name);
  make.define(
      ConstantStruct::getAnon({make.number(plan.constantSize), make.number(plan.mutableSize),
                               make.number(plan.activationsSize), make.number(bundleAlignment),
                               make.number(std::ssize(symbols)), make.symbols(symbols)}),
      GlobalValue::ExternalLinkage, name + "_config");
}

std::string describeInComments(const BundlePlan &plan, StringRef entry, StringRef weightsFile,
                               const TargetMachine &machine, StringRef marker) {
  std::string text;
  raw_string_ostream out(text);
  out << marker << " Compiled for " << machine.getTargetTriple().str() << ", CPU "
      << (machine.getTargetCPU().empty() ? "generic" : machine.getTargetCPU()) << ".\n";
  out << marker << " int " << entry
      << "(uint8_t *constantWeight, uint8_t *mutableWeight, uint8_t *activations)\n"
      << marker << " The caller owns the three regions, each aligned to " << bundleAlignment
      << " bytes.\n"
      << marker << " constantWeight: " << plan.constantSize << " bytes, the contents of ";
  // Escaped, so that no name can end its comment.
  printEscapedString(weightsFile, out);
  out << "\n" << marker << " activations: " << plan.activationsSize << " bytes\n";
  out << marker << " mutableWeight: " << plan.mutableSize << " bytes\n";
  auto list = [&](StringRef role, ArrayRef<BundlePlan::Port> ports) {
    for (const BundlePlan::Port &port : ports) {
      out << marker << "   " << role << " \"";
      printEscapedString(port.name, out);
      out << "\" at " << port.offset << ": " << port.type;
      if (port.initial)
        out << ", initial value at " << *port.initial << " in constantWeight";
      out << "\n";
    }
  };
  list("input", plan.inputs);
  list("output", plan.outputs);
  return text;
}

} // namespace stepwell
