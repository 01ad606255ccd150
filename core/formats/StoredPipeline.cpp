// The pipeline that an MLIR reproducer carries beside its module.
#include "core/formats/StoredPipeline.h"

#include "core/base/MlirWords.h"
#include "core/base/Text.h"
#include "core/formats/ToolsComment.h"

#include <format>

namespace stepwell {
namespace {

constexpr std::string_view oldStyle = "// configuration:";
// A comment, because mlir-opt warns of a resource that it does not know.
constexpr std::string_view targetComment = "// stepwell-target:";

/// The start and the end of the text. Between them can lie hundreds of megabytes of weights.
std::string bothEnds(std::string_view text) {
  constexpr size_t length = 1 << 20;
  return text.size() <= 2 * length
             ? std::string(text)
             : std::string(text.substr(0, length)).append(text.substr(text.size() - length));
}

std::optional<std::string> pipelineResource(std::string_view text) {
  size_t at = text.rfind("external_resources");
  for (std::string_view word : {"mlir_reproducer", "pipeline", "\""})
    at = text.find(word, at);
  if (at == std::string_view::npos || text.find("#-}", at) == std::string_view::npos)
    return std::nullopt;
  return stringContent(text.substr(at));
}

} // namespace

std::optional<StoredPipeline> readStoredPipeline(std::string_view mlir) {
  std::optional<std::string> flags;
  std::string target, tools, code;
  for (const std::string &whole : split(bothEnds(mlir), '\n')) {
    const std::string_view line = trimmed(whole);
    if (line.starts_with(oldStyle) && line.find("pass-pipeline") != std::string_view::npos)
      flags = line.substr(oldStyle.size());
    else if (line.starts_with(targetComment))
      target = trimmed(line.substr(targetComment.size()));
    else if (line.starts_with(toolsCommentStart))
      tools = line.substr(toolsCommentStart.size());
    else if (!line.starts_with("//"))
      code.append(line).push_back('\n');
  }
  if (std::optional<std::string> pipeline = pipelineResource(code))
    return StoredPipeline{withToolsOf(tools, *pipeline), target};
  if (flags)
    return StoredPipeline{*flags, target};
  return std::nullopt;
}

std::string reproducerTrailer(const StoredPipeline &stored) {
  std::string escaped;
  for (unsigned char letter : stored.pipeline)
    escaped += letter < ' ' || letter == '"' || letter == '\\' ? std::format("\\{:02X}", letter)
                                                               : std::string(1, letter);
  const std::string target =
      stored.target.empty() ? "" : std::format("{} {}\n", targetComment, stored.target);
  return "\n" + target + R"({-#
  external_resources: {
    mlir_reproducer: {
      pipeline: ")" +
         escaped + R"(",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
)";
}

} // namespace stepwell
