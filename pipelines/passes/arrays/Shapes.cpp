// The shapes of tensors, and how a lowering declines those that do not fit.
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

void decline(const Twine &why) { throw Declined{why.str()}; }

Sizes checkedShape(SizesRef shape) {
  constexpr double mostElements = 1e15;
  double elements = 1;
  for (int64_t size : shape)
    if (elements *= std::max(static_cast<double>(size), 1.0); size < 0 || elements > mostElements)
      decline("no tensor can have the shape " + spelled(shape));
  return Sizes(shape);
}

Sizes commonShape(ArrayRef<SizesRef> shapes) {
  if (std::optional<Sizes> shape = broadcastShape(shapes))
    return *shape;
  decline("the shapes " + llvm::join(llvm::map_range(shapes, spelled), " and ") +
          " do not broadcast");
}

} // namespace stepwell
