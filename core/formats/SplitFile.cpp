// MLIR files that `// -----` splits into modules of their own.
#include "core/formats/SplitFile.h"

#include "core/base/Codes.h"
#include "core/base/Text.h"
#include "core/ir/OpLines.h"

#include <format>

namespace stepwell {

constexpr std::string_view marker = "// -----";

std::vector<FilePart> partsOfSplitFile(std::string_view mlir) {
  std::vector<FilePart> parts;
  if (mlir.find(marker) == std::string_view::npos)
    return parts;
  FilePart next{.line = 1};
  bool started = false;
  size_t number = 0;
  for (std::string_view rest = mlir; !rest.empty();) {
    const std::string_view line = trimmed(takeLine(rest));
    const size_t end = mlir.size() - rest.size();
    ++number;
    if (line == marker) {
      next = {.begin = end, .line = number + 1};
      started = false;
    } else if (!line.empty() && !line.starts_with("//") && !std::exchange(started, true)) {
      next.name = std::format("part{}", parts.size() + 1);
      parts.push_back(next);
    }
    if (!started)
      continue;
    parts.back().end = end;
    if (const size_t at = line.find('@'); at != std::string_view::npos && line.starts_with("func"))
      parts.back().functions.emplace_back(line.substr(at + 1, line.find('(', at) - at - 1));
  }
  parts.resize(parts.size() > 1 ? parts.size() : 0);
  return parts;
}

std::string textOf(const FilePart &part, std::string_view mlir) {
  return std::string(part.line - 1, '\n').append(mlir.substr(part.begin, part.end - part.begin));
}

bool namesPart(std::string_view signature, const FilePart &part) {
  return signature == part.name || signature.starts_with(part.name + '/');
}

Result<PartChoice> choosePart(const std::vector<FilePart> &parts, const std::string &signature) {
  std::vector<PartChoice> byFunction;
  std::vector<std::string> described;
  for (const FilePart &part : parts) {
    if (namesPart(signature, part))
      return PartChoice{part, signature.substr(std::min(signature.size(), part.name.size() + 1))};
    if (std::ranges::count(part.functions, signature) > 0)
      byFunction.push_back({part, signature});
    described.push_back(std::format("{} (line {}{})", part.name, part.line,
                                    part.functions.empty() ? "" : ", " + part.functions.front()));
  }
  if (byFunction.size() == 1)
    return byFunction.front();
  const std::string verdict =
      signature.empty()
          ? ""
          : std::format(" {} '{}'.", byFunction.empty() ? "None has" : "Several have", signature);
  return Error{.message = std::format("`{}` splits the file into {} parts: {}.{}", marker,
                                      parts.size(), listed(described), verdict),
               .remedies = {{"Choose one", Setting::Signature}}};
}

void listParts(const std::vector<FilePart> &parts, const std::string &open,
               proto::ModelInfo &info) {
  if (parts.empty())
    return;
  for (proto::Signature &signature : *info.mutable_signatures())
    signature.set_name(open + '/' + signature.name());
  const bool listedAlready = !info.signatures().empty();
  for (const FilePart &part : parts)
    if (part.name != open || !listedAlready)
      info.add_signatures()->set_name(part.name);
  info.set_format(open.empty() ? std::format("MLIR text in {} parts", parts.size())
                               : std::format("{}, {} of {}", info.format(), open, parts.size()));
}

} // namespace stepwell
