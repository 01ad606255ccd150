// The elements of arrays, as numbers.
#include "core/evaluate/Arrays.h"

namespace stepwell {

const ElementType &typeOf(const proto::Array &array) { return *mlirElementType(array.type()); }

size_t elementCount(const proto::Array &array) {
  size_t count = 1;
  for (const int64_t size : array.shape())
    count *= size;
  return count;
}

std::vector<Number> numbersOf(const proto::Array &array) {
  const ElementType &type = typeOf(array);
  std::vector<Number> numbers(array.data().size() / type.bytes);
  for (size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = type.read(array.data().data() + i * type.bytes);
  return numbers;
}

bool haveSameShape(const proto::Array &first, const proto::Array &second) {
  return std::ranges::equal(first.shape(), second.shape()) &&
         typeOf(first).parts() == typeOf(second).parts();
}

proto::Array dequantized(const proto::Array &array, const Quantization &quantization) {
  proto::Array real = array;
  real.set_type("f32");
  const ElementType &type = typeOf(real);
  std::string &data = *real.mutable_data();
  data.resize(elementCount(array) * type.bytes);
  size_t at = 0;
  for (const Number stored : numbersOf(array))
    type.write((stored - quantization.zeroPoints[0]) * quantization.scales[0],
               &data[std::exchange(at, at + type.bytes)]);
  return real;
}

std::string describeArray(std::span<const int64_t> shape, std::string_view type) {
  std::string text;
  for (const int64_t size : shape)
    text += (text.empty() ? "" : "x") + std::to_string(size);
  return (text.empty() ? "scalar" : text) + " " + std::string(type);
}

} // namespace stepwell
