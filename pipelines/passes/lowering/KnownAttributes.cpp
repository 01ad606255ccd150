// The attributes that a lowering declares.
#include "pipelines/passes/lowering/KnownAttributes.h"

#include "mlir/IR/BuiltinAttributes.h"

using namespace mlir;

namespace stepwell {

KnownAttribute atDefault(const char *name, int64_t value) {
  KnownAttribute attribute(name);
  attribute.only = value;
  return attribute;
}

KnownAttribute atDefault(const char *name, StringRef value) {
  KnownAttribute attribute(name);
  attribute.only = value;
  return attribute;
}

KnownAttributes operator+(KnownAttributes first, const KnownAttributes &second) {
  llvm::append_range(first, second);
  return first;
}

/// The value that the attribute must have, if it has another.
static std::optional<std::string> missedDefault(const KnownAttribute &known, Attribute value) {
  if (const auto *number = std::get_if<int64_t>(&known.only)) {
    const auto given = dyn_cast<IntegerAttr>(value);
    if (!given || given.getValue() != static_cast<uint64_t>(*number))
      return std::to_string(*number);
  } else if (const auto *text = std::get_if<StringRef>(&known.only)) {
    const auto given = dyn_cast<StringAttr>(value);
    if (!given || given.getValue() != *text)
      return text->str();
  }
  return std::nullopt;
}

std::optional<std::string> unknownAttributeOf(Operation *op, const KnownAttributes &known) {
  SmallVector<NamedAttribute> all(op->getAttrs());
  // An op of a dialect that this engine lacks keeps its own attributes as a dictionary of
  // properties.
  if (const auto properties = dyn_cast_or_null<DictionaryAttr>(op->getPropertiesAsAttribute()))
    llvm::append_range(all, properties);
  for (const NamedAttribute attribute : all) {
    const StringRef name = attribute.getName();
    if (name.contains('.'))
      continue;
    const auto found = std::ranges::find(known, name, &KnownAttribute::name);
    if (found == known.end())
      return ("its attribute " + name + " is not supported").str();
    if (const std::optional<std::string> usual = missedDefault(*found, attribute.getValue()))
      return ("its attribute " + name + " is supported only at its default, " + *usual).str();
  }
  return std::nullopt;
}

} // namespace stepwell
