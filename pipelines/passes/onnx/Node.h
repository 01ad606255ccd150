// One ONNX operator on its way to linalg.
//
// Nothing has verified the op, so each accessor checks what it hands out. One that finds a fault
// declines, which unwinds to lower(): no lowering has to pass a failure on.
#pragma once

#include "core/protocol/Conventions.h"
#include "pipelines/passes/arrays/Arrays.h"

#include <functional>

namespace stepwell::onnx {

/// Signless tensors, one for each result. Those that are not wanted may be null or left off.
using Results = llvm::SmallVector<mlir::Value, 1>;

class Node {
public:
  Node(mlir::Operation *op, Arrays &arrays);

  /// The reason follows "OP is not lowered: ".
  [[noreturn]] void decline(const llvm::Twine &why) const;
  void require(bool holds, const llvm::Twine &why) const;

  unsigned count() const { return op->getNumOperands(); }
  /// Whether an optional operand is there.
  bool has(unsigned operand) const;
  bool wants(unsigned result) const;
  SizesRef shape(unsigned operand) const { return shapeOf(own(operand)); }
  int64_t rank(unsigned operand) const { return rankOf(own(operand)); }
  /// With its sign.
  mlir::Type element(unsigned operand) const { return elementOf(own(operand)); }
  bool isUnsigned(unsigned operand) const { return element(operand).isUnsignedInteger(); }
  /// Those of the operands that are there must have one element type.
  void requireAlike(llvm::ArrayRef<unsigned> operands) const;
  void requireShape(unsigned operand, SizesRef expected) const;

  /// The operand as it is stored: signless.
  mlir::Value stored(unsigned operand);
  /// The operand in a type to compute with: f32 for 16-bit floats, and signed.
  mlir::Value numbers(unsigned operand);
  /// The same, for an operand that must hold floats.
  mlir::Value reals(unsigned operand);
  /// The way back, to the type of the first operand.
  mlir::Value narrowed(mlir::Value numbers);
  /// The one element of an operand, as it is stored.
  Scalar single(unsigned operand);

  bool isConstant(unsigned operand) const;
  /// The elements of an operand that must be a constant.
  Sizes integers(unsigned operand) const;
  llvm::SmallVector<double> floats(unsigned operand) const;
  /// What early opsets give as an attribute, and later ones as a constant operand.
  std::optional<Sizes> list(llvm::StringRef attribute, unsigned operand) const;
  /// For an operand that decides a shape and is not a constant: the shape that the model declares
  /// for a result, which must be fixed.
  Sizes declaredShape(unsigned operand, unsigned result = 0);

  bool hasAttribute(llvm::StringRef name) const { return op->hasAttr(name); }
  int64_t integer(llvm::StringRef attribute, int64_t usual = 0) const;
  double number(llvm::StringRef attribute, double usual = 0) const;
  bool flag(llvm::StringRef attribute) const { return integer(attribute) != 0; }
  llvm::StringRef text(llvm::StringRef attribute, llvm::StringRef usual = "") const;
  /// A text that must be one of these, and is the first if the attribute is absent.
  llvm::StringRef choice(llvm::StringRef attribute, llvm::ArrayRef<llvm::StringRef> known) const;
  Sizes integers(llvm::StringRef attribute, SizesRef usual) const;
  /// The element type that an attribute names, with its sign.
  mlir::Type typeNamed(llvm::StringRef attribute, mlir::Type usual) const;
  int64_t opset() const;

  /// Counted from the front.
  int64_t axis(int64_t given, int64_t rank) const;
  /// No axis may come twice.
  Sizes axes(SizesRef given, int64_t rank) const;
  /// No size may be negative, nor their product out of all measure.
  Sizes checked(SizesRef shape) const;
  Sizes broadcastShape(llvm::ArrayRef<SizesRef> shapes) const;

  // As in Arrays, for shapes that may not fit.
  mlir::Value map(mlir::ValueRange inputs, Arrays::Body element);
  mlir::Value reshape(mlir::Value input, SizesRef shape);
  mlir::Value broadcast(mlir::Value input, SizesRef shape);

  mlir::Operation *const op;
  Arrays &arrays;
  /// The first result's element type with its sign, where the model does not give it. It is the
  /// first operand's unless the lowering knows better.
  mlir::Type resultElement;
  /// Why lower() gave nothing.
  std::string reason;
  /// What the lowering took on trust.
  std::string remark;

private:
  mlir::Value own(unsigned operand) const;
  mlir::DenseElementsAttr elements(unsigned operand) const;
  template <typename Kind> Kind attribute(llvm::StringRef name) const;
};

using Lowering = std::function<Results(Node &)>;
/// By the op's name without "onnx.".
using Lowerings = llvm::StringMap<Lowering>;

void addConvolutions(Lowerings &table);
void addPoolings(Lowerings &table);
void addProducts(Lowerings &table);
void addNormalizations(Lowerings &table);
void addReductions(Lowerings &table);
void addRecurrentLayers(Lowerings &table);
void addArithmetic(Lowerings &table);
void addActivations(Lowerings &table);
void addQuantization(Lowerings &table);
void addShapeOps(Lowerings &table);
void addSources(Lowerings &table);
void addSlicing(Lowerings &table);
void addIndexing(Lowerings &table);
void addResizing(Lowerings &table);
void addControlFlow(Lowerings &table);

/// Null for an op that has none.
const Lowering *findLowering(llvm::StringRef op);
/// Builds the results at the insertion point, and gives the op's own results their types. If it
/// declines, `node.reason` is set and what was built is useless.
std::optional<Results> lower(Node &node, const Lowering &lowering);

/// Null if the value is not a constant. The elements are signless.
mlir::DenseElementsAttr constantOf(mlir::Value value);
/// The same tensor with another sign, or none.
mlir::Value withElement(Arrays &arrays, mlir::Value tensor, mlir::Type element);
/// As Cast converts. The types carry their signs.
Scalar converted(Scalar number, mlir::Type from, mlir::Type to);
/// A number of the type with its sign, in one that holds it as signed or as at least f32.
Scalar widened(Scalar number, mlir::Type type);

inline bool isOnnx(mlir::Operation *op) {
  return op->getName().getStringRef().starts_with("onnx.");
}

} // namespace stepwell::onnx
