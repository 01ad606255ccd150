// The comment in which a reproducer says which of the user's tools runs which pass.
#include "core/formats/ToolsComment.h"

#include <algorithm>

namespace stepwell {

std::string toolsComment(std::string named) {
  std::ranges::replace_if(named, [](unsigned char letter) { return letter < ' '; }, ' ');
  return "\n" + std::string(toolsCommentStart) + named;
}

std::string withToolsOf(std::string_view comment, const std::string &pipeline) {
  std::string named;
  for (char letter : pipeline) {
    if (comment.starts_with('@') && letter != '@') {
      const std::string_view tool = comment.substr(0, comment.find_first_of("{),"));
      named += tool;
      comment.remove_prefix(tool.size());
    }
    if (!comment.starts_with(static_cast<unsigned char>(letter) < ' ' ? ' ' : letter))
      return pipeline;
    named += letter;
    comment.remove_prefix(1);
  }
  return named;
}

} // namespace stepwell
