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
      : snapshot(source.snapshot), program(source.program), holders(holders) {}

  void visit(uint32_t op) {
    const auto declared = std::ranges::equal_range(snapshot.accesses(), op, {}, &proto::Access::op);
    // An op reads before it writes, in whatever order it declares the two.
    for (const proto::Access &access : declared)
      if (access.kind() == proto::Access::READ)
        touch(op, access.value(), Kind::Read);
    for (const proto::Access &access : declared)
      if (access.kind() != proto::Access::READ)
        touch(op, access.value(), access.kind() == proto::Access::FREE ? Kind::Free : Kind::Write);
    // Whoever gets a buffer from a terminator may read it.
    if (const proto::Op &row = program.op(op); row.terminator() || row.unknown_effects())
      for (const uint32_t value : row.operands())
        if (partsOf(snapshot, value).memref || valueType(snapshot, value) == "!llvm.ptr")
          touch(op, value, row.terminator() ? Kind::Read : Kind::Unknown);
  }

  Uses uses;

private:
  struct History {
    std::vector<Touch> writes, reads;
  };

  /// The value of which this one is a view, a cast or a field; else noIndex.
  uint32_t viewed(uint32_t value) const {
    const uint32_t op = program.definer(value);
    const uint32_t operand = op == noIndex ? noIndex : program.operand(op, 0);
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
    auto follow = [&](const std::vector<Touch> &earlier, std::set<uint32_t> &nodes) {
      bool any = false;
      for (const Touch &other : earlier)
        if (other.node != node && place.overlaps(*other.place)) {
          nodes.insert(other.node);
          use.handedOn = use.handedOn || other.value == value;
          any = true;
        }
      return any;
    };
    History &history = histories[place.root];
    // The readers in between already follow the writer, so a plain write need not.
    if (const bool afterReaders = kind != Kind::Read && follow(history.reads, use.readers);
        !afterReaders || kind == Kind::Unknown)
      follow(history.writes, use.writers);
    std::vector<Touch> &own = kind == Kind::Read ? history.reads : history.writes;
    if (kind != Kind::Read)
      for (std::vector<Touch> *list : {&history.reads, &history.writes})
        std::erase_if(*list, [&](const Touch &other) { return place.covers(*other.place); });
    if (std::ranges::none_of(own, [&](const Touch &other) {
          return other.node == node && other.place->covers(place);
        }))
      own.push_back({node, value, &place});
  }

  const proto::Snapshot &snapshot;
  const cost::Program &program;
  const std::vector<uint32_t> &holders;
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
