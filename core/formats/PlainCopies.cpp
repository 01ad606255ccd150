// Reads a model's text once, and gives the engines a plain copy where the file is not plain itself.
#include "core/formats/PlainCopies.h"

#include "core/base/Brackets.h"
#include "core/base/Encoding.h"
#include "core/base/FileHead.h"
#include "core/base/PlainText.h"
#include "core/formats/Detection.h"
#include "core/formats/Formats.h"

namespace stepwell {

Result<std::string> PlainCopies::prepare(proto::ModelFile &model, const Limits &limits) {
  const Format &format = formatOf(model.format());
  const std::string graph = format.graphFile ? format.graphFile(model) : model.path();
  STEPWELL_CHECK(limits.checkFileSize(graph));
  for (const std::string &path : model.more_paths()) {
    STEPWELL_CHECK(limits.checkFileSize(path));
    if (format.morePathsRole == InputRole::Model && isText(headOf(path, sniffedBytes)))
      STEPWELL_CHECK(prepareText(model, path, limits));
  }
  return model.text() ? prepareText(model, graph, limits) : std::string();
}

Result<std::string> PlainCopies::prepareText(proto::ModelFile &model, const std::string &path,
                                             const Limits &limits) {
  // A text with weights can be large, so it is not held twice in order to compare.
  const std::hash<std::string> hash;
  STEPWELL_TRY(bytes, readFile(path, limits));
  const size_t asSaved = hash(bytes);
  STEPWELL_TRY(text, plainText(std::move(bytes), path));
  STEPWELL_CHECK(limits.check(Limit::Nesting, static_cast<double>(nestingDepth(text)),
                              path + " is nested to a depth of"));
  if (hash(text) != asSaved)
    STEPWELL_CHECK(substitute(model, path, text));
  return std::move(text);
}

Status PlainCopies::substitute(proto::ModelFile &model, const std::string &path,
                               std::string_view text) {
  STEPWELL_TRY(folder, ScratchFolder::temporary());
  const std::string copy = folder.path() / "plain";
  STEPWELL_CHECK(writeFile(copy, text));
  folders.push_back(std::make_shared<ScratchFolder>(std::move(folder)));
  (*model.mutable_plain_copies())[path] = copy;
  return Done{};
}

} // namespace stepwell
