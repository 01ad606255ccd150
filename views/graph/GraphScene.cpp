// A level of the graph, laid out and ready to paint.
#include "views/graph/GraphScene.h"

#include "views/common/Theme.h"

#include <QFontMetricsF>

namespace stepwell {

NodeStyle::NodeStyle()
    : title(scaledFont(1, QFont::DemiBold)), detail(scaledFont(0.86)),
      titleHeight(QFontMetricsF(title).height() + 2),
      lineHeight(QFontMetricsF(detail).height() + 2) {
  // Hinted text does not scale in proportion, and would outgrow its node at some zooms.
  title.setHintingPreference(QFont::PreferNoHinting);
  detail.setHintingPreference(QFont::PreferNoHinting);
}

uint32_t GraphScene::nodeShowing(uint32_t op) const {
  const proto::Snapshot &snapshot = facts->snapshot();
  uint32_t found = op == noIndex ? noIndex : nodeOf(snapshot, whole, op);
  while (found != noIndex && nodes[found].expanded && hides(snapshot, whole.nodes[found], op)) {
    const Graph rest{.nodes = {whole.nodes.begin() + found + 1, whole.nodes.end()}};
    const uint32_t deeper = nodeOf(snapshot, rest, op);
    if (deeper == noIndex)
      break;
    found += 1 + deeper;
  }
  return found;
}

} // namespace stepwell
