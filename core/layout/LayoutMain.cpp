// The layout program: reads a LayoutRequest, has Graphviz's dot place it, and writes a Layout.
// Graphviz keeps global state, cannot be interrupted and may abort, so it gets a process of its
// own.
#include "core/layout/Effort.h"

#include <graphviz/gvc.h>
#include <graphviz/gvplugin.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <string>
#include <utility>
#include <vector>

extern "C" gvplugin_library_t gvplugin_dot_layout_LTX_library; // NOLINT(*-identifier-naming)

namespace {

namespace proto = stepwell::proto;

constexpr double pointsPerInch = 72;
/// Past this many edges, dot's time goes into routes that nobody could follow anyway.
constexpr int denseEdges = 1500;

Agsym_t *declare(Agraph_t *graph, int kind, std::string name, const char *value) {
  return agattr_text(graph, kind, name.data(), value);
}

void configure(Agraph_t *graph, bool dense) {
  declare(graph, AGRAPH, "ranksep", "0.42");
  declare(graph, AGRAPH, "nodesep", "0.3");
  declare(graph, AGRAPH, "nslimit", dense ? "0.5" : "4");
  declare(graph, AGRAPH, "mclimit", dense ? "0.1" : "0.5");
  declare(graph, AGRAPH, "splines", dense ? "line" : "spline");
  declare(graph, AGNODE, "shape", "box");
  declare(graph, AGNODE, "label", "");
  declare(graph, AGNODE, "fixedsize", "true");
  declare(graph, AGEDGE, "dir", "none");
  declare(graph, AGEDGE, "fontname", "Courier");
  if (!dense)
    declare(graph, AGNODE, "ordering", "in");
}

void set(Agraph_t *graph, Agedge_t *edge, std::string name, const std::string &value) {
  Agsym_t *known = agattr_text(graph, AGEDGE, name.data(), nullptr);
  agxset(edge, known != nullptr ? known : declare(graph, AGEDGE, name, ""), value.c_str());
}

/// A back edge is laid out downwards, so that its target stays above its source.
Agedge_t *addEdge(Agraph_t *graph, const std::vector<Agnode_t *> &nodes,
                  const proto::LayoutRequest::Edge &wanted) {
  Agnode_t *from = nodes[wanted.from()];
  Agnode_t *to = nodes[wanted.to()];
  Agedge_t *edge = agedge(graph, wanted.back() ? to : from, wanted.back() ? from : to, nullptr, 1);
  set(graph, edge, "weight", wanted.back() || wanted.slack() ? "1" : "8");
  if (wanted.has_label()) {
    // Graphviz takes a label's size from its text alone, by these proportions of Courier.
    const double size = wanted.label().height() / 1.2;
    const auto letters = static_cast<size_t>(std::ceil(wanted.label().width() / (0.6 * size)));
    set(graph, edge, "fontsize", std::to_string(size));
    set(graph, edge, "label", std::string(letters, 'x'));
  }
  return edge;
}

proto::Layout readBack(Agraph_t *graph, const proto::LayoutRequest &request,
                       const std::vector<Agnode_t *> &nodes, const std::vector<Agedge_t *> &edges) {
  const boxf bounds = GD_bb(graph);
  auto place = [&](proto::Layout::Point *point, pointf at) {
    point->set_x(static_cast<float>(at.x - bounds.LL.x));
    point->set_y(static_cast<float>(bounds.UR.y - at.y));
  };
  proto::Layout layout;
  layout.set_width(static_cast<float>(bounds.UR.x - bounds.LL.x));
  layout.set_height(static_cast<float>(bounds.UR.y - bounds.LL.y));
  for (Agnode_t *node : nodes)
    place(layout.add_centres(), ND_coord(node));
  for (Agedge_t *edge : edges) {
    proto::Layout::Route *route = layout.add_routes();
    if (edge == nullptr)
      continue;
    if (const splines *curves = ED_spl(edge); curves != nullptr && curves->size > 0)
      for (size_t i = 0; i < curves->list[0].size; ++i)
        place(route->add_points(), curves->list[0].list[i]);
    if (request.edges(layout.routes_size() - 1).back())
      std::ranges::reverse(*route->mutable_points());
    if (const textlabel_t *label = ED_label(edge); label != nullptr && label->set)
      place(route->mutable_label(), label->pos);
  }
  return layout;
}

} // namespace

int main() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  proto::LayoutRequest request;
  if (!request.ParseFromFileDescriptor(STDIN_FILENO))
    return 2;
  for (const auto &edge : request.edges())
    if (std::cmp_greater_equal(std::max(edge.from(), edge.to()), request.boxes_size()))
      return 2;

  const std::array<lt_symlist_t, 2> plugins{
      {{"gvplugin_dot_layout_LTX_library", &gvplugin_dot_layout_LTX_library}, {nullptr, nullptr}}};
  GVC_t *context = gvContextPlugins(plugins.data(), 0);
  Agraph_t *graph = agopen(nullptr, Agdirected, nullptr);
  const bool dense = request.edges_size() > denseEdges;
  configure(graph, dense);

  Agsym_t *width = declare(graph, AGNODE, "width", "1");
  Agsym_t *height = declare(graph, AGNODE, "height", "1");
  std::vector<Agnode_t *> nodes;
  for (const auto &box : request.boxes()) {
    Agnode_t *node = agnode(graph, std::to_string(nodes.size()).data(), 1);
    agxset(node, width, std::to_string(box.width() / pointsPerInch).c_str());
    agxset(node, height, std::to_string(box.height() / pointsPerInch).c_str());
    nodes.push_back(node);
  }
  std::vector<Agedge_t *> edges;
  for (const bool routed : stepwell::boundEffort(request))
    edges.push_back(routed ? addEdge(graph, nodes, request.edges(static_cast<int>(edges.size())))
                           : nullptr);
  if (gvLayout(context, graph, "dot") != 0)
    return 1;
  return readBack(graph, request, nodes, edges).SerializeToFileDescriptor(STDOUT_FILENO) ? 0 : 1;
}
