// Where everything lies in a bundle's three memory regions. The plan travels in the module's
// attributes, from stepwell-plan-bundle to the code that emits files.
#pragma once

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/BuiltinTypes.h"

#include <optional>
#include <string>
#include <vector>

namespace stepwell {

/// Of each region, and of each buffer in it.
inline constexpr int64_t bundleAlignment = 64;

/// An LLVM function attribute. It marks a kernel `(..., i64 first, i64 end)` that runs the tasks
/// [first, end), of which disjoint ranges may run on several threads at once.
inline constexpr llvm::StringLiteral tasksAttribute = "stepwell-tasks";

inline int64_t alignedSize(int64_t bytes) {
  return (bytes + bundleAlignment - 1) / bundleAlignment * bundleAlignment;
}

struct BundlePlan {
  /// An input or output, in the mutable region.
  struct Port {
    std::string name;
    mlir::RankedTensorType type;
    int64_t offset = 0;
    /// For state: where its initial value lies in the constant region.
    std::optional<int64_t> initial = std::nullopt;
  };
  struct Weight {
    mlir::ElementsAttr value;
    int64_t offset = 0;
  };

  std::string entry;
  int64_t constantSize = 0;
  int64_t mutableSize = 0;
  int64_t activationsSize = 0;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Weight> weights; ///< By rising offset.
};

void attachPlan(mlir::ModuleOp module, const BundlePlan &plan);
bool hasPlan(mlir::Operation *module);
/// Nothing if the plan is absent, malformed, or places something outside its region.
std::optional<BundlePlan> readPlan(mlir::Operation *module);

/// The bytes that a buffer of this type takes; an i1 takes one. Nothing for a dynamic shape, an
/// element type without a known size, or more than can be addressed.
std::optional<int64_t> storageBytes(mlir::ShapedType type);

/// NumPy's kind and size, such as "f4". Nothing for a type that programs cannot take or give.
std::optional<std::string> numpyType(mlir::Type element);

} // namespace stepwell
