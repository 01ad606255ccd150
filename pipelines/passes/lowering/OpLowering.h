// The lowering of one op, of a format whose dialect this engine lacks.
//
// Nothing has verified the op against the shapes that it now has, so each accessor checks what it
// hands out. One that returns FailureOr or LogicalResult must be passed on with TRY. The others
// decline as Arrays does, and give what a valid op might have, so the lowering can run on safely.
#pragma once

#include "pipelines/passes/arrays/Arrays.h"
#include "pipelines/passes/lowering/KnownAttributes.h"

#include "mlir/IR/PatternMatch.h"

#include <functional>

/// The value of a FailureOr. If it, or a LogicalResult, is a failure, the calling function fails.
#define TRY(...)                                                                                   \
  ({                                                                                               \
    auto tried = (__VA_ARGS__);                                                                    \
    if (mlir::failed(tried))                                                                       \
      return mlir::failure();                                                                      \
    stepwell::valueOfSuccess(std::move(tried));                                                    \
  })

namespace stepwell {

template <typename T> T valueOfSuccess(mlir::FailureOr<T> result) { return *std::move(result); }
inline void valueOfSuccess(mlir::LogicalResult) {}

/// Null if the value is not a constant of integers or floats. The elements are as they are stored:
/// without sign or scale.
mlir::DenseElementsAttr constantOf(mlir::Value value);
/// Whether a lowering gave constants and nothing else.
bool areConstants(const mlir::FailureOr<Values> &results);

/// One row of a format's table. `Source` is the format's OpLowering.
template <typename Source> struct LoweringRule {
  /// Gives tensors of signless numbers, one for each result. One that nothing uses may be null, or
  /// missing from the end.
  using Lowering = std::function<mlir::FailureOr<Values>(Source &)>;

  LoweringRule() = default;
  LoweringRule(std::convertible_to<Lowering> auto lowering, KnownAttributes attributes = {})
      : lowering(std::move(lowering)), attributes(std::move(attributes)) {}

  Lowering lowering;
  KnownAttributes attributes;
};

/// What `arrays` builds stays outside the module, and the op stays as it is, until the caller ends
/// the lowering with one of the first three functions.
class OpLowering {
public:
  explicit OpLowering(mlir::Operation *op, int64_t foldLimit = 0);

  /// Replaces the op by the results, as values of `resultTypes`, or else tells the rewriter why the
  /// lowering has declined.
  mlir::LogicalResult finish(mlir::FailureOr<Values> results, mlir::RewriterBase &rewriter);
  /// Puts what was built in front of the op, which stays. Dead ops are left out.
  void insert(mlir::RewriterBase &rewriter, llvm::ArrayRef<mlir::Value> needed = {});
  /// For shape inference: gives the op's own results the `resultTypes`.
  void refineTypes();
  /// Emits `remark`, if there is one.
  void emitRemark() const;

  /// Of several reasons, the first counts.
  mlir::LogicalResult decline(const llvm::Twine &why) const;
  /// Declines unless it holds. For a condition without which the lowering can still run on safely.
  void expect(bool holds, const llvm::Twine &why) const;
  /// Fails if the lowering has declined, now or earlier.
  mlir::LogicalResult require(bool holds, const llvm::Twine &why) const;
  mlir::LogicalResult status() const { return mlir::failure(arrays.reason.has_value()); }
  mlir::LogicalResult requireKnown(const KnownAttributes &known) const;

  /// Makes the program stop with an error where the format's runtime does: unless the i1 holds.
  /// `fault` follows the op's name. Declines if it can never hold.
  mlir::LogicalResult check(Scalar holds, const llvm::Twine &fault);
  /// The same for each element of the inputs, which broadcast.
  mlir::LogicalResult checkEach(mlir::ValueRange inputs, Arrays::Body holds,
                                const llvm::Twine &fault);
  /// Each of the signed integers must lie between the bounds, both included.
  mlir::LogicalResult checkIndices(mlir::Value indices, int64_t least, int64_t greatest);
  /// Each tuple along the last axis indexes axes of these sizes. A negative index counts from the
  /// end if `wraps`, and is out of range otherwise.
  mlir::LogicalResult checkTuples(mlir::Value tuples, SizesRef sizes, bool wraps);
  /// Integers must not be 0. Floats may be.
  mlir::LogicalResult checkDivisor(mlir::Value divisor);

  unsigned count() const { return op->getNumOperands(); }
  /// Whether an optional operand is there.
  bool has(unsigned operand) const;
  /// The operand, in its own type. One that is absent is declined, and is a scalar of poison.
  mlir::Value own(unsigned operand) const;
  SizesRef shape(unsigned operand) const { return shapeOf(own(operand)); }
  int64_t rank(unsigned operand) const { return rankOf(own(operand)); }
  /// With its sign or scale.
  mlir::Type element(unsigned operand) const { return elementOf(own(operand)); }
  mlir::LogicalResult requireShape(unsigned operand, SizesRef expected) const;
  mlir::LogicalResult requireRank(unsigned operand, int64_t expected) const;

  bool isConstant(unsigned operand) const;
  /// The elements of an operand that must be a constant.
  mlir::FailureOr<Sizes> integers(unsigned operand) const;
  mlir::FailureOr<llvm::SmallVector<double>> floats(unsigned operand) const;

  bool hasAttribute(llvm::StringRef name) const { return op->hasAttr(name); }
  int64_t integer(llvm::StringRef attribute, int64_t usual = 0) const;
  double number(llvm::StringRef attribute, double usual = 0) const;
  bool flag(llvm::StringRef attribute) const { return integer(attribute) != 0; }
  llvm::StringRef text(llvm::StringRef attribute, llvm::StringRef usual = "") const;
  Sizes integers(llvm::StringRef attribute, SizesRef usual = {}) const;

  /// Counted from the front.
  mlir::FailureOr<int64_t> axis(int64_t given, int64_t rank) const;
  /// No axis may come twice.
  mlir::FailureOr<Sizes> axes(SizesRef given, int64_t rank) const;

  mlir::Operation *const op;
  /// Mutable, because reading the op may decline it.
  mutable Arrays arrays;
  /// The types that the lowering has found. They start as the op's own.
  llvm::SmallVector<mlir::Type, 1> resultTypes;
  /// What a user should know of the results, in words that follow the op's name.
  std::string remark;

protected:
  /// The operand in the type that stores it.
  mlir::Value storedAs(unsigned operand, mlir::Type type);
  /// Null if it is absent.
  template <typename Kind> Kind attribute(llvm::StringRef name) const {
    const mlir::Attribute value = op->getAttr(name);
    expect(!value || mlir::isa<Kind>(value), "its attribute " + name + " is of the wrong kind");
    return mlir::dyn_cast_or_null<Kind>(value);
  }

private:
  mlir::FailureOr<mlir::DenseElementsAttr> elements(unsigned operand) const;

  mlir::Block scratch;
};

} // namespace stepwell
