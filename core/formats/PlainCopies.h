// Reads a model's text once, and gives the engines a plain copy where the file is not plain itself.
#pragma once

#include "core/base/Files.h"
#include "core/protocol/Model.pb.h"

#include <memory>

namespace stepwell {

/// The copies last as long as this, or any copy of it.
class PlainCopies {
public:
  /// Checks the sizes of the model's files and the nesting of its text, which must come before any
  /// parser, since those recurse. Returns the `plainText` of the graph, or nothing if it is binary.
  Result<std::string> prepare(proto::ModelFile &model, const Limits &limits);

  /// Has the engines read `text` in place of the model's file at `path`.
  Status substitute(proto::ModelFile &model, const std::string &path, std::string_view text);

private:
  Result<std::string> prepareText(proto::ModelFile &model, const std::string &path,
                                  const Limits &limits);

  std::vector<std::shared_ptr<ScratchFolder>> folders;
};

} // namespace stepwell
