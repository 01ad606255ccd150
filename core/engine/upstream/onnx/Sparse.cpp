// Writes ONNX's sparse tensors as dense ones.
#include "core/engine/upstream/onnx/Sparse.h"

#include "core/engine/upstream/onnx/Values.h"

#include "onnx/common/visitor.h"

#include <cstring>
#include <format>

namespace stepwell {
namespace {

using Tensor = onnx::TensorProto;

/// 0 for strings, and for numbers that share a byte.
size_t bytesOfElement(int32_t type) {
  switch (type) {
  case Tensor::BOOL:
  case Tensor::INT8:
  case Tensor::UINT8:
    return 1;
  case Tensor::INT16:
  case Tensor::UINT16:
  case Tensor::FLOAT16:
  case Tensor::BFLOAT16:
    return 2;
  case Tensor::INT32:
  case Tensor::UINT32:
  case Tensor::FLOAT:
    return 4;
  case Tensor::INT64:
  case Tensor::UINT64:
  case Tensor::DOUBLE:
  case Tensor::COMPLEX64:
    return 8;
  case Tensor::COMPLEX128:
    return 16;
  default:
    return 0;
  }
}

std::string rawDataOf(const Tensor &tensor) {
  return tensor.has_raw_data() ? tensor.raw_data()
                               : typedBytes(tensor, bytesOfElement(tensor.data_type()));
}

/// The specification asks for int64, and ONNX Runtime takes narrower indices too.
std::vector<int64_t> indicesOf(const Tensor &tensor) {
  std::vector<int64_t> indices;
  const int32_t type = tensor.data_type();
  if (type != Tensor::INT64 && type != Tensor::INT32 && type != Tensor::INT16 &&
      type != Tensor::INT8)
    return indices;
  const std::string bytes = rawDataOf(tensor);
  const size_t width = bytesOfElement(type);
  for (size_t at = 0; at + width <= bytes.size(); at += width) {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes[at], width);
    indices.push_back(llvm::SignExtend64(bits, 8 * width));
  }
  return indices;
}

Result<Tensor> denseOf(const onnx::SparseTensorProto &sparse, const std::string &name) {
  auto fault = [&](std::string_view what) {
    return Error{std::format(
        "The sparse tensor '{}' {}. Export the model again, with dense weights.", name, what)};
  };
  const size_t width = bytesOfElement(sparse.values().data_type());
  if (width == 0)
    return fault("holds strings, or floats or integers of an unusual width");
  double elements = 1;
  for (const int64_t size : sparse.dims())
    elements *= static_cast<double>(size);
  if (std::ranges::any_of(sparse.dims(), [](int64_t size) { return size < 0; }) ||
      !(elements * static_cast<double>(width) <= INT32_MAX))
    return fault("has a negative size, or would take more than 2 GB");

  // An element's index is its position in the flat tensor, or a coordinate for each axis.
  const std::vector<int64_t> bounds = sparse.indices().dims_size() == 2
                                          ? std::vector(sparse.dims().begin(), sparse.dims().end())
                                          : std::vector{static_cast<int64_t>(elements)};
  const std::string values = rawDataOf(sparse.values());
  const std::vector<int64_t> indices = indicesOf(sparse.indices());
  const size_t count = values.size() / width;
  if (values.size() % width != 0 || indices.size() != count * bounds.size())
    return fault("does not have one index for each value");

  std::string bytes(static_cast<size_t>(elements) * width, '\0');
  auto index = indices.begin();
  for (size_t value = 0; value < count; ++value) {
    int64_t position = 0;
    for (const int64_t bound : bounds) {
      if (*index < 0 || *index >= bound)
        return fault("has an index outside its shape");
      position = position * bound + *index++;
    }
    bytes.replace(position * width, width, values, value * width, width);
  }
  Tensor dense;
  dense.set_name(name);
  dense.set_data_type(sparse.values().data_type());
  *dense.mutable_dims() = sparse.dims();
  dense.set_raw_data(std::move(bytes));
  return dense;
}

struct Densifier : onnx::internal::MutableVisitor {
  bool ProcessGraph(onnx::GraphProto *graph) override {
    for (const onnx::SparseTensorProto &sparse : graph->sparse_initializer())
      *graph->add_initializer() = densify(sparse, sparse.values().name());
    graph->clear_sparse_initializer();
    return true;
  }

  bool ProcessNode(onnx::NodeProto *node) override {
    for (onnx::AttributeProto &attribute : *node->mutable_attribute())
      if (node->op_type() == "Constant" && attribute.name() == "sparse_value" &&
          node->output_size() == 1) {
        *attribute.mutable_t() = densify(attribute.sparse_tensor(), node->output(0));
        attribute.clear_sparse_tensor();
        attribute.set_name("value");
        attribute.set_type(onnx::AttributeProto::TENSOR);
      }
    return true;
  }

  Tensor densify(const onnx::SparseTensorProto &sparse, const std::string &name) {
    Result<Tensor> dense = status ? denseOf(sparse, name) : status.error();
    if (dense)
      return std::move(*dense);
    status = dense.error();
    return {};
  }

  Status status = Done{};
};

} // namespace

Status densifySparseTensors(onnx::GraphProto &graph) {
  Densifier densifier;
  densifier.VisitGraph(&graph);
  return densifier.status;
}

} // namespace stepwell
