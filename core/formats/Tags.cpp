// The tags of a SavedModel's meta graph, as TensorFlow's tools write them.
#include "core/formats/Tags.h"

#include "core/base/Text.h"

#include <set>

namespace stepwell {

proto::TagSet parseTags(std::string_view text) {
  proto::TagSet tags;
  for (const std::string &tag : split(text, ','))
    if (!trimmed(tag).empty())
      tags.add_names(std::string(trimmed(tag)));
  return tags;
}

std::string tagsText(const proto::TagSet &tags) {
  const std::set<std::string> sorted(tags.names().begin(), tags.names().end());
  return join({sorted.begin(), sorted.end()}, ",");
}

} // namespace stepwell
