// Builds mhlo ops by name, in front of an op and at its location.
#pragma once

#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace stepwell {

class HloBuilder : public mlir::ImplicitLocOpBuilder {
public:
  explicit HloBuilder(mlir::Operation *op) : ImplicitLocOpBuilder(op->getLoc(), op) {}

  /// `name` is without "mhlo.".
  mlir::Value make(llvm::StringRef name, mlir::ValueRange operands, mlir::Type result,
                   llvm::ArrayRef<mlir::NamedAttribute> attributes = {});
  /// An attribute that lists integers.
  mlir::NamedAttribute list(llvm::StringRef name, llvm::ArrayRef<int64_t> values);
  /// A tensor of the shape of `like`, which may be dynamic, and of the number's type.
  mlir::Value filled(mlir::Value like, mlir::TypedAttr number);
  /// The value itself if it has these elements already.
  mlir::Value convert(mlir::Value value, mlir::Type element);
  /// `direction` is as mhlo spells it: "EQ", "GE".
  mlir::Value compare(mlir::Value left, llvm::StringRef direction, mlir::Value right);
  mlir::Value select(mlir::Value condition, mlir::Value yes, mlir::Value no);
  mlir::Value clamp(mlir::Value value, mlir::TypedAttr least, mlir::TypedAttr greatest);
};

} // namespace stepwell
