// The table of the formats that Stepwell opens. A format is a row here and an importer in an
// engine.
#pragma once

#include "core/base/InputFiles.h"
#include "core/base/Result.h"
#include "core/protocol/Model.pb.h"

#include <filesystem>
#include <optional>
#include <span>

namespace stepwell {

/// How the user says which part of a model to compile.
enum class EntryChoice : uint8_t {
  /// The whole file is imported, and one of its functions is the entry point.
  Function,
  /// One signature is imported, with all of its outputs or some.
  Signature,
  /// Any node may be an input or an output, or be run for its effect. The file lists no outputs.
  Nodes,
  /// Any blob may be an input or an output. The file lists its own.
  Blobs,
};

/// What runs a model for `validate` to compare with.
struct ReferenceRuntime {
  /// Empty if the format has none.
  std::string_view name;
  /// Its file in resources/references, if a Python runs it. Else the format's engine does.
  std::string_view script;
};

/// Any function but the two that detect the format may be null.
struct Format {
  proto::Format id = proto::FORMAT_UNKNOWN;
  /// Completes "Stepwell opens ...".
  std::string_view title;

  /// Each gets the start of a file.
  bool (*isBinary)(std::string_view head) = nullptr;
  bool (*isText)(std::string_view head) = nullptr;

  /// The engine that imports it. Null if that depends on the dialects in the file.
  const char *engine = nullptr;
  EntryChoice entry = EntryChoice::Function;
  ReferenceRuntime reference;
  /// The format does not tell a scalar from a tensor without a rank, and runs both as scalars.
  bool unrankedIsScalar = false;

  /// The file by which a folder is a model of this format.
  std::optional<std::filesystem::path> (*findInFolder)(const std::filesystem::path &) = nullptr;
  /// Checks a file that was detected, and names the other files that belong to it.
  Status (*complete)(proto::ModelFile &) = nullptr;
  /// What those other files are to the model.
  InputRole morePathsRole = InputRole::Attachment;
  /// The file that holds the graph, if the model's path is a folder.
  std::string (*graphFile)(const proto::ModelFile &) = nullptr;
  /// Adds the files that `complete` does not name.
  void (*addFiles)(const proto::ModelFile &, InputFiles &) = nullptr;

  /// Describes the file without an engine. With `forImport`, it refuses what an import would.
  Result<proto::ModelInfo> (*describe)(const proto::ModelFile &, bool forImport) = nullptr;
  /// Gives the inputs that have a second name in the file the name that its importer knows.
  proto::ImportOptions (*renameInputs)(proto::ImportOptions, const std::string &path) = nullptr;
};

/// In the order in which detection tries them.
std::span<const Format> formats();

/// A dump has no row, and gets the defaults.
const Format &formatOf(proto::Format id);

} // namespace stepwell
