// The arguments and results of a step's entry function.
#pragma once

#include "core/base/Result.h"
#include "core/ir/ShortForms.h"
#include "core/workspace/Step.h"

namespace stepwell {

/// A value's type, as that of an array.
struct ArrayType {
  /// As proto::Array has it, and for a quantized type that of its storage. Empty if no array has
  /// it.
  std::string element;
  /// -1 marks a dynamic dimension. An unranked type has one such.
  std::vector<int64_t> shape;
  std::optional<Quantization> quantization;

  bool isFixed() const { return std::ranges::count(shape, -1) == 0; }
};

ArrayType arrayTypeOf(const proto::Snapshot &snapshot, uint32_t value);

struct FunctionPort {
  /// The model's own, or else "input0", "output0" and so on.
  std::string name;
  ArrayType type;
  /// It has an initial value.
  bool state = false;
  bool buffer = false;
  /// Of a buffer: the function may write to it.
  bool written = false;
  /// Of a buffer: its type fixes strides or an offset.
  bool strided = false;
};

struct Signature {
  std::string symbol;
  /// The entry has become an llvm.func.
  bool lowered = false;
  std::vector<FunctionPort> inputs, outputs;

  bool hasBuffers() const { return std::ranges::any_of(inputs, &FunctionPort::buffer); }
};

/// `entry` names the function or the signature, if the module has several. The llvm dialect has no
/// shapes, so for an llvm.func they are those of the last step in which it was a func.func.
Result<Signature> signatureOf(const Step &step, std::string_view entry);

/// Whether stepwell-plan-bundle or stepwell-wrap-entry has been over the module.
bool isPlanned(const proto::Snapshot &snapshot);

} // namespace stepwell
