// Tells whether a model is still the one that it was.
#pragma once

#include "core/base/Cancellation.h"
#include "core/base/Limits.h"
#include "core/formats/ModelSource.h"

#include <QStringList>

#include <string>

namespace stepwell {

/// Those of the model's files that bear on its results: its own, and then its attachments.
QStringList hashedFiles(const ModelSource &source, const Limits &limits);
/// The SHA-256 of those files, one after the other. Empty if there are none, or if one cannot be
/// read.
std::string modelHash(const ModelSource &source, const Limits &limits, const Cancellation &cancel);

enum class ModelState : uint8_t { Same, Changed, Missing };

/// Compares the model with the hash in a saved workspace, which may leave the attachments out.
Result<ModelState> compareModel(const ModelSource &source, const std::string &savedHash,
                                const Limits &limits, const Cancellation &cancel);

} // namespace stepwell
