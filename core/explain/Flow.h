// Follows values through a snapshot, across calls, islands and loops.
#pragma once

#include "core/ir/Ops.h"

#include <map>

namespace stepwell {

/// A value, and the calls of shared functions into which a walk has gone to reach it, the innermost
/// last. Without them, it stands for the value in every call of its function.
struct ValueInCall {
  uint32_t value = 0;
  std::vector<uint32_t> calls{};

  auto operator<=>(const ValueInCall &) const = default;
};

/// Must not outlive the snapshot.
class Flow {
public:
  explicit Flow(const proto::Snapshot &snapshot);

  const std::vector<uint32_t> &users(uint32_t value) const { return usersByValue[value]; }
  std::vector<uint32_t> results(uint32_t op) const;
  /// The operands, then the results.
  std::vector<uint32_t> values(uint32_t op) const;
  /// The op that defines the symbol; noIndex if none does.
  uint32_t symbol(const std::string &name) const;

  /// The values of which this one is merely another name; none if it is computed or an input. An
  /// argument of a function has one for each call that may be meant.
  std::vector<ValueInCall> sources(const ValueInCall &of) const;
  /// The ends of the chains of sources. There is at least one.
  std::vector<ValueInCall> roots(const ValueInCall &of) const;
  /// The ops that define the roots of a value.
  std::vector<uint32_t> makers(uint32_t value) const;
  /// The operands of the op that defines the value, in the same call.
  std::vector<ValueInCall> operandsBehind(const ValueInCall &of) const;

  /// The inputs from whose values, and not just from whose shapes, this one is computed.
  std::vector<std::string> inputsBehind(uint32_t value) const;

  /// The printed value of an attribute of a function's argument; empty if it has none.
  std::string_view argumentAttribute(uint32_t value, std::string_view name) const;
  /// What to call an argument or a result of an entry function.
  std::string inputName(uint32_t value) const;
  std::string outputName(uint32_t function, size_t position) const;

  const proto::Snapshot &snapshot;

private:
  /// What the calls of a function pass for its argument.
  std::vector<ValueInCall> passedFor(const ValueInCall &argument) const;
  ValueInCall returnedFor(const ValueInCall &result, uint32_t function) const;
  uint32_t yielded(uint32_t op, uint32_t index) const;
  std::string_view argumentDictionary(uint32_t value) const;

  std::vector<std::vector<uint32_t>> usersByValue;
  std::map<std::string, uint32_t> symbols;
  std::map<uint32_t, std::vector<uint32_t>> callers; ///< By function, the ops that name it.
  std::map<uint32_t, std::vector<std::string_view>> argumentAttributes;
};

} // namespace stepwell
