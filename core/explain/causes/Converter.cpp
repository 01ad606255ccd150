// Explains the two ways in which the TFLite converter usually stops.
#include "core/base/Codes.h"
#include "core/base/Text.h"
#include "core/explain/causes/Inquiry.h"
#include "core/ir/Types.h"

namespace stepwell {
namespace {

void explainLeftOps(Inquiry &inquiry) {
  auto conclude = [&](MessageCode code, Cause cause) {
    Ops ops;
    std::set<std::string> names;
    for (const proto::Diagnostic &diagnostic : inquiry.outcome.last()->diagnostics)
      if (static_cast<MessageCode>(diagnostic.code()) == code)
        for (uint32_t op : diagnostic.ops()) {
          ops.push_back(op);
          names.insert(inquiry.name(op));
        }
    cause.title += listed({names.begin(), names.end()}, 4);
    if (!ops.empty())
      inquiry.conclude(std::move(cause), ops);
  };
  conclude(MessageCode::NeedsCustomKernel,
           {"tflite-custom", "Needs a custom kernel: ",
            "TFLite has no builtin operator for these ops, and the Flex delegate has no kernel for "
            "them. Replace them in the model, or set converter.allow_custom_ops = True and "
            "register kernels of your own with the interpreter."});
  conclude(MessageCode::NeedsFlex,
           {"tflite-flex", "Needs Flex: ",
            "TFLite has no builtin operator for these ops with these types. The Flex delegate can "
            "run them with TensorFlow's kernels, but it makes the application larger, and "
            "microcontrollers lack it. Replace them in the model, or add "
            "tf.lite.OpsSet.SELECT_TF_OPS to converter.target_spec.supported_ops."});
}

void explainTensorLists(Inquiry &inquiry) {
  Ops lists;
  for (uint32_t op = 0; op < opCount(inquiry.snapshot); ++op)
    if (inquiry.name(op).starts_with("tf.TensorList"))
      lists.push_back(op);
  if (lists.empty())
    return;
  inquiry.conclude(
      {"tflite-tensor-list", "Tensor lists that would need Flex",
       "A recurrent layer or a loop collects its steps in tensor lists, which TFLite lacks. The "
       "converter turns a list into a tensor only if its elements have a fixed shape, and a "
       "dynamic batch is the usual reason why they do not. Fix the batch, or keep the lists as "
       "Flex ops."},
      lists);
}

} // namespace

bool explainConverter(Inquiry &inquiry) {
  const Step &step = *inquiry.outcome.last();
  if (step.status == StepStatus::Failed)
    explainLeftOps(inquiry);
  if (step.status == StepStatus::Failed && step.pass.name == "tfl-lower-static-tensor-list")
    explainTensorLists(inquiry);
  return !inquiry.findings.empty();
}

} // namespace stepwell
