// MLIR's objects as text that the protocol can carry.
#include "core/engine/common/Printing.h"

using namespace mlir;

namespace stepwell {

NamedAttrList attributesOf(Operation *op) {
  NamedAttrList attributes;
  if (op->getPropertiesStorageSize() > 0) {
    if (op->isRegistered())
      op->getName().populateInherentAttrs(op, attributes);
    else if (auto properties = dyn_cast_or_null<DictionaryAttr>(op->getPropertiesAsAttribute()))
      attributes.append(properties.getValue());
  }
  attributes.append(op->getRawDictionaryAttrs().getValue());
  return attributes;
}

} // namespace stepwell
