// How the command line reports cost.
#include "app/cli/CostTable.h"

#include "app/cli/Output.h"
#include "core/base/Printable.h"
#include "core/base/Text.h"

#include <cmath>
#include <format>
#include <ostream>
#include <ranges>

namespace stepwell {
namespace {

template <typename Report> void fill(Report &report, const OpCost &cost) {
  auto set = [](proto::Figure &field, Figure figure) {
    if (figure.known())
      field.set_value(figure.value);
    field.set_exact(figure.exact());
  };
  set(*report.mutable_macs(), cost.macs);
  set(*report.mutable_weight_bytes(), cost.weightBytes);
  set(*report.mutable_peak_activation_bytes(), cost.activationBytes);
}

/// The end of a name, which tells layers apart.
std::string tail(const std::string &name, size_t width) {
  if (name.size() <= width)
    return name;
  return "..." + name.substr(leading(name, name.size() - width + 3).size());
}

} // namespace

proto::CostReport reportCost(const ModelCost &counted) {
  proto::CostReport report;
  fill(report, counted.cost.total);
  report.set_step(counted.step->pass.name);
  addWorded(counted.notes, report.mutable_notes());
  for (const LayerCost &layer : counted.cost.layers) {
    proto::LayerCostReport &row = *report.add_layers();
    row.set_layer(layer.name);
    row.set_op(opName(*counted.step->snapshot, layer.ops.front()));
    fill(row, layer.cost);
  }
  return report;
}

void printCost(std::ostream &stream, const ModelCost &counted, bool allLayers) {
  constexpr size_t fewLayers = 10, nameWidth = 46;
  constexpr double barWidth = 12;
  auto row = [&](const std::string &name, const OpCost &cost, size_t bar) {
    stream << std::format("  {:<{}} {:>10} {:>10} {:>12}{}{}\n", tail(printable(name), nameWidth),
                          nameWidth, countText(cost.macs), bytesText(cost.weightBytes),
                          bytesText(cost.activationBytes), bar > 0 ? "  " : "",
                          std::string(bar, '#'));
  };
  stream << std::format("\n{:<{}} {:>10} {:>10} {:>12}\n",
                        counted.step->parent ? "Cost, after " + counted.step->pass.name : "Cost",
                        nameWidth + 2, "MACs", "Weights", "Activations");
  std::vector<LayerCost> layers = counted.cost.layers;
  double most = 1;
  for (const LayerCost &layer : layers)
    most = std::max(most, layer.cost.macs.value);
  if (!allLayers && layers.size() > fewLayers) {
    std::ranges::stable_sort(layers, std::greater{}, [](const LayerCost &layer) {
      return std::pair(layer.cost.macs.value, layer.cost.weightBytes.value);
    });
    layers.resize(fewLayers);
  }
  for (const LayerCost &layer : layers)
    row(layer.name, layer.cost, std::lround(barWidth * layer.cost.macs.value / most));
  if (const size_t rest = counted.cost.layers.size() - layers.size(); rest > 0)
    stream << std::format("  and {} more, which --layers lists\n", rest);
  row("Total", counted.cost.total, 0);
  printNotes(stream, counted.notes | std::views::transform(worded), 2);
}

} // namespace stepwell
