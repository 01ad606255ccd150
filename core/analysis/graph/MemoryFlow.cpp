// Which nodes of a level depend on which through memory, by the effects that their ops declare.
#include "core/analysis/graph/MemoryFlow.h"

#include <unordered_map>

namespace stepwell {
namespace {

using Kind = GraphEdge::Kind;
using Uses = std::map<std::pair<uint32_t, uint32_t>, BufferUse>;

/// A part of a buffer.
struct Place {
  /// The value from which all views of the buffer descend.
  uint32_t root = noIndex;
  /// The value in whose coordinates `box` lies; noIndex if the part may be any.
  uint32_t frame = noIndex;
  /// The start and the end along each axis.
  std::vector<std::pair<int64_t, int64_t>> box;

  bool overlaps(const Place &other) const {
    return frame != other.frame || std::ranges::equal(box, other.box, [](auto a, auto b) {
             return a.first < b.second && b.first < a.second;
           });
  }
  bool covers(const Place &other) const {
    return frame == noIndex ||
           (frame == other.frame && std::ranges::equal(box, other.box, [](auto a, auto b) {
              return a.first <= b.first && b.second <= a.second;
            }));
  }
};

struct Touch {
  uint32_t op;
  uint32_t node;
  uint32_t value;
  const Place *place;
};

Kind combined(Kind a, Kind b) {
  if (a == b)
    return a;
  return a == Kind::Unknown || b == Kind::Unknown ? Kind::Unknown : Kind::Update;
}

class Tracer {
public:
  Tracer(const GraphSource &source, const std::vector<uint32_t> &holders)
      : source(source), snapshot(source.snapshot), program(source.program), holders(holders) {}

  void visit(uint32_t op) {
    for (const auto &[value, kind] : effectsOf(op))
      touch(op, value, kind);
  }

  Uses uses;

private:
  struct History {
    std::vector<Touch> writes, reads;
  };
  /// By the position of an argument.
  using Summary = std::map<uint32_t, Kind>;

  // NOLINTBEGIN(misc-no-recursion)
  /// The buffers that the op itself touches, in order.
  std::vector<std::pair<uint32_t, Kind>> effectsOf(uint32_t op) {
    std::vector<std::pair<uint32_t, Kind>> effects;
    const auto declared = std::ranges::equal_range(snapshot.accesses(), op, {}, &proto::Access::op);
    // An op reads before it writes, in whatever order it declares the two.
    for (const proto::Access &access : declared)
      if (access.kind() == proto::Access::READ)
        effects.emplace_back(access.value(), Kind::Read);
    for (const proto::Access &access : declared)
      if (access.kind() != proto::Access::READ)
        effects.emplace_back(access.value(),
                             access.kind() == proto::Access::FREE ? Kind::Free : Kind::Write);
    const proto::Op &row = program.op(op);
    if (!row.terminator() && !row.unknown_effects())
      return effects;
    if (const std::vector<cost::Call> calls = source.callsOf(op);
        calls.size() == 1 && program.is(op, "func.call llvm.call"))
      if (const std::optional<Summary> &summary = summaryOf(calls[0].function)) {
        for (const auto &[position, kind] : *summary)
          effects.emplace_back(program.operand(op, static_cast<int>(position)), kind);
        return effects;
      }
    // Whoever gets a buffer from a terminator may read it.
    for (const uint32_t value : row.operands())
      if (partsOf(snapshot, value).memref || valueType(snapshot, value) == "!llvm.ptr")
        effects.emplace_back(value, row.terminator() ? Kind::Read : Kind::Unknown);
    return effects;
  }

  /// What a function does to the buffers that it is given. Nothing if it is recursive, or touches a
  /// buffer that may be any of them.
  const std::optional<Summary> &summaryOf(uint32_t function) {
    constexpr size_t deepestCall = 64;
    const auto [known, fresh] = summaries.try_emplace(function);
    if (!fresh || callDepth == deepestCall)
      return known->second;
    ++callDepth;
    std::optional<Summary> summary = Summary();
    for (uint32_t op = function + 1; summary && op < program.op(function).end(); ++op)
      for (const auto &[value, kind] : effectsOf(op)) {
        const uint32_t root = placeOf(value).root;
        const proto::Value &row = valueAt(snapshot, root);
        if (row.owner() == function && row.block() == 0) {
          Kind &all =
              summary->emplace(root - program.op(function).first_value(), kind).first->second;
          all = combined(all, kind);
        } else if (!program.is(row.owner(),
                               "*.alloc *.alloca memref.get_global llvm.mlir.addressof")) {
          summary.reset();
          break;
        }
      }
    --callDepth;
    return known->second = std::move(summary);
  }
  // NOLINTEND(misc-no-recursion)

  /// The value that was put into an LLVM struct where the op takes one out; else noIndex.
  uint32_t inserted(uint32_t extraction) const {
    const std::string_view position = program.attribute(extraction, "position");
    for (uint32_t op = program.definer(program.operand(extraction, 0)), later = extraction;
         op < later && program.name(op) == "llvm.insertvalue";
         op = program.definer(program.operand(later = op, 0)))
      if (program.attribute(op, "position") == position)
        return program.operand(op, 1);
    return noIndex;
  }

  /// The value of which this one is a view, a cast or a field; else noIndex.
  uint32_t viewed(uint32_t value) const {
    const uint32_t op = program.definer(value);
    uint32_t operand = op == noIndex ? noIndex : program.operand(op, 0);
    if (op != noIndex && program.name(op) == "llvm.extractvalue" && inserted(op) != noIndex)
      operand = inserted(op);
    // In a region that has no order, or in dead code, an op may use a later one.
    if (operand == noIndex || operand >= value || program.op(op).end() > op + 1 ||
        program.op(op).unknown_effects() ||
        std::ranges::binary_search(snapshot.accesses(), op, {}, &proto::Access::op))
      return noIndex;
    return partsOf(snapshot, operand).memref || valueType(snapshot, operand).starts_with("!llvm.")
               ? operand
               : noIndex;
  }

