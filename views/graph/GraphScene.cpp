// A level of the graph, laid out and ready to paint.
#include "views/graph/GraphScene.h"

#include "views/common/Theme.h"

#include <QFontMetricsF>

namespace stepwell {

NodeStyle::NodeStyle()
    : title(scaledFont(1, QFont::DemiBold)), detail(scaledFont(0.88)), code(codeFont()),
      headerHeight(QFontMetricsF(title).height() + 9),
      lineHeight(QFontMetricsF(detail).height() + 1) {
  code.setPointSizeF(detail.pointSizeF());
  // Hinted text does not scale in proportion, and would outgrow its node at some zooms.
  for (QFont *font : {&title, &detail, &code})
    font->setHintingPreference(QFont::PreferNoHinting);
}

uint32_t GraphScene::nodeShowing(uint32_t op) const {
  const proto::Snapshot &snapshot = facts->snapshot();
  uint32_t found = op == noIndex ? noIndex : nodeOf(snapshot, whole, op);
  while (found != noIndex && nodes[found].expanded && hides(snapshot, whole.nodes[found], op)) {
    const uint32_t deeper = nodeOf(snapshot, whole, op, found + 1);
    if (deeper == noIndex)
      break;
    found = deeper;
  }
  return found;
}

} // namespace stepwell
