// stepwell-opt: upstream's mlir-opt with Stepwell's own passes added.
#include "pipelines/passes/Coverage.h"
#include "pipelines/passes/Passes.h"

#include "mlir-c/RegisterEverything.h"
#include "mlir/CAPI/IR.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

static void listOperators() {
  using namespace stepwell;
  for (const auto &[format, names] : {std::pair("TFLite", loweredTflOps()),
                                      {"ONNX", loweredOnnxOps()},
                                      {"Caffe2", loweredCaffe2Ops()}})
    for (const std::string &name : names)
      llvm::outs() << format << ' ' << name << '\n';
}

int main(int argc, char **argv) {
  if (argc == 2 && llvm::StringRef(argv[1]) == "--list-operators") {
    listOperators();
    return 0;
  }
  // The C API has these registrations ready compiled; their C++ headers take a minute.
  mlir::DialectRegistry registry;
  mlirRegisterAllDialects(wrap(&registry));
  mlirRegisterAllPasses();
  stepwell::registerOwnPasses();
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "Stepwell's pass driver", registry));
}