  std::vector<std::pair<int64_t, int64_t>> boxOf(uint32_t view) const {
    const uint32_t op = program.definer(view);
    auto numbers = [&](uint32_t of, std::string_view name) {
      const std::string_view text = of == noIndex ? "" : program.attribute(of, name);
      return cost::integersIn(text.substr(text.starts_with("array<") ? text.find(':') + 1 : 0));
    };
    if (program.name(op) == "memref.view") {
      const std::vector<int64_t> offset = numbers(program.definer(program.operand(op, 1)), "value");
      const Figure bytes = program.shape(view).bytes();
      if (offset.size() != 1 || partsOf(snapshot, view).isDynamic() || bytes.value <= 0)
        return {};
      return {{offset[0], offset[0] + static_cast<int64_t>(bytes.value)}};
    }
    // A subview has further operands only for what is dynamic.
    if (program.name(op) != "memref.subview" || program.op(op).operands_size() > 1)
      return {};
    const std::vector<int64_t> offsets = numbers(op, "static_offsets");
    const std::vector<int64_t> sizes = numbers(op, "static_sizes");
    const std::vector<int64_t> strides = numbers(op, "static_strides");
    std::vector<std::pair<int64_t, int64_t>> box;
    for (size_t i = 0; i < std::min({offsets.size(), sizes.size(), strides.size()}); ++i) {
      const int64_t last = offsets[i] + ((sizes[i] - 1) * strides[i]);
      box.emplace_back(std::min(offsets[i], last), std::max(offsets[i], last) + 1);
    }
    return box;
  }

  const Place &placeOf(uint32_t value) {
    std::vector<uint32_t> views;
    for (; !places.contains(value); value = viewed(value)) {
      if (viewed(value) == noIndex) {
        places[value] = {.root = rootOf(value)};
        break;
      }
      views.push_back(value);
    }
    for (; !views.empty(); views.pop_back()) {
      Place place = places.at(value);
      if (place.frame == noIndex && !(place.box = boxOf(views.back())).empty())
        place.frame = value;
      places[value = views.back()] = std::move(place);
    }
    return places.at(value);
  }

  /// All references to one global have the first of them as their root.
  uint32_t rootOf(uint32_t value) {
    const uint32_t op = program.definer(value);
    if (op == noIndex || !program.is(op, "memref.get_global llvm.mlir.addressof"))
      return value;
    const char *name = program.name(op) == "memref.get_global" ? "name" : "global_name";
    return globals.emplace(program.attribute(op, name), value).first->second;
  }

  void touch(uint32_t op, uint32_t value, Kind kind) {
    const uint32_t node = holders[op];
    if (node == noIndex)
      return;
    const Place &place = placeOf(value);
    while (holders[valueAt(snapshot, value).owner()] == node && viewed(value) != noIndex)
      value = viewed(value);
    BufferUse &use = uses.try_emplace({node, value}, kind).first->second;
    use.kind = combined(use.kind, kind);
    auto conflicts = [&](const Touch &other) {
      return other.node != node && place.overlaps(*other.place);
    };
    auto follow = [&](const Touch &other, std::set<uint32_t> &nodes) {
      nodes.insert(other.node);
      use.handedOn = use.handedOn || other.value == value;
    };
    History &history = histories[place.root];
    std::vector<Touch> readers;
    if (kind != Kind::Read)
      std::ranges::copy_if(history.reads, std::back_inserter(readers), conflicts);
    for (const Touch &reader : readers)
      follow(reader, use.readers);
    for (const Touch &writer : history.writes) {
      // A reader in between already follows the writer, so a plain write need not.
      auto between = [&](const Touch &reader) {
        return reader.op > writer.op && reader.place->overlaps(*writer.place);
      };
      if (conflicts(writer) &&
          ((kind != Kind::Write && kind != Kind::Free) || std::ranges::none_of(readers, between)))
        follow(writer, use.writers);
    }
    std::vector<Touch> &own = kind == Kind::Read ? history.reads : history.writes;
    if (kind != Kind::Read)
      for (std::vector<Touch> *list : {&history.reads, &history.writes})
        std::erase_if(*list, [&](const Touch &other) { return place.covers(*other.place); });
    if (std::ranges::none_of(own, [&](const Touch &other) {
          return other.node == node && other.place->covers(place);
        }))
      own.push_back({op, node, value, &place});
  }

  const GraphSource &source;
  const proto::Snapshot &snapshot;
  const cost::Program &program;
  const std::vector<uint32_t> &holders;
  std::map<uint32_t, std::optional<Summary>> summaries;
  size_t callDepth = 0;
  /// By value. References into it stay valid as it grows.
  std::unordered_map<uint32_t, Place> places;
  std::unordered_map<uint32_t, History> histories;
  std::map<std::string_view, uint32_t> globals;
};

} // namespace

Uses bufferUses(const GraphSource &source, const GraphLevel &level,
                const std::vector<uint32_t> &holders) {
  // The ops of a module and of an executor's graph run in no order of their own.
  if (level.container == 0 || opName(source.snapshot, level.container) == "tf_executor.graph")
    return {};
  Tracer tracer(source, holders);
  forEachOp(source.snapshot, level.members, [&](uint32_t op) { tracer.visit(op); });
  return std::move(tracer.uses);
}

} // namespace stepwell
