// The part of `inspect` and `run` that says what a TFLite file asks of a runtime.
#pragma once

#include "app/cli/Arguments.h"
#include "core/protocol/Tflite.pb.h"

#include <optional>

namespace stepwell {

/// Nothing for another format, with which --runtime is an error.
Result<std::optional<proto::TfliteReport>> checkIfTflite(const Arguments &arguments);

/// What follows a tensor's type: its scale, zero point and key.
std::string tensorDetails(const std::optional<proto::TfliteReport> &report,
                          const proto::Signature &signature, const proto::TensorInfo &tensor);
std::string operatorTable(const proto::TfliteReport &report);
/// The verdict, and for each operator in the way its reason and remedies.
std::string runtimeAdvice(const proto::TfliteReport &report);
/// The remedies that were tried. Empty if none was.
std::string trialsText(const proto::TfliteReport &report);

} // namespace stepwell
