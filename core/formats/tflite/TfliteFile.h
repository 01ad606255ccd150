// Reads a TFLite flatbuffer without an engine, so also one that TensorFlow's importer refuses.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Model.pb.h"
#include "core/protocol/Snapshot.pb.h"
#include "core/protocol/Tflite.pb.h"

namespace stepwell {

struct TfliteFile {
  proto::ModelInfo info;
  /// Only what the file itself says. checkRuntime() adds the rest.
  proto::TfliteReport report;
  /// An error if a weight has no data. Such a file can be described, but the interpreter refuses
  /// it.
  Status hasWeights = Done{};
};

/// Refuses a file that is truncated or corrupt. Bytes after the flatbuffer are no fault.
Result<TfliteFile> readTflite(const std::string &path);

/// A file whose weights have no data can be described, but not imported.
Result<proto::ModelInfo> describeTflite(const proto::ModelFile &file, bool forImport);

/// Renames each input that is given by its key in the signature after its tensor.
proto::ImportOptions withTensorNames(proto::ImportOptions options, const std::string &path);

/// Whether an op of an imported file is one of its operators, and not a tensor or a helper. Its
/// layer is then among the `layers` of a TfliteOperator.
bool isTfliteOperator(const proto::Snapshot &snapshot, uint32_t op);

} // namespace stepwell
