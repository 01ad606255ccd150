// The passes that let any step run as a program. The catalogue shows these summaries.

include "mlir/Pass/PassBase.td"

def WrapEntry : Pass<"stepwell-wrap-entry", "mlir::ModuleOp"> {
  let summary = "Make a program of a function that was lowered with a stock calling convention";
  let description = [{
    Adds a function `(constants, mutables, activations) -> i32` that calls the given one, with bare
    pointers or with memref descriptors, and copies its results out. The llvm dialect has lost the
    shapes, so the options give them.
  }];
  let options = [
    Option<"function", "function", "std::string", "\"main\"", "The function to call">,
    ListOption<"inputs", "inputs", "std::string", "Its arguments, each as NAME=tensor<2x8xf32>">,
    ListOption<"outputs", "outputs", "std::string", "Its results, in the same form">,
    ListOption<"inPlace", "in-place", "std::string",
               "The arguments that are outputs too, each as NAME=POSITION">
  ];
  let dependentDialects = ["mlir::LLVM::LLVMDialect"];
}

def PoisonMemory : Pass<"stepwell-poison-memory", "mlir::ModuleOp"> {
  let summary = "Fill fresh memory with a poison value, so that reading it shows";
  let description = [{
    Fresh memory is a buffer of fixed size from memref.alloc or memref.alloca, whatever malloc or
    llvm.alloca gives, and a planned program's activations and outputs. Only an executable can be
    made of the result.
  }];
  let dependentDialects = ["mlir::arith::ArithDialect", "mlir::func::FuncDialect",
                           "mlir::LLVM::LLVMDialect", "mlir::memref::MemRefDialect"];
}

def TranslateToLlvmIr : Pass<"stepwell-translate-to-llvm-ir", "mlir::ModuleOp"> {
  let summary = "Show the module as LLVM IR, as mlir-translate does; no pass can follow";
}
