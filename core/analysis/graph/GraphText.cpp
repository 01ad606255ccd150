// A level of the graph as JSON, or in Graphviz's language.
#include "core/analysis/graph/GraphText.h"

#include "core/base/Printable.h"
#include "core/base/Text.h"

#include <format>

namespace stepwell {
namespace {

/// Graphviz reads escapes and character entities within a quoted string.
std::string escaped(std::string text) {
  replaceAll(text, "\\", "\\\\");
  replaceAll(text, "\"", "\\\"");
  replaceAll(text, "&", "&amp;");
  return text;
}

std::string dotNode(const GraphNode &node) {
  std::string label = escaped(node.caption.title) + "\\n";
  for (const Caption::Row &row : node.caption.rows)
    label += escaped(row.label.empty() ? row.value : row.label + ": " + row.value) + "\\l";
  std::string looks;
  if (node.marks.stuck > 0) {
    label += std::format("{} stuck\\l", node.marks.stuck);
    looks = R"(, color="#b25e00", penwidth=2)";
  }
  if (node.marks.blamed > 0) {
    label += std::format("{} blamed\\l", node.marks.blamed);
    looks = R"(, color="#cb2431", penwidth=2)";
  }
  return std::format("label=\"{}\"{}", label, looks);
}

std::string_view dotStyle(GraphEdge::Kind kind) {
  using enum GraphEdge::Kind;
  if (kind == Control)
    return ", style=dotted";
  if (kind == Back)
    return ", style=bold, constraint=false";
  return kind == Call || kind == Write || kind == Free || kind == Unknown ? ", style=dashed" : "";
}

} // namespace

proto::GraphReport graphReport(const proto::Snapshot &snapshot, const std::vector<Graph> &graphs) {
  proto::GraphReport report;
  for (const Graph &graph : graphs)
    report.add_path(graph.level.title);
  for (const GraphNode &node : graphs.back().nodes) {
    proto::GraphReport::Node &row = *report.add_nodes();
    row.set_id(report.nodes_size() - 1);
    row.set_kind(toText(node.kind));
    row.set_title(node.caption.title);
    if (const uint32_t op = node.caption.mainOp; op != noIndex) {
      row.set_op(opName(snapshot, op));
      row.set_layer(stringAt(snapshot, opAt(snapshot, op).layer()));
    }
    row.set_category(toText(node.caption.category));
    for (const Caption::Row &said : node.caption.rows) {
      proto::GraphReport::Detail &detail = *row.add_details();
      detail.set_label(said.kind == Caption::Row::Kind::Message ? "error" : said.label);
      detail.set_value(said.value);
    }
    for (const uint32_t member : node.members)
      row.set_ops(row.ops() + opAt(snapshot, member).end() - member);
    row.set_stuck(node.marks.stuck);
    row.set_blamed(node.marks.blamed);
  }
  for (const GraphEdge &edge : graphs.back().edges) {
    proto::GraphReport::Edge &row = *report.add_edges();
    row.set_from(edge.from);
    row.set_to(edge.to);
    row.set_kind(toText(edge.kind));
    row.set_label(edge.label);
    if (edge.operand >= 0)
      row.set_operand(edge.operand);
    if (edge.value != noIndex)
      row.set_type(valueType(snapshot, edge.value));
  }
  return report;
}

std::string dotText(const Graph &graph) {
  std::string text = std::format("digraph {{\n  label=\"{}\";\n  labelloc=t;\n  ordering=in;\n"
                                 "  node [shape=box, style=rounded];\n",
                                 escaped(printable(graph.level.title)));
  for (size_t i = 0; i < graph.nodes.size(); ++i)
    text += std::format("  n{} [{}];\n", i, dotNode(graph.nodes[i]));
  for (const GraphEdge &edge : graph.edges)
    text += std::format("  n{} -> n{} [label=\"{}\"{}];\n", edge.from, edge.to, escaped(edge.label),
                        dotStyle(edge.kind));
  return text + "}\n";
}

} // namespace stepwell
