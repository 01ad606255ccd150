// The passes that prepare or carve out a module's entry function. Both engines have them.
include "mlir/Pass/PassBase.td"

def PinShapes : Pass<"stepwell-pin-shapes", "::mlir::ModuleOp"> {
  let summary = "Give the entry function's inputs fixed shapes";
  let dependentDialects = ["::mlir::tensor::TensorDialect"];
  let options = [
    ListOption<"inputs", "inputs", "std::string",
               "The inputs to pin, each as NAME=1x224x224x3 or NAME=scalar">,
    Option<"function", "function", "std::string", "",
           "The function or signature, if the module has several">
  ];
}

def PrepareEntry : Pass<"stepwell-prepare-entry", "::mlir::ModuleOp"> {
  let summary = "Make one function the entry point, named main, with named inputs and outputs";
  let options = [
    Option<"function", "function", "std::string", "",
           "The function or signature, if the module has several">
  ];
}

def Cut : Pass<"stepwell-cut", "::mlir::ModuleOp"> {
  let summary = "Keep only the part of the entry function between the given layers";
  let options = [
    ListOption<"after", "after", "std::string",
               "Layers whose results become inputs; NAME:1 is a layer's second result">,
    ListOption<"upTo", "up-to", "std::string", "Layers whose results become outputs">,
    ListOption<"dropOutputs", "drop-outputs", "std::string", "Outputs to leave out, by name">
  ];
}

def Isolate : Pass<"stepwell-isolate", "::mlir::ModuleOp"> {
  let summary = "Replace the module by one of its ops, alone in a function";
  let options = [
    Option<"position", "op", "unsigned", "0", "The op's position, counting the module as 0">,
    Option<"attribute", "attribute", "std::string", "", "An attribute to change">,
    Option<"value", "value", "std::string", "",
           "Its new text, in hexadecimal; without one the attribute is removed">,
    Option<"closeShapes", "close-shapes", "bool", "false", "Set each dynamic dimension to 1">,
    Option<"retype", "retype", "std::string", "", "An element type to replace by f32">
  ];
}

def ExposeValues : Pass<"stepwell-expose-values", "::mlir::ModuleOp"> {
  let summary = "Make values within the entry function its results, so that a run shows them";
  let options = [
    ListOption<"values", "values", "std::string",
               "Each as OP:VALUE, by their positions in the module; a buffer is copied after the op">,
    Option<"arguments", "arguments", "bool", "false", "Also return the arguments that are buffers">,
    Option<"function", "function", "std::string", "",
           "The function or signature, if the module has several">
  ];
}
