// Families of ops that share a reason for not lowering, whatever the pipeline.
#include "core/analysis/OpFamilies.h"

#include "core/base/Text.h"
#include "core/ir/Ops.h"
#include "core/ir/Types.h"

namespace stepwell {
namespace {

constexpr const char *hostOpForTflite =
    "These ops work on the host, and TFLite has no builtin operators for them. The Flex delegate "
    "runs many of them, and the preset to-tflite says which. Or do this work in the calling "
    "program, and cut the graph where it ends.";

const std::vector<OpFamily> families{
    {"lookup-table",
     "A lookup table",
     "The model looks values up in a table, which TensorFlow fills from constants or asset files "
     "when it loads the model. Compiled code has neither tables nor a loading step. Do the lookup "
     "in the calling program, and cut the graph so that its result is the input.",
     {"tf.*HashTable*", "tf.LookupTable*", "tf.InitializeTable*"},
     true,
     "The model looks values up in a table. tfl-legalize-hashtables-tf, which the preset to-tflite "
     "runs, makes builtin operators of a constant table from strings to int64 or back. Other "
     "tables need the Flex delegate, or a lookup in the calling program."},
    {"host-op",
     "Decoding or parsing on the host",
     "These ops turn files, records or sound into tensors, and exist only as kernels in "
     "TensorFlow's runtime. No compiler lowers them. Do this work in the calling program, and cut "
     "the graph so that it starts from the tensors.",
     {"tf.Decode*", "tf.Encode*", "tf.Parse*", "tf.ReadFile", "tf.WriteFile", "tf.Mfcc",
      "tf.AudioSpectrogram", "tf.Serialize*", "tf.Deserialize*", "tf.ExtractJpegShape"},
     true,
     hostOpForTflite},
    {"host-op",
     "Input pipelines, logging or Python on the host",
     "These ops read data, write logs or call back into Python, which only TensorFlow's runtime "
     "can do. Export the model as a function of plain tensors, without them, or cut the graph "
     "where they end.",
     {"tf.*Dataset*", "tf.*Iterator*", "tf.*Queue*", "tf.*Reader*", "tf.*PyFunc*", "tf.*Summary*",
      "tf.Save*", "tf.Restore*", "tf.MergeV2Checkpoints", "tf.Timestamp"},
     true,
     hostOpForTflite},
    {"v1-control-flow",
     "TensorFlow 1 control flow",
     "Switch, Merge and their kin steer a graph by marking tensors as dead, which no function can "
     "express. TensorFlow turns them into If and While only on importing a model, and only where "
     "they have the form that tf.cond and tf.while_loop make. Export the model again after "
     "tf.compat.v1.enable_control_flow_v2().",
     {"tf_executor.Switch*", "tf_executor._SwitchN", "tf_executor.Merge", "tf_executor.Enter",
      "tf_executor.Exit", "tf_executor.NextIteration*", "tf_executor.LoopCond", "tf.RefSwitch",
      "tf.RefMerge", "tf.RefEnter", "tf.RefExit"},
     true},
    {"randomness",
     "Randomness in the model",
     "The model draws random numbers, which usually means that dropout or noise was exported in "
     "training mode; Keras 3 then also writes a seed variable. Export it for inference: archive = "
     "keras.export.ExportArchive(); archive.track(model); archive.add_endpoint(\"serve\", lambda "
     "x: model(x, training=False), input_signature); archive.write_out(path).",
     {"tf.*Random*", "tf.*TruncatedNormal*", "tf.*Multinomial", "tf.Rng*Skip",
      "tf.Stateful*Normal*", "tf.StatefulUniform*", "*hlo.rng"}},
    {"training-mode",
     "Ops of training mode",
     "These ops compute gradients, or normalize by the statistics of the batch, as only training "
     "does. For inference, export a function that calls model(x, training=False), or choose the "
     "serving signature or output.",
     {"tf.*Grad", "tf.*GradV[23]", "tf.*BackpropFilter*", "*hlo.batch_norm_training",
      "*hlo.batch_norm_grad"}},
};

/// Keras writes layer normalization as a training-mode batch norm of one image, one element wide.
bool isLayerNorm(const proto::Snapshot &snapshot, uint32_t op) {
  const TypeParts input = partsOf(snapshot, opAt(snapshot, op).operands(0));
  return input.shape.size() == 4 && input.shape.front() == 1 && input.shape.back() == 1 &&
         attributeOf(snapshot, op, "data_format") == R"("NCHW")";
}

} // namespace

const std::vector<OpFamily> &opFamilies() { return families; }

const OpFamily *familyOf(const proto::Snapshot &snapshot, uint32_t op) {
  const std::string &name = opName(snapshot, op);
  if (name.starts_with("tf.FusedBatchNorm") && attributeOf(snapshot, op, "is_training") == "true")
    return isLayerNorm(snapshot, op) ? nullptr : &families.back();
  if (!name.starts_with("tf") && name.find("hlo.") == std::string::npos)
    return nullptr;
  auto found = std::ranges::find_if(families, [&](auto &f) { return matchesAny(f.ops, name); });
  return found == families.end() ? nullptr : &*found;
}

bool drawsRandomNumbers(const proto::Snapshot &model) {
  for (uint32_t op = 0; op < opCount(model); ++op)
    if (const OpFamily *family = familyOf(model, op);
        family && std::string_view(family->kind) == "randomness" &&
        dialectOf(opName(model, op)) == "tf")
      return true;
  return false;
}

} // namespace stepwell
