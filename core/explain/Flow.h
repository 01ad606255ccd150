// Follows values through a snapshot, across calls, islands and loops.
#pragma once

#include "core/ir/Ops.h"

#include <map>

namespace stepwell {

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

  /// The value of which this one is merely another name; noIndex if it is computed or an input.
  uint32_t source(uint32_t value) const;
  /// The same, but an argument of a function has one for each call, and not only for the first.
  std::vector<uint32_t> sources(uint32_t value) const;
  /// The end of the chain of sources.
  uint32_t root(uint32_t value) const;

  /// The inputs from whose values, and not just from whose shapes, this one is computed.
  std::vector<std::string> inputsBehind(uint32_t value) const;

  /// The printed value of an attribute of a function's argument; empty if it has none.
  std::string_view argumentAttribute(uint32_t value, std::string_view name) const;
  /// What to call an argument or a result of an entry function.
  std::string inputName(uint32_t value) const;
  std::string outputName(uint32_t function, size_t position) const;

  const proto::Snapshot &snapshot;

private:
  uint32_t yielded(uint32_t op, uint32_t index) const;
  std::string_view argumentDictionary(uint32_t value) const;

  std::vector<std::vector<uint32_t>> usersByValue;
  std::map<std::string, uint32_t> symbols;
  std::map<uint32_t, std::vector<uint32_t>> callers; ///< By function, the ops that name it.
  std::map<uint32_t, std::vector<std::string_view>> argumentAttributes;
};

} // namespace stepwell
