// XLA's random distributions, as MLIR.
#include "core/engine/tensorflow/passes/stablehlo/XlaRandom.h"

#include "xla/hlo/builder/lib/prng.h"
#include "xla/hlo/translate/mhlo_to_hlo/type_to_shape.h"
#include "xla/hlo/translate/stablehlo.h"

namespace stepwell {
namespace {

namespace kinds = xla::primitive_util;

/// XLA draws integers and normal numbers in 32 bits or more.
xla::PrimitiveType drawnType(Distribution distribution, xla::PrimitiveType type) {
  if (kinds::BitWidth(type) >= 32)
    return type;
  if (!kinds::IsFloatingPointType(type))
    return xla::S32;
  // Rounding a wider uniform number could give the upper bound, which is excluded.
  return distribution == Distribution::Uniform ? type : xla::F32;
}

} // namespace

Result<mlir::OwningOpRef<mlir::ModuleOp>> buildDraw(Distribution distribution,
                                                    mlir::RankedTensorType type, uint64_t stream) {
  xla::Shape shape = xla::TypeToShape(type);
  const xla::PrimitiveType element = shape.element_type();
  if (!shape.IsArray() || kinds::IsComplexType(element))
    return Error{"XLA draws only real numbers"};
  shape.set_element_type(drawnType(distribution, element));

  xla::XlaBuilder builder("main");
  auto scalar = [&](int position, xla::PrimitiveType own) {
    return xla::Parameter(&builder, position, xla::ShapeUtil::MakeScalarShape(own),
                          std::to_string(position));
  };
  const xla::XlaOp key = xla::BitcastConvertType(scalar(0, xla::S64), xla::U64);
  const xla::XlaOp a = xla::ConvertElementType(scalar(1, element), shape.element_type());
  const xla::XlaOp b = xla::ConvertElementType(scalar(2, element), shape.element_type());
  // A draw counts up the low half of Philox's counter, which leaves the high half for the stream.
  const xla::XlaOp counter = xla::ConstantR1<uint64_t>(&builder, {0, stream});
  const xla::BitGeneratorTy bits = xla::PhiloxBitGenerator;
  const xla::XlaOp drawn =
      distribution == Distribution::Normal
          ? a + b * xla::NormalFloatingPointDistribution(key, counter, bits, shape).value
      : kinds::IsFloatingPointType(element)
          ? xla::UniformFloatingPointDistribution(key, counter, bits, a, b, shape).value
          : xla::UniformIntDistribution(key, counter, bits, a, b, shape).value;

  const auto computation = builder.Build(xla::ConvertElementType(drawn, element));
  if (!computation.ok())
    return Error{std::string(computation.status().message())};
  auto module = xla::ConvertHloToStablehlo(*type.getContext(), &computation->proto());
  if (!module.ok())
    return Error{std::string(module.status().message())};
  return std::move(*module);
}

} // namespace stepwell
