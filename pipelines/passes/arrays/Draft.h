// One try at lowering an op of a format whose dialect this engine lacks.
//
// Nothing has verified the op against the shapes that it now has, so each accessor checks what it
// hands out, and declines if it finds a fault.
#pragma once

#include "pipelines/passes/KnownAttributes.h"
#include "pipelines/passes/arrays/Arrays.h"

#include <functional>

namespace stepwell {

/// Tensors of signless numbers, one for each result. One that nothing uses may be null, or missing
/// from the end.
using Results = llvm::SmallVector<mlir::Value, 1>;

/// Null if the value is not a constant of integers or floats. The elements are as they are stored:
/// without sign or scale.
mlir::DenseElementsAttr constantOf(mlir::Value value);

/// One row of a format's table. `Source` is the format's Draft.
template <typename Source> struct LoweringRule {
  using Lowering = std::function<Results(Source &)>;

  LoweringRule() = default;
  LoweringRule(std::convertible_to<Lowering> auto lowering, KnownAttributes attributes = {})
      : lowering(std::move(lowering)), attributes(std::move(attributes)) {}

  Lowering lowering;
  KnownAttributes attributes;
};

/// What `arrays` builds stays outside the module until it is adopted.
class Draft {
public:
  explicit Draft(mlir::Operation *op, int64_t foldLimit = 0);

  /// Keeps the results, or the reason for which `build` declines. False in the latter case.
  bool attempt(llvm::function_ref<Results()> build);
  /// Whether the attempt gave constants and nothing else.
  bool gaveConstants() const;
  /// Puts the results in the op's place, and erases it. Its users go on seeing the element types
  /// that they know.
  void adopt();
  /// Puts what was built in front of the op, which stays.
  void insert();
  /// Emits the reason as a warning, or else any remark.
  void report() const;

  void require(bool holds, const llvm::Twine &why) const;
  void requireKnown(const KnownAttributes &known) const;

  /// Makes the program stop with an error where the format's runtime does: unless the i1 holds.
  /// `fault` follows the op's name. Declines if it can never hold.
  void check(Scalar holds, const llvm::Twine &fault);
  /// The same for each element of the inputs, which broadcast.
  void checkEach(mlir::ValueRange inputs, Arrays::Body holds, const llvm::Twine &fault);
  /// Each of the signed integers must lie between the bounds, both included.
  void checkIndices(mlir::Value indices, int64_t least, int64_t greatest);
  /// Each tuple along the last axis indexes axes of these sizes. A negative index counts from the
  /// end if `wraps`, and is out of range otherwise.
  void checkTuples(mlir::Value tuples, SizesRef sizes, bool wraps);
  /// Integers must not be 0. Floats may be.
  void checkDivisor(mlir::Value divisor);

  unsigned count() const { return op->getNumOperands(); }
  /// Whether an optional operand is there.
  bool has(unsigned operand) const;
  SizesRef shape(unsigned operand) const { return shapeOf(own(operand)); }
  int64_t rank(unsigned operand) const { return rankOf(own(operand)); }
  /// With its sign or scale.
  mlir::Type element(unsigned operand) const { return elementOf(own(operand)); }
  void requireShape(unsigned operand, SizesRef expected) const;
  void requireRank(unsigned operand, int64_t expected) const;

  bool isConstant(unsigned operand) const;
  /// The elements of an operand that must be a constant.
  Sizes integers(unsigned operand) const;
  llvm::SmallVector<double> floats(unsigned operand) const;

  bool hasAttribute(llvm::StringRef name) const { return op->hasAttr(name); }
  int64_t integer(llvm::StringRef attribute, int64_t usual = 0) const;
  double number(llvm::StringRef attribute, double usual = 0) const;
  bool flag(llvm::StringRef attribute) const { return integer(attribute) != 0; }

  /// Counted from the front.
  int64_t axis(int64_t given, int64_t rank) const;
  /// No axis may come twice.
  Sizes axes(SizesRef given, int64_t rank) const;

  mlir::Operation *const op;
  Arrays arrays;
  Results results;
  /// What a user should know of the results, in words that follow the op's name.
  std::string remark;

protected:
  mlir::Value own(unsigned operand) const;
  /// The operand in the type that stores it.
  mlir::Value storedAs(unsigned operand, mlir::Type type);
  /// Null if it is absent.
  template <typename Kind> Kind attribute(llvm::StringRef name) const {
    const mlir::Attribute value = op->getAttr(name);
    require(!value || mlir::isa<Kind>(value), "its attribute " + name + " is of the wrong kind");
    return mlir::cast_or_null<Kind>(value);
  }

private:
  mlir::DenseElementsAttr elements(unsigned operand) const;

  std::optional<std::string> reason;
  mlir::Block scratch;
};

} // namespace stepwell
