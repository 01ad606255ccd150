// The types that an array's elements can have, and how each is stored.
#include "core/base/ElementTypes.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

namespace stepwell {
namespace {

template <typename T> Number load(const char *bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return static_cast<Number>(value);
}

template <typename T> void store(Number number, char *bytes) {
  const auto value = static_cast<T>(number);
  std::memcpy(bytes, &value, sizeof value);
}

// By way of float, as older runtimes cannot convert a long double.
Number loadHalf(const char *bytes) {
  return static_cast<float>(std::bit_cast<_Float16>(static_cast<uint16_t>(load<uint16_t>(bytes))));
}
void storeHalf(Number number, char *bytes) {
  store<uint16_t>(std::bit_cast<uint16_t>(static_cast<_Float16>(static_cast<float>(number))),
                  bytes);
}

/// A bf16 is the upper half of an f32.
Number loadBrainFloat(const char *bytes) {
  return std::bit_cast<float>(static_cast<uint32_t>(load<uint16_t>(bytes)) << 16U);
}

void storeBrainFloat(Number number, char *bytes) {
  store<uint16_t>(std::bit_cast<uint32_t>(static_cast<float>(number)) >> 16U, bytes);
}

template <typename T> constexpr ElementType plain(std::string_view mlir, std::string_view numpy) {
  return {mlir, numpy, sizeof(T), load<T>, store<T>};
}

constexpr ElementType types[]{
    plain<uint8_t>("i1", "b1"),
    plain<int8_t>("i8", "i1"),
    plain<int16_t>("i16", "i2"),
    plain<int32_t>("i32", "i4"),
    plain<int64_t>("i64", "i8"),
    plain<uint8_t>("ui8", "u1"),
    plain<uint16_t>("ui16", "u2"),
    plain<uint32_t>("ui32", "u4"),
    plain<uint64_t>("ui64", "u8"),
    {"f16", "f2", 2, loadHalf, storeHalf},
    plain<float>("f32", "f4"),
    plain<double>("f64", "f8"),
    plain<float>("complex<f32>", "c8"),
    plain<double>("complex<f64>", "c16"),
    {"bf16", "V2", 2, loadBrainFloat, storeBrainFloat},
};

const ElementType *find(std::string_view name, std::string_view ElementType::*field) {
  const auto *found = std::ranges::find(types, name, field);
  return found == std::end(types) ? nullptr : found;
}

} // namespace

const ElementType *mlirElementType(std::string_view name) {
  return find(name == "index" ? "i64" : name.substr(name.starts_with("si") ? 1 : 0),
              &ElementType::mlir);
}

const ElementType *numpyElementType(std::string_view name) {
  return find(name, &ElementType::numpy);
}

} // namespace stepwell
