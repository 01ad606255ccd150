// stepwell-tf-opt PIPELINE FILE: the opt driver of the lit tests on TensorFlow's MLIR, which lacks
// MlirOptMain. Parts of the file between lines of "// -----" run one by one, and each prints its
// diagnostics, then its module unless it failed. It can call no hidden symbol of TensorFlow that
// the engine does not call too.
#include "core/base/PlainText.h"
#include "core/engine/common/Diagnostics.h"
#include "core/engine/common/Flavor.h"
#include "core/engine/common/MlirText.h"
#include "core/engine/common/passes/Passes.h"
#include "core/engine/tensorflow/passes/stablehlo/Splice.h"

#include "llvm/ADT/StringExtras.h"

#include <iostream>

using namespace mlir;
using namespace stepwell;

static bool runPart(const std::string &text, StringRef pipeline, MLIRContext &context) {
  Weights weights;
  auto module = readModule(llvm::MemoryBufferRef(text, "input"), context, weights);
  if (!module) {
    std::cerr << module.error().message << '\n';
    return false;
  }
  const DiagnosticCollector collector(context);
  const bool done = succeeded(runPasses(**module, pipeline));
  std::string output;
  llvm::raw_string_ostream stream(output);
  for (const proto::Diagnostic &diagnostic : collector.all())
    stream << proto::Diagnostic::Severity_Name(diagnostic.severity()) << ": "
           << diagnostic.message() << '\n';
  if (done)
    (**module)->print(stream, OpPrintingFlags());
  std::cout << output << '\n';
  return done;
}

int main(int argc, char **argv) {
  const Result<std::string> text =
      argc == 3 ? readText(argv[2]) : Error{"Usage: stepwell-tf-opt PIPELINE FILE"};
  if (!text) {
    std::cerr << text.error().message << '\n';
    return 2;
  }
  MLIRContext context(MLIRContext::Threading::DISABLED);
  flavor::setUp(context);
  registerEntryPasses();
  context.loadAllAvailableDialects();
  bool done = true;
  for (const StringRef part : llvm::split(*text, "// -----\n"))
    done &= runPart(part.str(), argv[1], context);
  return done ? 0 : 1;
}
