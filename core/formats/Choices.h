// Checks the user's choices against a model, and makes those that the file can tell.
#pragma once

#include "core/base/Note.h"
#include "core/protocol/Model.pb.h"

#include <string>
#include <vector>

namespace stepwell {

/// The options with a signature or outputs filled in, and every name spelled as the model does.
/// A name may come in its C spelling. A wrong one gets the real ones, nearest first. What was
/// chosen for the user goes in `notes`.
Result<proto::ImportOptions> completeOptions(const proto::ModelFile &file,
                                             const proto::ModelInfo &info,
                                             proto::ImportOptions options, Notes &notes);

/// The input of that name, with or without its ":0", or null.
const proto::TensorInfo *findInput(const proto::ImportOptions &options, std::string_view name);

/// Whether the shape and type that the user gave fit the model's input.
Status checkFit(const proto::TensorInfo &given, const proto::TensorInfo &own);

/// Dimensions of one name have one size, so a size that is given for one input holds for others.
proto::ImportOptions withSharedSizes(const proto::ModelInfo &info, proto::ImportOptions options);

} // namespace stepwell
