// A line of help on dialects and common ops.
#include "core/ir/Help.h"

#include "core/ir/Ops.h"

#include <map>

namespace stepwell {
namespace {

using Table = std::map<std::string_view, std::string_view>;

const Table dialects{
    {"affine", "Loops and memory accesses whose bounds and indices are linear, and so can be "
               "analysed exactly."},
    {"arith", "Arithmetic on single numbers, and constants."},
    {"bufferization",
     "The glue between tensors and memrefs while one is being replaced by the other."},
    {"builtin", "What every MLIR module has."},
    {"caffe2", "Caffe2's own ops, one for each in the net, with the fills that make the weights."},
    {"cf", "Branches between basic blocks."},
    {"chlo", "Convenient HLO ops, such as ones that broadcast, which break down into basic ones."},
    {"complex", "Arithmetic on complex numbers."},
    {"func", "Functions, calls and returns."},
    {"hlo", "XLA's own instructions, as its passes see them. This is not MLIR."},
    {"index", "Arithmetic on sizes and indices."},
    {"linalg", "Array operations as loop nests: index maps around a scalar body."},
    {"llvm", "LLVM IR written as MLIR: the last stop before machine code."},
    {"math", "Mathematical functions of single numbers."},
    {"memref", "Buffers in memory, with loads and stores."},
    {"mhlo", "XLA's ops: few, pure, and with explicit broadcasts."},
    {"onnx", "ONNX's operators, one for each node of the graph."},
    {"scf", "Loops and conditionals that hold their bodies as regions."},
    {"shape", "Computes shapes at run time. It folds away once they are fixed."},
    {"stablehlo", "HLO with a specification and a promise of compatibility."},
    {"tensor", "Makes, slices and reshapes tensors, which are values with no place in memory."},
    {"tf", "TensorFlow's own ops, one for each kind of node."},
    {"tf_device", "Groups of ops that are to run, or be compiled, on one device."},
    {"tf_executor",
     "A TensorFlow graph: nodes run when their inputs are ready, in no fixed order."},
    {"tf_saved_model",
     "What a SavedModel has beside its graph: variables, assets and initialisers."},
    {"tfl", "TensorFlow Lite's operators."},
    {"tosa", "A small standard set of tensor ops, aimed at accelerators."},
    {"ub", "Values that are deliberately undefined."},
    {"vector", "Operations on SIMD registers."},
};

const Table ops{
    {"affine.apply", "Computes an index from others by a linear formula."},
    {"affine.for", "A loop with bounds that are linear in the enclosing indices."},
    {"affine.load", "Reads an element, at an index that is linear in the loops' counters."},
    {"affine.store", "Writes an element, at an index that is linear in the loops' counters."},
    {"arith.constant", "A value that is known at compile time."},
    {"builtin.module", "The container of all functions."},
    {"builtin.unrealized_conversion_cast",
     "A placeholder between an old type and a new one during a conversion. Pairs of them cancel."},
    {"caffe2.MissingWeight", "Stands for a weight that the net reads and no init_net makes."},
    {"cf.br", "Jumps to another block, passing it values."},
    {"cf.cond_br", "Jumps to one of two blocks."},
    {"func.call", "Calls a function by name."},
    {"func.func", "A function. Its body is a region."},
    {"linalg.fill", "Sets every element, usually to start a sum at zero."},
    {"linalg.generic", "A loop nest. The maps say which element of each operand an iteration "
                       "touches, and the body what it computes."},
    {"linalg.matmul", "Adds the product of two matrices to a third."},
    {"linalg.yield", "Gives the new value of the output element."},
    {"llvm.getelementptr", "Computes an address. It does not touch memory."},
    {"llvm.insertvalue", "Sets a field of a struct, such as a size in a memref's descriptor."},
    {"memref.alloc", "Allocates a buffer."},
    {"memref.get_global", "Refers to a global buffer, such as a weight."},
    {"memref.subview", "A window on a buffer, without a copy."},
    {"memref.view", "Gives a type and a shape to a stretch of raw bytes."},
    {"mhlo.broadcast_in_dim",
     "Repeats a tensor along new dimensions. HLO never broadcasts implicitly."},
    {"mhlo.convolution", "Every kind of convolution. Its attributes say which dimension is which."},
    {"mhlo.dot_general", "A matrix product over any batch and contracting dimensions."},
    {"mhlo.dynamic_broadcast_in_dim", "A broadcast to a shape that is computed at run time."},
    {"mhlo.gather", "Takes slices of a tensor at given indices."},
    {"mhlo.reduce", "Folds dimensions away with the function in its region."},
    {"mhlo.reduce_window", "Folds each window of a tensor: pooling."},
    {"mhlo.while", "A loop. Its two regions are the condition and the body."},
    {"scf.for", "A counted loop, which can carry values from one iteration to the next."},
    {"scf.if", "A conditional, which can give values."},
    {"tensor.empty", "A tensor with a shape and no contents, for an op to write into."},
    {"tf.AssignVariableOp", "Writes a variable through its handle."},
    {"tf.BiasAdd", "Adds a vector along the channel dimension."},
    {"tf.Const", "A constant, such as a frozen weight."},
    {"tf.Conv2D", "A two-dimensional convolution."},
    {"tf.FusedBatchNormV3", "Batch normalization. Only its first result matters for inference."},
    {"tf.Identity",
     "Passes its operand on. It exists to give a tensor a name or a control dependency."},
    {"tf.MatMul", "A matrix product."},
    {"tf.PartitionedCall", "Calls a tf.function that has no side effects."},
    {"tf.ReadVariableOp", "Reads a variable through its handle."},
    {"tf.StatefulPartitionedCall",
     "Calls a tf.function that touches variables or has other effects."},
    {"tf.TensorListReserve", "Makes a list of tensors, as a recurrent layer does for its steps."},
    {"tf.VarHandleOp", "Gives the handle of a resource variable."},
    {"tf.VariableV2", "A TensorFlow 1 variable: a reference to a tensor that can change."},
    {"tf.While", "A loop whose condition and body are functions."},
    {"tf_device.cluster", "Ops that XLA is to compile together."},
    {"tf_executor.fetch", "Names the graph's results, and the effects that must have happened."},
    {"tf_executor.graph", "A region whose ops run in any order that their dependencies allow."},
    {"tf_executor.island", "A node of the graph. The ops within it run in order, and its last "
                           "result is a control token."},
    {"tf_saved_model.global_tensor", "A variable, with its value from the checkpoint."},
};

} // namespace

std::string helpFor(std::string_view opName) {
  const std::string_view dialect = dialectOf(opName);
  // StableHLO's ops are mhlo's.
  const std::string twin =
      dialect == "stablehlo" ? "mhlo" + std::string(opName.substr(dialect.size())) : "";
  std::string help;
  if (auto op = ops.find(twin.empty() ? opName : twin); op != ops.end())
    help = op->second;
  if (auto found = dialects.find(dialect); found != dialects.end())
    help.append(help.empty() ? "" : "\n").append(dialect).append(": ").append(found->second);
  return help;
}

} // namespace stepwell
