// Keeps TensorFlow from running the ops that touch files, by giving each a kernel that outranks its
// own. An op can touch a file only if it is told where, so its definition shows it: it takes a
// string whose name speaks of a place.
#include "core/engine/tensorflow/FileOps.h"

#include "core/base/Text.h"

#include "tensorflow/c/kernels.h"
#include "tensorflow/core/framework/node_def.pb.h"
#include "tensorflow/core/framework/op.h"

#include <array>
#include <format>

namespace stepwell {
namespace {

using tensorflow::OpDef;

constexpr std::array placeNames{
    "*file*",    "*path*",          "*dir",     "*directory*", "*url*",    "*uri",
    "prefix",    "*n_prefix",       "*_stream", "dump_root",   "*address", "memory_region_name",
    "graph_def", "data_source_name"};
/// These take their places under other names, or from a queue.
constexpr std::array otherFileOps{"*MatchingFiles*", "ReaderRead*", "FileSystem*"};
constexpr std::array restoringOps{"Restore", "RestoreV2", "RestoreSlice"};

bool touchesFiles(const OpDef &op) {
  auto isInput = [](const OpDef::ArgDef &input) {
    return input.type() == tensorflow::DT_STRING && matchesAny(placeNames, input.name());
  };
  auto isAttribute = [](const OpDef::AttrDef &attribute) {
    return matches("*string*", attribute.type()) && matchesAny(placeNames, attribute.name());
  };
  return !matchesAny(restoringOps, op.name()) &&
         (matchesAny(otherFileOps, op.name()) || std::ranges::any_of(op.input_arg(), isInput) ||
          std::ranges::any_of(op.attr(), isAttribute));
}

/// The kernel's state is the status that it fails with.
void *makeRefusal(TF_OpKernelConstruction *construction) {
  TF_Status *status = TF_NewStatus();
  TF_Buffer *bytes = TF_OpKernelConstruction_GetNodeDef(construction, status);
  tensorflow::NodeDef node;
  node.ParseFromArray(bytes->data, static_cast<int>(bytes->length));
  TF_DeleteBuffer(bytes);
  TF_SetStatus(status, TF_PERMISSION_DENIED,
               std::format("The model needs the op {}, which touches files, and Stepwell runs no "
                           "such op. Save the model with the values in its checkpoint.",
                           node.op())
                   .c_str());
  return status;
}

void refuseOrSkip(void *refusal, TF_OpKernelContext *context) {
  if (TF_NumOutputs(context) > 0)
    TF_OpKernelContext_Failure(context, static_cast<TF_Status *>(refusal));
}

void deleteRefusal(void *refusal) { TF_DeleteStatus(static_cast<TF_Status *>(refusal)); }

} // namespace

void disableFileOps() {
  std::vector<OpDef> ops;
  tensorflow::OpRegistry::Global()->GetRegisteredOps(&ops);
  const std::unique_ptr<TF_Status, void (*)(TF_Status *)> status(TF_NewStatus(), TF_DeleteStatus);
  for (const OpDef &op : ops) {
    if (!touchesFiles(op))
      continue;
    TF_KernelBuilder *kernel =
        TF_NewKernelBuilder(op.name().c_str(), "CPU", makeRefusal, refuseOrSkip, deleteRefusal);
    TF_KernelBuilder_Priority(kernel, INT32_MAX);
    TF_RegisterKernelBuilder("StepwellFileOp", kernel, status.get());
  }
}

} // namespace stepwell
