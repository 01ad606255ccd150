// One caffe2 op as its rule sees it, and the means to write it as ONNX's ops.
#pragma once

#include "core/base/Result.h"
#include "pipelines/passes/KnownAttributes.h"
#include "pipelines/passes/arrays/Shapes.h"
#include "pipelines/passes/caffe2/Facts.h"

#include "llvm/ADT/StringMap.h"

namespace stepwell::caffe2 {

using Values = llvm::SmallVector<mlir::Value>;
/// Values whose elements are known before the program runs.
using Constants = llvm::DenseMap<mlir::Value, mlir::DenseElementsAttr>;

/// An axis that may count from the end, as one that counts from the start.
Result<int64_t> axisWithin(int64_t axis, int64_t rank);
/// "its `what`, 2x3, does not fit ...".
Error misfit(llvm::StringRef what, mlir::Value value, mlir::Value input);

/// An attribute of an ONNX op, in the type that the onnx dialect has for its kind.
struct Setting {
  llvm::StringRef name;
  std::variant<int64_t, float, llvm::StringRef, Sizes> value;
};

/// Every input has a fixed shape. What is built stays in `built`, outside the module.
class Node {
public:
  Node(mlir::Operation *op, const Constants &constants);

  mlir::Value in(unsigned position) const { return op->getOperand(position); }
  unsigned inputCount() const { return op->getNumOperands(); }
  /// The elements of a short constant of integers.
  std::optional<Sizes> known(mlir::Value value) const;

  /// An argument of another kind than the one asked for sets `fault`.
  bool has(llvm::StringRef name) const { return op->hasAttr(name); }
  int64_t integer(llvm::StringRef name, int64_t otherwise);
  float real(llvm::StringRef name, float otherwise);
  llvm::StringRef text(llvm::StringRef name, llvm::StringRef otherwise);
  Sizes integers(llvm::StringRef name);
  /// Whether `order` is NHWC.
  bool channelsLast();

  /// The result has the first operand's type of element, unless another is given.
  mlir::Value onnx(llvm::StringRef type, mlir::ValueRange operands, llvm::ArrayRef<int64_t> shape,
                   llvm::ArrayRef<Setting> settings = {}, mlir::Type element = {});
  /// The result has the first operand's shape too.
  mlir::Value map(llvm::StringRef type, mlir::ValueRange operands,
                  llvm::ArrayRef<Setting> settings = {});
  mlir::Value constant(mlir::DenseElementsAttr elements);
  /// Of i64, unless another type is given.
  mlir::Value list(llvm::ArrayRef<int64_t> values, mlir::Type element = {});
  /// Of the type of the first input's elements, which must be floats.
  mlir::Value scalar(float value);
  mlir::Value reshape(mlir::Value value, llvm::ArrayRef<int64_t> shape);
  mlir::Value transpose(mlir::Value value, llvm::ArrayRef<int64_t> axes);
  /// Between the op's own order and ONNX's, in which the channels come second.
  mlir::Value toOnnxOrder(mlir::Value value);
  mlir::Value toOwnOrder(mlir::Value value);

  mlir::Operation *const op;
  mlir::Block built;
  /// Why the op cannot be lowered, although its rule may go on to find the shapes.
  std::string fault;

private:
  template <typename Kind> Kind argument(llvm::StringRef name);

  const Constants &constants;
  mlir::OpBuilder builder;
};

struct Rule {
  unsigned fewestInputs, mostInputs;
  /// Gives the leading outputs, or as an error the words that follow "is not lowered: ".
  std::function<Result<Values>(Node &)> lower;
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
