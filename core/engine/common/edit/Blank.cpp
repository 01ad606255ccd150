// Replaces weights by values that say nothing about a model.
#include "core/base/MlirWords.h"
#include "core/engine/common/Diagnostics.h"
#include "core/engine/common/Printing.h"
#include "core/engine/common/Vhlo.h"
#include "core/engine/common/Weights.h"
#include "core/engine/common/edit/Edits.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace stepwell {
namespace {

/// A shorter string, blob or list of integers is a name, an option or a shape.
constexpr size_t longestSetting = 64;

/// Zeros would make products fold away and quotients undefined.
Attribute plainValue(Type type) {
  return isa<FloatType>(type) ? Attribute(FloatAttr::get(type, 1.0)) : IntegerAttr::get(type, 0);
}

bool isPlain(const APFloat &value) { return value.isZero() || value.isExactlyValue(1.0); }

/// A few wide integers are a shape, a padding or a permutation.
bool isWeight(DenseElementsAttr dense) {
  Type element = dense.getElementType();
  if (dense.empty())
    return false;
  if (isa<FloatType>(element))
    return !dense.isSplat() || !isPlain(dense.getSplatValue<APFloat>());
  return !element.isIntOrIndex() || element.isInteger(8) ||
         (!dense.isSplat() && dense.getNumElements() > largestShownConstant);
}

/// Unlike a tensor, a short list holds an op's settings, such as the scales of a resize.
bool isWeightList(Type element, size_t size) {
  const bool narrow = isa<FloatType>(element) || element.isInteger(8);
  return size > (narrow ? largestShownConstant : longestSetting);
}

Attribute blankTensor(ShapedType type) {
  Type element = type.getElementType();
  if (element.isIntOrIndexOrFloat())
    return DenseElementsAttr::get(type, plainValue(element));
  if (auto complex = dyn_cast<ComplexType>(element))
    return DenseElementsAttr::getFromRawBuffer(
        type, std::vector<char>(complex.getElementType().getIntOrFloatBitWidth() / 4));
  return DenseStringElementsAttr::get(type, {""});
}

/// Binary bytes, a long run of Base64 or hexadecimal digits, or many numbers with a decimal point.
bool holdsData(StringRef text) {
  size_t run = 0, longestRun = 0;
  int64_t decimals = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    run = llvm::isAlnum(text[at]) || text[at] == '+' || text[at] == '/' ? run + 1 : 0;
    longestRun = std::max(longestRun, run);
    decimals += at > 1 && text[at - 1] == '.' && isDigit(text[at - 2]) && isDigit(text[at]) ? 1 : 0;
  }
  return text.size() > longestSetting &&
         (!isText(text) || longestRun > 2 * longestSetting || decimals > largestShownConstant);
}

// NOLINTBEGIN(misc-no-recursion): a program in a string is shorter than the one around it.

/// A string can hold a whole program, as that of tf.XlaCallModule does. It comes back as text with
/// no locations, which every reader of MLIR's bytecode takes too.
Attribute blankString(StringAttr string) {
  const StringRef text = string.getValue();
  MLIRContext *context = string.getContext();
  const bool isProgram = isMlirBytecode(text) || text.contains("dense<") ||
                         text.contains("dense_resource<") || text.contains("func.func");
  if (!isProgram)
    return holdsData(text) ? StringAttr::get(context, "") : string;
  OwningOpRef<ModuleOp> program = parseSourceString<ModuleOp>(text, context);
  if (!program)
    return StringAttr::get(context, "");
  if (OwningOpRef<ModuleOp> converted = stablehloCopyOf(*program))
    program = std::move(converted);
  program->walk(blankWeights);
  return StringAttr::get(context, printed(*program));
}

Attribute blank(Attribute leaf);

/// A dialect's own attribute shows what it holds only in its text: a tensor, as VHLO's does, or a
/// blob of bytes, as the options of a custom op in TFLite.
Attribute blankInText(Attribute attribute) {
  const std::string text = printed(attribute);
  std::string blanked;
  for (StringRef rest = text; !rest.empty();) {
    size_t length = 1;
    std::string piece(1, rest[0]);
    if (rest[0] == '"') {
      length = endOfString(rest, 0);
      piece = !holdsData(rest.take_front(length)) ? rest.take_front(length)
              : rest.starts_with("\"0x")          ? "\"0x\""
                                                  : "\"\"";
    } else if (rest.starts_with("dense<") || rest.starts_with("dense_resource<")) {
      if (Attribute tensor = parseAttribute(rest, attribute.getContext(), {}, &length, true))
        piece = printed(blank(tensor));
    }
    blanked += piece;
    rest = rest.drop_front(length);
  }
  if (blanked == text)
    return attribute;
  const Attribute parsed = parseAttribute(blanked, attribute.getContext());
  return parsed ? parsed : UnitAttr::get(attribute.getContext());
}

Attribute blank(Attribute leaf) {
  if (auto dense = dyn_cast<DenseElementsAttr>(leaf))
    return isWeight(dense) ? blankTensor(dense.getType()) : leaf;
  if (auto array = dyn_cast<DenseArrayAttr>(leaf))
    return isWeightList(array.getElementType(), array.size())
               ? DenseArrayAttr::get(array.getElementType(), array.size(),
                                     std::vector<char>(array.getRawData().size()))
               : leaf;
  if (auto tensor = dyn_cast<ElementsAttr>(leaf))
    return blankTensor(tensor.getShapedType());
  if (auto string = dyn_cast<StringAttr>(leaf))
    return blankString(string);
  return isa<OpaqueAttr>(leaf) || leaf.getDialect().getNamespace() != "builtin" ? blankInText(leaf)
                                                                                : leaf;
}

} // namespace

void blankWeights(Operation *op) {
  // What does not parse is dropped, and is no error.
  const DiagnosticCollector silence(*op->getContext());
  for (NamedAttribute attribute : attributesOf(op)) {
    if (isa<SymbolRefAttr>(attribute.getValue()) || attribute.getName() == "sym_name")
      continue;
    const auto list = dyn_cast<ArrayAttr>(attribute.getValue());
    const Attribute value = mapLeaves(attribute.getValue(), [&](Attribute leaf) {
      if (!isa<FloatAttr, IntegerAttr>(leaf))
        return blank(leaf);
      const Type type = cast<TypedAttr>(leaf).getType();
      const auto scalar = dyn_cast<FloatAttr>(leaf);
      const bool weight =
          list ? isWeightList(type, list.size())
               : scalar && op->hasTrait<OpTrait::ConstantLike>() && !isPlain(scalar.getValue());
      return weight ? plainValue(type) : leaf;
    });
    if (value != attribute.getValue())
      op->setAttr(attribute.getName(), value);
  }
}

// NOLINTEND(misc-no-recursion)

} // namespace stepwell
