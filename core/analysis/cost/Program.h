// What the parts of the cost analysis share: who uses what, who calls whom, and sizes.
#pragma once

#include "core/analysis/cost/Figure.h"
#include "core/ir/Ops.h"
#include "core/ir/Types.h"

#include <map>
#include <optional>
#include <unordered_map>

namespace stepwell::cost {

/// The whole numbers in a text, up to its " : type".
std::vector<int64_t> integersIn(std::string_view text);

/// The sizes of a tensor, memref, vector or scalar. A dynamic leading dimension is assumed to be 1,
/// and any other dynamic dimension is unknown.
class Shape {
public:
  Shape(const proto::Snapshot &snapshot, TypeParts parts);
  int rank() const { return static_cast<int>(sizes.size()); }
  /// A negative axis counts from the end.
  Figure size(int64_t axis) const;
  Figure elements() const;
  Figure elementsWithout(int64_t axis) const;
  /// Zero for what is not an array of numbers, such as a scalar or a handle.
  Figure bytes() const;

private:
  std::vector<int64_t> sizes;
  bool ranked;
  double elementBytes = 0;
};

/// A region of an op, or the body of a function.
struct Body {
  uint32_t op = noIndex;
  uint32_t region = 0;
};

/// A function that an op's attribute names.
struct Call {
  std::string_view attribute;
  uint32_t function = noIndex;
};

/// The snapshot must outlive it.
class Program {
public:
  explicit Program(const proto::Snapshot &snapshot);

  const proto::Op &op(uint32_t index) const { return opAt(snapshot, index); }
  const std::string &name(uint32_t op) const { return opName(snapshot, op); }
  /// Whether the name matches one of the patterns, which are apart by spaces and must be a
  /// constant.
  bool is(uint32_t op, std::string_view patterns) const;
  std::string_view attribute(uint32_t op, std::string_view name) const {
    return attributeOf(snapshot, op, name);
  }
  /// noIndex if the op has no such operand. A negative position counts from the end.
  uint32_t operand(uint32_t op, int position) const;
  /// Unranked for noIndex.
  Shape shape(uint32_t value) const;
  /// noIndex for a block argument.
  uint32_t definer(uint32_t value) const;
  const std::vector<uint32_t> &users(uint32_t value) const { return usersByValue[value]; }

  /// The op that defines a symbol such as `@main`; noIndex if there is none.
  uint32_t symbol(std::string_view reference) const;
  /// The function with this name or signature, else `main`, else the first public one.
  uint32_t entry(std::string_view name) const;
  std::vector<Call> calls(uint32_t op) const;
  /// The functions of those calls.
  std::vector<uint32_t> callees(uint32_t op) const;
  std::vector<uint32_t> argumentsOf(Body body) const;
  /// noIndex if the body is empty.
  uint32_t lastOpOf(Body body) const;
  /// The value that an island, a graph or an op such as tf.Identity passes on; else noIndex.
  uint32_t passedOn(uint32_t value) const;

  const proto::Snapshot &snapshot;

private:
  std::vector<std::vector<uint32_t>> usersByValue;
  std::map<std::string, uint32_t, std::less<>> symbols;
  /// By patterns, and then by the string id of a name.
  mutable std::unordered_map<std::string_view, std::map<uint32_t, bool>> verdicts;
};

} // namespace stepwell::cost
