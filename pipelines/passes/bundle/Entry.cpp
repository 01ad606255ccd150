// Finds and checks the entry function.
#include "pipelines/passes/bundle/Entry.h"

#include "pipelines/passes/Retyping.h"
#include "pipelines/passes/bundle/BundlePlan.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace stepwell {
namespace {

Attribute lookUp(DictionaryAttr attributes, StringRef name) {
  return attributes ? attributes.get(name) : Attribute();
}

RankedTensorType asTensor(Type type) {
  Type element = getElementTypeOrSelf(type);
  if (element.isIndex())
    element = IntegerType::get(type.getContext(), 64);
  auto shaped = dyn_cast<ShapedType>(type);
  return RankedTensorType::get(shaped ? shaped.getShape() : ArrayRef<int64_t>(), element);
}

bool sameStorage(Type first, Type second) {
  auto shaped = dyn_cast<ShapedType>(first);
  return shaped && shaped.hasStaticShape() && numpyType(asTensor(second).getElementType()) &&
         (shaped.getElementType().isIndex() || numpyType(shaped.getElementType())) &&
         withoutSign(asTensor(first)) == withoutSign(asTensor(second));
}

LogicalResult checkPort(func::FuncOp entry, const Twine &port, Type type,
                        DictionaryAttr attributes) {
  auto complain = [&] {
    InFlightDiagnostic error = emitError(entry.getLoc()) << port;
    if (auto name = dyn_cast_or_null<StringAttr>(lookUp(attributes, nameAttribute)))
      error << " (" << name.getValue() << ")";
    return std::move(error) << " of @" << entry.getName() << " has type " << type;
  };
  auto shaped = dyn_cast<ShapedType>(type);
  if (shaped && !shaped.hasStaticShape())
    return complain() << ", but a program needs fixed shapes; give every input dimension a size";
  Type element = getElementTypeOrSelf(type);
  if (isa<VectorType>(type) || !(element.isIndex() || numpyType(element)))
    return complain() << ", which a program cannot take or give; it supports i1, integers of 8 to "
                         "64 bits, f16, bf16, f32, f64, complex<f32> and complex<f64>";
  if (Attribute original = lookUp(attributes, typeAttribute))
    if (!isa<TypeAttr>(original) || !sameStorage(cast<TypeAttr>(original).getValue(), type))
      return complain() << ", which its " << typeAttribute << " does not match";
  if (Attribute initial = lookUp(attributes, initialAttribute))
    if (!isa<ElementsAttr>(initial) || !sameStorage(cast<ElementsAttr>(initial).getType(), type))
      return complain() << ", which its " << initialAttribute << " does not match";
  return success();
}

LogicalResult checkSignature(func::FuncOp entry) {
  for (auto [index, type] : llvm::enumerate(entry.getArgumentTypes())) {
    if (failed(checkPort(entry, "input " + Twine(index), type, entry.getArgAttrDict(index))))
      return failure();
  }
  for (auto [index, type] : llvm::enumerate(entry.getResultTypes()))
    if (failed(checkPort(entry, "output " + Twine(index), type, entry.getResultAttrDict(index))))
      return failure();
  return success();
}

} // namespace

func::FuncOp findEntry(ModuleOp module) {
  auto entry = module.lookupSymbol<func::FuncOp>("main");
  if (!entry || entry.isExternal()) {
    SmallVector<func::FuncOp> candidates;
    for (auto function : module.getOps<func::FuncOp>())
      if (function.isPublic() && !function.isExternal())
        candidates.push_back(function);
    if (candidates.size() != 1) {
      InFlightDiagnostic error = emitError(module.getLoc())
                                 << "a program needs one entry, but the module has no @main and "
                                 << candidates.size() << " public functions";
      for (func::FuncOp candidate : candidates)
        error << (candidate == candidates.front() ? ": @" : ", @") << candidate.getName();
      error << "; name the entry @main";
      return {};
    }
    entry = candidates.front();
  }
  return succeeded(checkSignature(entry)) ? entry : func::FuncOp();
}

RankedTensorType portType(Type type, DictionaryAttr attributes) {
  auto original = cast_or_null<TypeAttr>(lookUp(attributes, typeAttribute));
  return asTensor(original ? original.getValue() : type);
}

void recordSigns(func::FuncOp function, function_ref<Type(Type)> seen) {
  for (auto [index, type] : llvm::enumerate(llvm::map_range(function.getArgumentTypes(), seen)))
    if (type != withoutSign(type))
      function.setArgAttr(index, typeAttribute, TypeAttr::get(type));
  for (auto [index, type] : llvm::enumerate(llvm::map_range(function.getResultTypes(), seen)))
    if (type != withoutSign(type))
      function.setResultAttr(index, typeAttribute, TypeAttr::get(type));
}

} // namespace stepwell
