// Compiles an HLO module with XLA, and runs it on the CPU.
#include "core/engine/xla/Execute.h"

#include "core/base/ElementTypes.h"
#include "core/engine/xla/Snapshots.h"
#include "xla/layout_util.h"
#include "xla/pjrt/plugin/xla_cpu/xla_cpu_pjrt_client.h"

#include <cstring>

namespace stepwell::hlo {
namespace {

using Buffers = std::vector<std::unique_ptr<xla::PjRtBuffer>>;

template <typename T> Result<T> toResult(absl::StatusOr<T> answer) {
  if (answer.ok())
    return std::move(*answer);
  const std::string_view message = answer.status().message();
  return Error{std::string(message.substr(0, message.find('\n')))};
}

/// The arrays of a tuple, in order.
std::vector<xla::Shape> leavesOf(const xla::Shape &shape) {
  std::vector<xla::Shape> leaves;
  xla::ShapeUtil::ForEachSubshape(shape, [&](const xla::Shape &part, const xla::ShapeIndex &) {
    if (!part.IsTuple())
      leaves.push_back(part);
  });
  return leaves;
}

/// XLA's client takes and gives only flat lists of arrays, so another computation calls the entry.
Result<xla::XlaComputation> flattened(const xla::HloModule &original) {
  const std::unique_ptr<xla::HloModule> module = original.Clone("");
  xla::HloComputation *entry = module->entry_computation();
  xla::HloComputation::Builder builder("stepwell_call");
  int64_t next = 0;
  auto gather = [&](auto &self, const xla::Shape &shape) -> xla::HloInstruction * {
    if (!shape.IsTuple())
      return builder.AddInstruction(xla::HloInstruction::CreateParameter(next++, shape, "input"));
    std::vector<xla::HloInstruction *> parts;
    for (const xla::Shape &part : shape.tuple_shapes())
      parts.push_back(self(self, part));
    return builder.AddInstruction(xla::HloInstruction::CreateTuple(parts));
  };
  std::vector<xla::HloInstruction *> operands, results;
  for (const xla::HloInstruction *parameter : entry->parameter_instructions())
    operands.push_back(gather(gather, parameter->shape()));
  auto scatter = [&](auto &self, xla::HloInstruction *value) -> void {
    if (!value->shape().IsTuple())
      return results.push_back(value);
    for (int i = 0; i < value->shape().tuple_shapes_size(); ++i)
      self(self, builder.AddInstruction(xla::HloInstruction::CreateGetTupleElement(value, i)));
  };
  scatter(scatter, builder.AddInstruction(xla::HloInstruction::CreateCall(
                       entry->root_instruction()->shape(), operands, entry)));
  builder.AddInstruction(xla::HloInstruction::CreateTuple(results));
  module->clear_schedule();
  module->ReplaceEntryComputation(module->AddEmbeddedComputation(builder.Build()));
  xla::HloModuleProto proto = module->ToProto();
  proto.clear_input_output_alias();
  proto.clear_buffer_donor();
  return xla::XlaComputation(std::move(proto));
}

Result<Buffers> toBuffers(xla::PjRtClient &client, const std::vector<xla::Shape> &shapes,
                          const proto::EvaluateRequest &request) {
  if (std::ssize(shapes) != request.inputs_size())
    return Error{
        std::format("It takes {} arrays, and {} are given.", shapes.size(), request.inputs_size())};
  STEPWELL_TRY(memory, toResult(client.addressable_devices()[0]->default_memory_space()));
  Buffers buffers;
  for (const xla::Shape &shape : shapes) {
    const proto::Array &input = request.inputs(static_cast<int>(buffers.size()));
    if (elementName(shape.element_type()) != input.type() ||
        !std::ranges::equal(shape.dimensions(), input.shape()))
      return Error{std::format("It takes {} for '{}'.", shape.ToString(), input.name())};
    const xla::BorrowingLiteral literal(input.data().data(), shape);
    STEPWELL_TRY(buffer, toResult(client.BufferFromHostLiteral(literal, memory)));
    // Another thread copies the literal.
    if (const absl::Status copied = buffer->GetReadyFuture().Await(); !copied.ok())
      return Error{std::string(copied.message())};
    buffers.push_back(std::move(buffer));
  }
  return buffers;
}

} // namespace

Status execute(const Module &module, const proto::EvaluateRequest &request,
               proto::Response &response) {
  if (!module.elided.empty() || !module.missing.empty())
    return Error{"The module is not whole."};
  STEPWELL_TRY(computation, flattened(*module.hlo));
  // Arrays are row-major, whatever layouts the module has within.
  std::vector<xla::Shape> inputs;
  for (const xla::HloInstruction *input : module.hlo->entry_computation()->parameter_instructions())
    for (const xla::Shape &leaf : leavesOf(input->shape()))
      inputs.push_back(xla::LayoutUtil::GetWithDefaultLayout(leaf));
  xla::CompileOptions options;
  options.argument_layouts = inputs;
  // Else XLA may skip a rounding that the module asks for, as in f32 to bf16 and back.
  options.executable_build_options.mutable_debug_options()->set_xla_allow_excess_precision(false);
  options.executable_build_options.set_result_layout(xla::LayoutUtil::GetWithDefaultLayout(
      xla::ShapeUtil::MakeTupleShape(leavesOf(module.hlo->result_shape()))));

  STEPWELL_TRY(client, toResult(xla::GetXlaPjrtCpuClient({})));
  STEPWELL_TRY(program, toResult(client->Compile(computation, options)));
  STEPWELL_TRY(buffers, toBuffers(*client, inputs, request));
  std::vector<xla::PjRtBuffer *> arguments;
  for (const auto &buffer : buffers)
    arguments.push_back(buffer.get());
  xla::ExecuteOptions flat;
  flat.untuple_result = true;
  STEPWELL_TRY(results, toResult(program->Execute({arguments}, flat)));
  for (const auto &result : results.front()) {
    STEPWELL_TRY(literal, toResult(result->ToLiteralSync()));
    const xla::Shape &shape = literal->shape();
    if (!shape.IsArray() || !shape.is_static() ||
        !mlirElementType(elementName(shape.element_type())))
      return Error{std::format("It gives {}, which is no plain array.", shape.ToString())};
    proto::Array &array = *response.add_arrays();
    array.set_type(elementName(shape.element_type()));
    array.mutable_shape()->Add(shape.dimensions().begin(), shape.dimensions().end());
    array.mutable_data()->assign(static_cast<const char *>(literal->untyped_data()),
                                 literal->size_bytes());
  }
  return Done{};
}

} // namespace stepwell::hlo
