// One caffe2 op as its rule sees it, and the means to write it as ONNX's ops.
#pragma once

#include "pipelines/passes/caffe2/Facts.h"
#include "pipelines/passes/lowering/OpLowering.h"

#include "llvm/ADT/StringMap.h"

namespace stepwell::caffe2 {

struct Rule;

/// Values whose elements are known before the program runs.
using Constants = llvm::DenseMap<mlir::Value, mlir::DenseElementsAttr>;

/// Whether the type is that of a tensor whose shape is static, and small enough to be held.
bool hasKnownShape(mlir::Type type);

/// An attribute of an ONNX op, in the type that the onnx dialect has for its kind.
struct Setting {
  llvm::StringRef name;
  std::variant<int64_t, float, llvm::StringRef, Sizes> value;
};

/// Every input has a static shape. A rule that declines the op and still gives results lets shape
/// inference go on behind it.
class Node : public OpLowering {
public:
  explicit Node(mlir::Operation *op, const Constants *constants = nullptr)
      : OpLowering(op), constants(constants) {}

  /// Checks what all rules need, applies this one, and finds the types of the leading outputs.
  mlir::FailureOr<Values> lower(const Rule &rule);
  /// Declines with "its `what`, 2x3, does not fit its input, ...".
  mlir::LogicalResult misfit(llvm::StringRef what, mlir::Value value, mlir::Value input) const;

  mlir::Value in(unsigned position) const { return op->getOperand(position); }
  /// The elements of a short constant of integers.
  std::optional<Sizes> known(mlir::Value value) const;

  /// It may be given as an integer.
  float real(llvm::StringRef name, float otherwise) const;
  /// Whether `order` is NHWC.
  bool channelsLast();

  /// The result has the first operand's type of element, unless another is given.
  mlir::Value onnx(llvm::StringRef type, mlir::ValueRange operands, llvm::ArrayRef<int64_t> shape,
                   llvm::ArrayRef<Setting> settings = {}, mlir::Type element = {});
  /// The result has the first operand's shape too.
  mlir::Value map(llvm::StringRef type, mlir::ValueRange operands,
                  llvm::ArrayRef<Setting> settings = {});
  /// Of i64, unless another type is given.
  mlir::Value list(llvm::ArrayRef<int64_t> values, mlir::Type element = {});
  /// Of the type of the first input's elements, which must be floats.
  mlir::Value scalar(float value);
  mlir::Value reshape(mlir::Value value, llvm::ArrayRef<int64_t> shape);
  mlir::Value transpose(mlir::Value value, llvm::ArrayRef<int64_t> axes);
  /// Between the op's own order and ONNX's, in which the channels come second.
  mlir::Value toOnnxOrder(mlir::Value value);
  mlir::Value toOwnOrder(mlir::Value value);

private:
  const Constants *constants;
};

struct Rule {
  unsigned fewestInputs, mostInputs;
  /// Gives the leading outputs.
  std::function<mlir::FailureOr<Values>(Node &)> lower;
  bool needsFloats = false;
  KnownAttributes arguments{};
};
inline constexpr unsigned many = UINT_MAX;

/// By the op's type. To lower a new op, add a row in one of these functions.
using Rules = llvm::StringMap<Rule>;
void addWindowRules(Rules &rules);
void addLayerRules(Rules &rules);
void addElementwiseRules(Rules &rules);
void addShapeRules(Rules &rules);
void addPartRules(Rules &rules);
void addFillRules(Rules &rules);

} // namespace stepwell::caffe2
