// Families of ops that share a reason for not lowering, whatever the pipeline.
#include "core/explain/OpFamilies.h"

#include "core/analysis/Types.h"
#include "core/base/Text.h"
#include "core/explain/Inquiry.h"

#include <format>

namespace stepwell {
namespace {

const std::vector<OpFamily> families{
    {"lookup-table",
     "A lookup table",
     "The model looks values up in a table, which TensorFlow fills from constants or asset files "
     "when it loads the model. Compiled code has neither tables nor a loading step. Do the lookup "
     "in the calling program, and cut the graph so that its result is the input.",
     {"tf.*HashTable*", "tf.LookupTable*", "tf.InitializeTable*", "tf_saved_model.asset",
      "tf_saved_model.session_initializer"},
     true},
    {"host-op",
     "Decoding or parsing on the host",
     "These ops turn files, records or sound into tensors, and exist only as kernels in "
     "TensorFlow's runtime. No compiler lowers them. Do this work in the calling program, and cut "
     "the graph so that it starts from the tensors.",
     {"tf.Decode*", "tf.Encode*", "tf.Parse*", "tf.ReadFile", "tf.WriteFile", "tf.Mfcc",
      "tf.AudioSpectrogram", "tf.Serialize*", "tf.Deserialize*", "tf.ExtractJpegShape"},
     true},
    {"host-op",
     "Input pipelines, logging or Python on the host",
     "These ops read data, write logs or call back into Python, which only TensorFlow's runtime "
     "can do. Export the model as a function of plain tensors, without them, or cut the graph "
     "where they end.",
     {"tf.*Dataset*", "tf.*Iterator*", "tf.*Queue*", "tf.*Reader*", "tf.*PyFunc*", "tf.*Summary*",
      "tf.Save*", "tf.Restore*", "tf.MergeV2Checkpoints", "tf.Timestamp"},
     true},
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
  const TypeParts input = partsOf(valueType(snapshot, opAt(snapshot, op).operands(0)));
  return input.shape.size() == 4 && input.shape.front() == 1 && input.shape.back() == 1 &&
         attributeOf(snapshot, op, "data_format") == R"("NCHW")";
}

/// A table's initialiser is an obstacle too, but the lookup is what the user wrote.
bool servesTable(const Inquiry &inquiry, uint32_t op) {
  while (opAt(inquiry.snapshot, op).parent() > 0)
    op = parentOf(opAt(inquiry.snapshot, op));
  return !attributeOf(inquiry.snapshot, op, "tf_saved_model.initializer_type").empty();
}

void explainFamily(Inquiry &inquiry, const OpFamily &family) {
  auto belongs = [&](uint32_t op) { return familyOf(inquiry.snapshot, op) == &family; };
  Ops ops = family.hopeless ? inquiry.takeAhead(belongs) : inquiry.take(belongs);
  if (ops.empty())
    return;
  std::string title = family.title;
  if (std::string_view(family.kind) == "lookup-table") {
    std::ranges::copy(inquiry.take([&](uint32_t op) { return servesTable(inquiry, op); }),
                      std::back_inserter(ops));
    std::vector<std::string> layers;
    for (uint32_t op : ops)
      if (inquiry.name(op).starts_with("tf.LookupTableFind"))
        layers.push_back(originOf(inquiry.snapshot, op));
    title += layers.empty() ? "" : " at " + listed(layers, 2);
  }
  inquiry.conclude({family.kind, title, family.explanation}, ops);
}

} // namespace

const OpFamily *familyOf(const proto::Snapshot &snapshot, uint32_t op) {
  const std::string &name = opName(snapshot, op);
  if (name.starts_with("tf.FusedBatchNorm") && attributeOf(snapshot, op, "is_training") == "true")
    return isLayerNorm(snapshot, op) ? nullptr : &families.back();
  if (!name.starts_with("tf") && name.find("hlo.") == std::string::npos)
    return nullptr;
  auto found = std::ranges::find_if(families, [&](auto &f) { return matchesAny(f.ops, name); });
  return found == families.end() ? nullptr : &*found;
}

void explainOpFamilies(Inquiry &inquiry) {
  for (const OpFamily &family : families)
    if (family.hopeless)
      explainFamily(inquiry, family);
}

void explainSuspectFamilies(Inquiry &inquiry) {
  for (const OpFamily &family : families)
    if (!family.hopeless)
      explainFamily(inquiry, family);
}

void explainOpaqueTypes(Inquiry &inquiry) {
  auto touches = [&](std::string_view element) {
    return [&inquiry, element](uint32_t op) {
      return std::ranges::any_of(inquiry.flow.values(op), [&](uint32_t value) {
        return partsOf(valueType(inquiry.snapshot, value)).element.starts_with(element);
      });
    };
  };
  if (Ops ops = inquiry.take(touches("!tf_type.string")); !ops.empty())
    inquiry.conclude({"string-type", "Strings",
                      "These ops work on strings, and HLO and all below it hold only numbers. "
                      "Handle the text in the calling program, and cut the graph where it has "
                      "become numbers, or where the numbers become text."},
                     ops);
  if (Ops ops = inquiry.take(touches("!tf_type.variant")); !ops.empty())
    inquiry.conclude(
        {"variant-type", "Tensor lists or other variants",
         "These ops pass a variant, a container that HLO lacks; a recurrent layer keeps its steps "
         "in one. tf-tensor-list-ops-decomposition turns a list into a tensor, but only in a "
         "function named main, and only if its length and its elements' shape are fixed. Other "
         "variants, such as ragged tensors, have no lowering."},
        ops);
}

} // namespace stepwell
