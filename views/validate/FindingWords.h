// The parts of a validation's report that the dialog and the inspector both show.
#pragma once

#include "core/evaluate/Agreement.h"
#include "views/common/Words.h"

#include <QStringList>

namespace stepwell {

/// The elements that differ, one to a line.
inline QString elementsText(const proto::FirstWrong &place) {
  QStringList lines;
  for (const proto::Element &element : place.elements())
    lines << toQt(describeElement(element));
  if (std::cmp_greater(place.mismatches(), lines.size()))
    lines << QObject::tr("and %1 more").arg(numberText(place.mismatches() - lines.size()));
  return lines.join('\n');
}

} // namespace stepwell
