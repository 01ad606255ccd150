// Finds the files of a Caffe2 model from any one of them.
#include "core/formats/Caffe2Files.h"

#include "core/base/Files.h"
#include "core/base/Text.h"

#include <array>
#include <format>

namespace fs = std::filesystem;

namespace stepwell {
namespace {

/// What stands in predict_net's name where init_net's has "init".
constexpr std::array<std::string_view, 3> predictWords{"predict", "pred", "exec"};
/// Detectron writes model.pb and model_init.pb.
constexpr std::string_view initSuffix = "_init";

/// Names are compared without regard to case, unless a file has that very name.
std::optional<fs::path> findNamed(const std::vector<fs::path> &entries, const std::string &name) {
  auto found = std::ranges::find(entries, fs::path(name), &fs::path::filename);
  if (found == entries.end())
    found = std::ranges::find(entries, lowered(name), [](const fs::path &entry) {
      return lowered(entry.filename().string());
    });
  if (std::error_code ignored; found == entries.end() || !fs::is_regular_file(*found, ignored))
    return std::nullopt;
  return *found;
}

/// The first that exists, in the encoding of `like` before any other.
std::optional<fs::path> findBeside(const fs::path &like, const std::vector<std::string> &stems) {
  const std::vector<fs::path> entries = entriesOf(like.parent_path());
  for (const std::string &stem : stems)
    for (const std::string &extension :
         std::array<std::string, 5>{like.extension(), ".pb", ".pbtxt", ".prototxt", ""})
      if (std::optional<fs::path> path = findNamed(entries, stem + extension))
        return path;
  return std::nullopt;
}

void addRenamed(std::vector<std::string> &stems, std::string stem, std::string_view from,
                std::string_view to) {
  if (const size_t at = lowered(stem).rfind(from); at != std::string::npos)
    stems.push_back(stem.replace(at, from.size(), to));
}

} // namespace

std::optional<fs::path> predictNetIn(const fs::path &folder) {
  std::optional<fs::path> found = findBeside(folder / "net.pb", {"predict_net", "exec_net"});
  if (!found && findBeside(folder / "net.pb", {"model_init"}))
    return findBeside(folder / "net.pb", {"model"});
  return found;
}

Status completeCaffe2(proto::ModelFile &file) {
  const fs::path net = file.path();
  const std::string stem = net.stem();
  std::vector<std::string> asPredict, asInit;
  for (const std::string_view word : predictWords) {
    addRenamed(asPredict, stem, "init", word);
    addRenamed(asInit, stem, word, "init");
  }
  addRenamed(asPredict, stem, initSuffix, "");
  asInit.push_back(stem + std::string(initSuffix));

  const std::optional<fs::path> predict = findBeside(net, asPredict);
  if (!predict && lowered(stem).ends_with("init_net"))
    return Error{std::format("{} holds only the weights of a Caffe2 model. Put the graph, {}{}, "
                             "beside it.",
                             net.string(), asPredict.front(), net.extension().string())};
  file.set_path(predict.value_or(net));
  if (const std::optional<fs::path> init = predict ? net : findBeside(net, asInit))
    file.add_more_paths(*init);
  if (const std::optional<fs::path> shapes =
          findNamed(entriesOf(net.parent_path()), "value_info.json"))
    file.add_more_paths(*shapes);
  return Done{};
}

} // namespace stepwell
