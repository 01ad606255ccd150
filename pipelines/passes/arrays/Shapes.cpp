// The shapes of tensors.
#include "pipelines/passes/arrays/Shapes.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace stepwell {

std::string spelled(SizesRef shape) {
  return "[" + llvm::join(llvm::map_range(shape, llvm::itostr), ", ") + "]";
}

std::optional<Sizes> broadcastShape(ArrayRef<SizesRef> shapes) {
  Sizes result;
  for (SizesRef shape : shapes) {
    if (shape.size() > result.size())
      result.insert(result.begin(), shape.size() - result.size(), 1);
    for (auto [size, own] : llvm::zip(llvm::reverse(result), llvm::reverse(shape))) {
      if (size != own && size != 1 && own != 1)
        return std::nullopt;
      size = size == 1 ? own : size;
    }
  }
  return result;
}

Sizes channelsLastOrder(int64_t rank) {
  Sizes order = llvm::to_vector(llvm::seq(rank));
  std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return order;
}

Sizes channelsFirstOrder(int64_t rank) {
  Sizes order = llvm::to_vector(llvm::seq(rank));
  std::rotate(order.begin() + 1, order.end() - 1, order.end());
  return order;
}

} // namespace stepwell
