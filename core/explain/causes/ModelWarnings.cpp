// What is odd about a model even though it may compile.
#include "core/analysis/OpFamilies.h"
#include "core/base/Text.h"
#include "core/explain/causes/Explain.h"
#include "core/explain/causes/Variables.h"

#include <format>

namespace stepwell {

bool mayHaveWarnings(const proto::Summary &imported) {
  return std::ranges::any_of(countDialects(imported), [](const NameCount &dialect) {
    return dialect.name.starts_with("tf") || dialect.name.ends_with("hlo");
  });
}

Notes modelWarnings(const proto::Snapshot &imported) {
  Notes notes;
  std::vector<std::string> written;
  for (const Variable &variable : findVariables(Flow(imported)))
    if (variable.written)
      written.push_back(variable.name);
  if (!written.empty())
    notes.emplace_back(std::format("The model writes {}: {}. A compiled program has this state as "
                                   "extra inputs and outputs. In a model for inference, that is a "
                                   "sign of an export in training mode.",
                                   counted(written.size(), "variable"), listed(written, 4)));

  std::map<const OpFamily *, std::vector<std::string>> layers;
  for (uint32_t op = 0; op < opCount(imported); ++op)
    if (const OpFamily *family = familyOf(imported, op); family && !family->unlowerable)
      layers[family].push_back(originOf(imported, op).empty() ? opName(imported, op)
                                                              : originOf(imported, op));
  for (const auto &[family, names] : layers)
    notes.emplace_back(
        std::format("{}, at {}. {}", family->title, listed(names, 2), family->explanation));
  return notes;
}

} // namespace stepwell
