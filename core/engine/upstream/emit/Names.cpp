// The names that C sees, spelled as Glow spells them.
#include "core/engine/upstream/emit/Names.h"

#include "core/engine/upstream/emit/Link.h"
#include "pipelines/passes/bundle/BundlePlan.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace stepwell {
namespace {

constexpr StringLiteral reservedWords =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl "
    "concept const const_cast consteval constexpr constinit continue decltype default delete do "
    "double dynamic_cast else enum explicit export extern false float for friend goto if inline "
    "int linux long main mutable namespace new noexcept not not_eq nullptr operator or or_eq "
    "private protected public register reinterpret_cast requires restrict return short signed "
    "sizeof static static_assert static_cast std struct switch template this thread_local throw "
    "true try typedef typeid typename typeof union unix unsigned using virtual void volatile while "
    "xor xor_eq BundleConfig SymbolTableEntry StepwellParallelFor StepwellTask "
    // Macros of the C library, and functions that it links statically.
    "NULL assert at_quick_exit errno offsetof pthread_atfork";

/// As in -lm. A folder with one of these in it would hide the system's own from the linker.
constexpr StringLiteral systemLibraries = "anl c crypt dl gcc gcc_s m mvec pthread resolv rt util";

Error taken(const std::string &name, const std::string &reason) {
  return {"'" + name + "' cannot name the model's function, as " + reason +
          ". Choose another, on the command line with --name."};
}

bool isLibraryFunction(StringRef name) {
  LibFunc function{};
  return TargetLibraryInfoImpl(Triple("x86_64-unknown-linux-gnu")).getLibFunc(name, function);
}

} // namespace

Result<std::string> entrySymbol(const std::string &name) {
  std::string symbol = cSpelling(name);
  bool used = is_contained(split(reservedWords, ' '), symbol) || isLibraryFunction(symbol) ||
              symbol.starts_with("stepwell_pool_");
  for (const char *library : {"libc.so", "libm.so", "libbuiltins.a"}) {
    STEPWELL_TRY(defined, kitDefines(library, symbol));
    used |= defined;
  }
  if (used)
    return taken(symbol, "C, C++ or their libraries use that name");
  return symbol;
}

Status checkLibraryName(const std::string &entry) {
  if (is_contained(split(systemLibraries, ' '), entry))
    return taken(entry, "the system has a lib" + entry + " of its own");
  for (const std::string &symbol : {entry, entry + "_missing_features"}) {
    STEPWELL_TRY(defined, kitDefines("libstepwell_runtime.a", symbol));
    if (defined || symbol == "stepwell_features")
      return taken(entry, "the library's own runtime uses the name " + symbol);
  }
  return Done{};
}

std::vector<BundleSymbol> symbolsOf(const BundlePlan &plan, const std::string &entry) {
  const std::string prefix = StringRef(entry).upper() + "_";
  StringSet<> taken{"GLOW_SUCCESS", "GLOW_MEM_ALIGN", "GLOW_GET_ADDR", entry + "_config",
                    entry + "_parallel"};
  for (const char *own :
       {"CONSTANT_MEM_SIZE", "MUTABLE_MEM_SIZE", "ACTIVATIONS_MEM_SIZE", "MEM_ALIGN"})
    taken.insert(prefix + own);

  std::vector<BundleSymbol> symbols;
  auto add = [&](const std::string &wanted, BundleSymbol symbol) {
    symbol.name = wanted;
    for (int clash = 1; !taken.insert(prefix + symbol.name).second; ++clash)
      symbol.name = wanted + "__" + std::to_string(clash);
    symbols.push_back(std::move(symbol));
  };
  for (const BundlePlan::Port &port : plan.inputs)
    add(cSpelling(port.name), {.offset = port.offset, .elements = port.type.getNumElements()});
  for (const BundlePlan::Port &port : plan.outputs) {
    auto isSame = [&](const BundlePlan::Port &input) {
      return input.name == port.name && input.offset == port.offset;
    };
    if (none_of(plan.inputs, isSame))
      add(cSpelling(port.name), {.offset = port.offset, .elements = port.type.getNumElements()});
  }
  for (auto [index, port] : enumerate(plan.inputs))
    if (port.initial)
      add(symbols[index].name + "_initial",
          {.offset = *port.initial, .elements = port.type.getNumElements(), .isMutable = false});
  return symbols;
}

} // namespace stepwell
