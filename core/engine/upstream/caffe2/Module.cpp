// Writes a Caffe2 graph as the caffe2 dialect.
#include "core/engine/upstream/caffe2/Module.h"

#include "core/engine/common/Entry.h"
#include "core/engine/common/Printing.h"
#include "pipelines/passes/arrays/Shapes.h"
#include "pipelines/passes/caffe2/Facts.h"

#include <format>

using namespace mlir;

namespace stepwell::caffe2 {
namespace {

/// The fills that list their values, with the type of those.
const std::map<std::string_view, DataType> listingFills{
    {"GivenTensorFill", Float},        {"GivenTensorDoubleFill", Double},
    {"GivenTensorBoolFill", Bool},     {"GivenTensorInt16Fill", Int16},
    {"GivenTensorIntFill", Int32},     {"GivenTensorInt64Fill", Int64},
    {"Int8GivenIntTensorFill", Int32}, {"Int8GivenTensorFill", Uint8}};

template <typename T> ArrayRef<T> arrayOf(const google::protobuf::RepeatedField<T> &field) {
  return {field.data(), static_cast<size_t>(field.size())};
}

std::string layerName(const OperatorDef &op) {
  return !op.name().empty() ? op.name() : op.output().empty() ? op.type() : op.output(0);
}

Attribute attributeOf(const Argument &argument, Builder &builder) {
  if (argument.has_f())
    return builder.getF32FloatAttr(argument.f());
  if (argument.has_i())
    return builder.getI64IntegerAttr(argument.i());
  if (argument.has_s())
    return builder.getStringAttr(argument.s());
  if (argument.floats_size() > longestShape)
    return DenseElementsAttr::get(
        RankedTensorType::get({argument.floats_size()}, builder.getF32Type()),
        arrayOf(argument.floats()));
  if (!argument.floats().empty())
    return builder.getDenseF32ArrayAttr(arrayOf(argument.floats()));
  if (!argument.strings().empty())
    return builder.getStrArrayAttr(
        SmallVector<StringRef>(argument.strings().begin(), argument.strings().end()));
  if (argument.has_n())
    return builder.getStringAttr(std::format("a net of {} ops", argument.n().op_size()));
  if (argument.has_t() || !argument.tensors().empty() || !argument.nets().empty())
    return builder.getUnitAttr();
  return builder.getDenseI64ArrayAttr(arrayOf(argument.ints()));
}

DenseElementsAttr elementsOf(const Argument &values, RankedTensorType type) {
  const Type element = type.getElementType();
  if (element.isF32())
    return DenseElementsAttr::get(type, arrayOf(values.floats()));
  if (element.isF64())
    return DenseElementsAttr::get<double>(
        type, SmallVector<double>(values.floats().begin(), values.floats().end()));
  if (values.has_s())
    return DenseElementsAttr::getFromRawBuffer(type, {values.s().data(), values.s().size()});
  return integerElements(type, arrayOf(values.ints()));
}

/// A fill with an input takes its shape from that, and so its values stay a flat list here.
Result<DenseElementsAttr> listedValues(const OperatorDef &op, int64_t dataType, WeightValues wanted,
                                       MLIRContext &context) {
  if (const Argument *own = argumentOf(op, "dtype"); own && op.type() == "GivenTensorFill")
    dataType = own->i();
  const Type element = elementType(dataType, context);
  if (!element || element.isF16())
    return DenseElementsAttr();
  const Argument *listed = argumentOf(op, "values"), *sizes = argumentOf(op, "shape");
  const Argument &values = listed ? *listed : Argument::default_instance();
  const int64_t count = isa<FloatType>(element) ? values.floats_size()
                        : !values.has_s()       ? values.ints_size()
                        : element.isInteger(8)  ? std::ssize(values.s())
                                                : 0;
  SmallVector<int64_t> shape(sizes ? arrayOf(sizes->ints()) : ArrayRef<int64_t>());
  if (!op.input().empty())
    shape = {count};
  if (elementCount(shape) != count)
    return Error{std::format("The {} of '{}' lists {} values of its type, which do not fill its "
                             "shape, {}. The file is damaged.",
                             op.type(), layerName(op), count, shapeWords(shape))};
  const auto type = RankedTensorType::get(shape, element);
  if (count == 0)
    return DenseElementsAttr::get(type, ArrayRef<Attribute>());
  if (wanted == WeightValues::Zeros && count > longestShape)
    return cast<DenseElementsAttr>(Builder(&context).getZeroAttr(type));
  return elementsOf(values, type);
}

Result<Operation *> build(const Graph::Node &node, ValueRange operands, WeightValues wanted,
                          OpBuilder &builder) {
  const OperatorDef &op = *node.op;
  OperationState state(NameLoc::get(builder.getStringAttr(layerName(op))), "caffe2." + op.type());
  state.addOperands(operands);
  state.types.assign(node.outputs.size(), UnrankedTensorType::get(builder.getF32Type()));
  if (const auto fill = listingFills.find(op.type()); fill != listingFills.end()) {
    STEPWELL_TRY(values, listedValues(op, fill->second, wanted, *builder.getContext()));
    if (values)
      state.addAttribute("values", values);
    if (values && op.input().empty() && op.output_size() == 1)
      state.types[0] = values.getType();
  }
  for (const Argument &argument : op.arg())
    if (!state.attributes.get(argument.name()))
      state.addAttribute(argument.name(), attributeOf(argument, builder));
  return builder.create(state);
}

Result<Type> inputType(const std::string &name, const ValueInfo &declared,
                       const proto::ImportOptions &options, MLIRContext &context) {
  const auto own = declared.find(name);
  const auto chosen = std::ranges::find(options.inputs(), name, &proto::TensorInfo::name);
  const proto::TensorInfo given = chosen == options.inputs().end() ? proto::TensorInfo() : *chosen;
  Type element =
      elementType(own == declared.end() ? int64_t{Float} : own->second.dataType, context);
  if (!given.type().empty()) {
    element = {};
    for (int64_t number = Float; number <= Double; ++number)
      if (const Type type = elementType(number, context); type && printed(type) == given.type())
        element = type;
  }
  if (!element)
    return Error{std::format("The input '{}' cannot have the type that {} gives it. Caffe2's "
                             "numbers are f16, f32, f64, i1, i8, ui8, i16, ui16, i32 and i64.",
                             name,
                             given.type().empty() ? "value_info.json" : "your import option")};
  auto agree = [](int64_t a, int64_t b) { return a < 0 || b < 0 || a == b; };
  if (own == declared.end() ||
      (given.ranked() && !std::ranges::equal(given.shape(), own->second.shape, agree)))
    return Type(UnrankedTensorType::get(element));
  std::vector<int64_t> shape = own->second.shape;
  std::ranges::replace(shape, -1, ShapedType::kDynamic);
  return Type(RankedTensorType::get(shape, element));
}

} // namespace

Result<OwningOpRef<ModuleOp>> moduleOf(const Graph &graph, const ValueInfo &declared,
                                       const proto::ImportOptions &options, WeightValues wanted,
                                       MLIRContext &context) {
  OpBuilder builder(&context);
  const Location nowhere = builder.getUnknownLoc();
  OwningOpRef<ModuleOp> module(ModuleOp::create(nowhere));
  builder.setInsertionPointToEnd(module->getBody());
  auto main = builder.create<func::FuncOp>(nowhere, "main", builder.getFunctionType({}, {}));
  Block *body = main.addEntryBlock();
  builder.setInsertionPointToEnd(body);

  auto nameOf = [&](size_t value) { return builder.getStringAttr(graph.names[value]); };
  std::vector<Value> values(graph.names.size());
  auto valuesOf = [&](const std::vector<size_t> &indices) {
    return llvm::map_to_vector(indices, [&](size_t index) { return values[index]; });
  };
  for (const size_t input : graph.inputs) {
    STEPWELL_TRY(type, inputType(graph.names[input], declared, options, context));
    values[input] = body->addArgument(type, NameLoc::get(nameOf(input)));
  }
  for (const size_t weight : graph.missing) {
    OperationState state(NameLoc::get(nameOf(weight)), "caffe2.MissingWeight");
    state.addTypes(UnrankedTensorType::get(builder.getF32Type()));
    values[weight] = builder.create(state)->getResult(0);
  }
  for (const Graph::Node &node : graph.nodes) {
    STEPWELL_TRY(op, build(node, valuesOf(node.inputs), wanted, builder));
    for (auto [index, result] : llvm::zip(node.outputs, op->getResults()))
      if (!values[index])
        values[index] = result;
  }
  auto end = builder.create<func::ReturnOp>(nowhere, valuesOf(graph.outputs));
  main.setType(builder.getFunctionType(body->getArgumentTypes(), end.getOperandTypes()));
  for (auto [position, input] : llvm::enumerate(graph.inputs))
    main.setArgAttr(position, nameAttribute, nameOf(input));
  for (auto [position, output] : llvm::enumerate(graph.outputs))
    main.setResultAttr(position, nameAttribute, nameOf(output));
  return module;
}

} // namespace stepwell::caffe2
