// The inspector's sections on numbers: a weight, an op's value, and why a result is wrong.
#pragma once

#include "core/workspace/WeightSummary.h"

class QTextDocument;

namespace stepwell {

class Numbers;
class Page;
struct Validation;

/// The histogram goes among the document's resources. `summary` is null until it has come.
void describeWeight(Page &page, QTextDocument &document, const WeightRef &weight,
                    const WeightSummary *summary, double pixelRatio);

/// The link that asks for the values of the step's ops.
inline constexpr const char *measureLink = "measure";

/// The op's value on the current inputs if the step has been measured, and else that link.
void describeValue(Page &page, QTextDocument &document, const Numbers &numbers, const StepPtr &step,
                   uint32_t op, double pixelRatio);

void describeFinding(Page &page, const Validation &finding);

} // namespace stepwell
