// Explains ops by their family, or by a type that no lowering takes.
#include "core/analysis/OpFamilies.h"
#include "core/base/Text.h"
#include "core/explain/causes/Inquiry.h"
#include "core/ir/Types.h"
#include "core/pipeline/Presets.h"

#include <format>

namespace stepwell {
namespace {

/// A table's initialiser is an obstacle too, but the lookup is what the user wrote.
bool servesTable(const Inquiry &inquiry, uint32_t op) {
  while (opAt(inquiry.snapshot, op).parent() > 0)
    op = parentOf(opAt(inquiry.snapshot, op));
  return !attributeOf(inquiry.snapshot, op, "tf_saved_model.initializer_type").empty();
}

bool tfliteMayTake(const Inquiry &inquiry, const OpFamily &family) {
  return family.forTflite && isTflite(inquiry.outcome.target);
}

const char *explanationOf(const Inquiry &inquiry, const OpFamily &family) {
  return tfliteMayTake(inquiry, family) ? family.forTflite : family.explanation;
}

void explainFamily(Inquiry &inquiry, const OpFamily &family) {
  auto belongs = [&](uint32_t op) { return familyOf(inquiry.snapshot, op) == &family; };
  // The converter has yet to judge them, and takes a table's ops only together, so that a trial of
  // one alone shows nothing.
  if (tfliteMayTake(inquiry, family) && inquiry.failed()) {
    inquiry.take([&](uint32_t op) { return belongs(op) && !inquiry.failing.contains(op); });
    return;
  }
  Ops ops = inquiry.takeAhead(belongs);
  if (ops.empty())
    return;
  std::string title = family.title;
  if (std::string_view(family.kind) == "lookup-table") {
    // A model without a table may have these too, so they are no sign of one.
    auto loadsModel = [&](uint32_t op) {
      return inquiry.name(op) == "tf_saved_model.asset" ||
             inquiry.name(op) == "tf_saved_model.session_initializer";
    };
    std::ranges::copy(inquiry.takeAhead(loadsModel), std::back_inserter(ops));
    std::ranges::copy(inquiry.take([&](uint32_t op) { return servesTable(inquiry, op); }),
                      std::back_inserter(ops));
    std::vector<std::string> layers;
    for (uint32_t op : ops)
      if (inquiry.name(op).starts_with("tf.LookupTableFind"))
        layers.push_back(originOf(inquiry.snapshot, op));
    title += layers.empty() ? "" : " at " + listed(layers, 2);
  }
  inquiry.conclude({family.kind, Confidence::Ir, title, explanationOf(inquiry, family)}, ops);
}

} // namespace

void explainOpFamilies(Inquiry &inquiry) {
  for (const OpFamily &family : opFamilies())
    if (family.unlowerable)
      explainFamily(inquiry, family);
}

std::optional<Cause> suspectFamily(const Inquiry &inquiry, uint32_t op) {
  const OpFamily *family = familyOf(inquiry.snapshot, op);
  if (!family)
    return std::nullopt;
  return Cause{family->kind, Confidence::Likely, family->title, explanationOf(inquiry, *family)};
}

void explainOpaqueTypes(Inquiry &inquiry) {
  auto touches = [&](std::string_view element) {
    return [&inquiry, element](uint32_t op) {
      return std::ranges::any_of(inquiry.flow.values(op), [&](uint32_t value) {
        return partsOf(inquiry.snapshot, value).element.starts_with(element);
      });
    };
  };
  if (Ops ops = inquiry.take(touches("!tf_type.string")); !ops.empty())
    inquiry.conclude({"string-type", Confidence::Ir, "Strings",
                      "These ops work on strings, and HLO and all below it hold only numbers. "
                      "Handle the text in the calling program, and cut the graph where it has "
                      "become numbers, or where the numbers become text."},
                     ops);
  if (Ops ops = inquiry.take(touches("!tf_type.variant")); !ops.empty())
    inquiry.conclude(
        {"variant-type", Confidence::Ir, "Tensor lists or other variants",
         "These ops pass a variant, a container that HLO lacks; a recurrent layer keeps its steps "
         "in one. tf-tensor-list-ops-decomposition turns a list into a tensor, but only in a "
         "function named main, and only if its length and its elements' shape are fixed. Other "
         "variants, such as ragged tensors, have no lowering."},
        ops);
}

} // namespace stepwell
