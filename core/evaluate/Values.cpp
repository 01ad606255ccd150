// The value of each op of a step. The calls and graphs of a copy are flattened, its values become
// results, and lineage leads back to the step's own ops.
#include "core/evaluate/Values.h"

#include "core/analysis/cost/Program.h"
#include "core/base/Text.h"
#include "core/evaluate/Matching.h"
#include "core/export/Signature.h"
#include "core/protocol/Running.h"

#include <cmath>
#include <format>
#include <numeric>

namespace stepwell {
namespace {

constexpr double mostBytes = 2e9;
constexpr size_t sampleSize = 256;

bool onlyHoldsOthers(const std::string &name) {
  constexpr const char *holders[]{"tf_executor.*", "*PartitionedCall", "func.*", "*.call"};
  return matchesAny(holders, name);
}

Result<StepPtr> flatten(Evaluator &evaluator, const StepPtr &step) {
  const std::string stages[]{"executor",        "simplify",        "freeze",
                             "entry",           "xla-call-module", "from-xla",
                             "plain-stablehlo", "caffe2-to-onnx",  "tfl-function"};
  STEPWELL_TRY(flat,
               runStages(evaluator.workspace, step, stages, Detail::Snapshot, evaluator.cancel));
  Pipeline passes;
  if (holdsOps(*flat, {"onnx"}))
    passes = {PassSpec{.name = "stepwell-inline-onnx-definitions"},
              PassSpec{.name = "stepwell-infer-onnx-shapes"}};
  else if (holdsOps(*flat, {"func.call"}))
    passes = {PassSpec{.name = "inline", .options = "default-pipeline="}};
  return runAll(evaluator.workspace, flat, passes, Detail::Snapshot, evaluator.cancel);
}

/// A value to show, after an op of the flattened step.
struct Probe {
  uint32_t op, value;
};

/// Chooses the values, and finds out which reads which.
class Prober {
public:
  Prober(const proto::Snapshot &snapshot, uint32_t entry) : program(snapshot), entry(entry) {
    for (const proto::Access &access : snapshot.accesses())
      if (access.kind() == proto::Access::WRITE)
        writes.emplace(access.op(), access.value());
    const std::vector<uint32_t> arguments = program.argumentsOf({entry});
    takesNothing = arguments.empty();
    for (const uint32_t argument : arguments)
      add({entry, argument}, {});
    for (const uint32_t op : childrenOf(snapshot, entry))
      visit(op);
    for (size_t i = 0; i < arguments.size(); ++i)
      if (!sources[arguments[i]].contains(i))
        outputs.insert(sources[arguments[i]].begin(), sources[arguments[i]].end());
  }

  std::vector<Probe> probes;
  std::vector<std::set<size_t>> reads;
  std::set<size_t> outputs;

private:
  void add(Probe probe, std::set<size_t> read) {
    sources[probe.value] = {probes.size()};
    probes.push_back(probe);
    reads.push_back(std::move(read));
  }

  bool isBuffer(uint32_t value) const { return partsOf(program.snapshot, value).memref; }

  /// The buffer of which the value is a view.
  uint32_t rootOf(uint32_t value) const {
    while (isBuffer(value) && program.definer(value) != noIndex) {
      const auto &operands = program.op(program.definer(value)).operands();
      const auto viewed = std::ranges::find_if(operands, [&](uint32_t v) { return isBuffer(v); });
      if (viewed == operands.end())
        break;
      value = *viewed;
    }
    return value;
  }

  bool canShow(uint32_t value) const {
    const ArrayType type = arrayTypeOf(program.snapshot, value);
    const proto::Value &described = valueAt(program.snapshot, value);
    const bool outermost =
        described.owner() == entry || (!isBlockArgument(program.snapshot, value) &&
                                       parentOf(program.op(described.owner())) == entry);
    return outermost && !type.element.empty() && type.isFixed() &&
           partsOf(program.snapshot, value).element != "index" &&
           !(type.quantization && type.quantization->axis);
  }

  void visit(uint32_t op) {
    std::set<size_t> read;
    std::set<uint32_t> written;
    for (uint32_t inner = op; inner < program.op(op).end(); ++inner) {
      for (const uint32_t operand : program.op(inner).operands()) {
        if (const auto known = sources.find(rootOf(operand)); known != sources.end())
          read.insert(known->second.begin(), known->second.end());
        if (isBuffer(operand) && program.op(inner).unknown_effects())
          written.insert(rootOf(operand));
      }
      for (auto [write, end] = writes.equal_range(inner); write != end; ++write)
        written.insert(rootOf(write->second));
    }
    const proto::Op &own = program.op(op);
    if (own.terminator()) {
      outputs = read;
      return;
    }
    for (const uint32_t buffer : written)
      if (isBuffer(buffer) && canShow(buffer) &&
          !program.is(program.definer(buffer) == noIndex ? entry : program.definer(buffer),
                      "memref.get_global"))
        add({op, buffer}, read);
    const bool varies = !read.empty() || (takesNothing && own.operands_size() > 0);
    for (uint32_t value = own.first_value(); value < own.first_value() + own.result_count();
         ++value)
      if (varies && !isBuffer(value) && canShow(value))
        add({op, value}, read);
      else if (rootOf(value) == value)
        sources[value] = read;
  }

  const cost::Program program;
  uint32_t entry;
  bool takesNothing = false;
  std::multimap<uint32_t, uint32_t> writes;
  /// By value, the probes that tell what it holds now.
  std::map<uint32_t, std::set<size_t>> sources;
};

void describeConcatenation(const proto::Snapshot &snapshot, uint32_t op, OpValue &value) {
  for (const char *attribute : {"axis", "dimension"})
    for (const int64_t axis : cost::integersIn(attributeOf(snapshot, op, attribute))) {
      value.axis = axis < 0 ? axis + value.array.shape_size() : axis;
      for (const uint32_t operand : opAt(snapshot, op).operands())
        if (const TypeParts parts = partsOf(snapshot, operand);
            value.axis >= 0 && value.axis < std::ssize(parts.shape))
          value.parts.push_back(parts.shape[value.axis]);
    }
}

void setArray(OpValue &value, proto::Array array, const ArrayType &type) {
  if (type.quantization) {
    array.set_type(type.element);
    const double scale = type.quantization->scales[0];
    const double span = std::pow(256.0, typeOf(array).bytes);
    const double least = (type.element[0] == 'u' ? 0 : -span / 2) -
                         static_cast<double>(type.quantization->zeroPoints[0]);
    value.grid = {scale, least * scale, (least + span - 1) * scale};
    array = dequantized(array, *type.quantization);
  }
  value.array = std::move(array);
  const ElementType &element = typeOf(value.array);
  const size_t count = value.array.data().size() / element.bytes;
  // A prime stride meets all the channels.
  const size_t stride = count <= sampleSize ? 1 : 104729;
  for (size_t i = 0; i < std::min(count, sampleSize); ++i)
    value.sample.push_back(
        static_cast<double>(element.read(&value.array.data()[i * stride % count * element.bytes])));
}

void describeOp(OpValue &value, const StepPtr &step, const StepPtr &flat, uint32_t op) {
  const SnapshotPtr own = step->snapshot, flattened = flat->snapshot;
  OpSet within(opAt(*flattened, op).end() - op);
  std::iota(within.begin(), within.end(), op);
  value.ops = ancestorsAt(step, flat, std::move(within));
  if (OpSet working = value.ops; std::erase_if(working, [&](uint32_t each) {
                                   return onlyHoldsOthers(opName(*own, each));
                                 }) < value.ops.size())
    value.ops = std::move(working);
  value.op = mainOpOf(*own, ancestorsAt(step, flat, {op}), opName(*flattened, op));
  value.name = value.op == noIndex ? opName(*flattened, op) : opName(*own, value.op);
  const proto::Snapshot &named = value.op == noIndex ? *flattened : *own;
  const proto::Op &described = opAt(named, value.op == noIndex ? op : value.op);
  value.layer = stringAt(named, described.layer());
  value.source = stringAt(named, described.source());
  if (lowered(value.name).find(".concat") != std::string::npos)
    describeConcatenation(*flattened, op, value);
}

} // namespace

OpSet ancestorsAt(const StepPtr &earlier, StepPtr step, OpSet ops) {
  for (; step && step != earlier; step = step->parent)
    ops = ancestorsOf(*step, ops);
  return step ? ops : OpSet();
}

uint32_t mainOpOf(const proto::Snapshot &snapshot, const OpSet &ops, std::string_view name) {
  auto rank = [&](uint32_t op) {
    return std::tuple(opName(snapshot, op) == name, !onlyHoldsOthers(opName(snapshot, op)),
                      !opAt(snapshot, op).constant() && !opAt(snapshot, op).terminator(), op);
  };
  return ops.empty() ? noIndex : std::ranges::max(ops, {}, rank);
}

double roughDistance(const OpValue &value, const OpValue &reference) {
  if (!haveSameShape(value.array, reference.array))
    return INFINITY;
  double errors = 0, sizes = 0;
  for (size_t i = 0; i < value.sample.size(); ++i) {
    const double got = value.sample[i], wanted = reference.sample[i];
    if (got == wanted ? !std::isfinite(got) : std::isnan(got) && std::isnan(wanted))
      continue;
    errors += (got - wanted) * (got - wanted);
    sizes += wanted * wanted;
  }
  const double distance = errors == 0 ? 0 : std::sqrt(errors / sizes);
  return std::isfinite(distance) ? distance : std::numeric_limits<double>::max();
}

Result<StepValues> valuesOf(Evaluator &evaluator, const StepPtr &step,
                            const std::vector<Port> &inputs, uint8_t poison,
                            std::optional<RunRoute> preferred) {
  if (step->summary.text_only() || isPlanned(*step->snapshot) || hasLlvmTypes(*step))
    return Error{
        "Values can be shown only before memory is planned or lowered to the llvm dialect.",
        Error::Kind::Failed};
  STEPWELL_TRY(flat, flatten(evaluator, step));
  const SnapshotPtr snapshot = flat->snapshot;
  const uint32_t entry = cost::Program(*snapshot).entry(evaluator.workspace.model()->signature);
  if (entry == noIndex || holdsOps(*flat, {"cf.br", "cf.cond_br", "cf.switch"}))
    return Error{"Values can be shown only in a function of one block.", Error::Kind::Failed};
  const Prober prober(*snapshot, entry);
  std::vector<std::string> sites;
  double bytes = 0;
  for (const Probe &probe : prober.probes)
    if (probe.op != entry) {
      sites.push_back(std::format("{}:{}", probe.op, probe.value));
      bytes += cost::Shape(*snapshot, partsOf(*snapshot, probe.value)).bytes().value;
    }
  if (bytes > mostBytes)
    return Error{"Its values would take more than 2 GB.", Error::Kind::Failed};
  const PassSpec exposing{.name = "stepwell-expose-values",
                          .options = sites.empty() ? "" : "values=" + join(sites, ",")};
  STEPWELL_TRY(exposed,
               runAll(evaluator.workspace, flat, {exposing}, Detail::Snapshot, evaluator.cancel));
  Evaluation run = evaluator.evaluate(exposed, inputs, poison, preferred);
  if (!run.ran())
    return evaluator.cancel.cancelled() ? cancelledError() : run.reason;
  std::map<std::string, proto::Array> arrays;
  for (Port &output : run.outputs)
    arrays[output.array.name()].Swap(&output.array);

  STEPWELL_TRY(ports, evaluator.portsOf(exposed, run.route));
  STEPWELL_TRY(bound, bindInputs(ports, inputs, poison));
  StepValues found{step, {}, {prober.outputs.begin(), prober.outputs.end()}};
  size_t site = 0;
  for (const Probe &probe : prober.probes) {
    const size_t index = found.values.size();
    OpValue &value = found.values.emplace_back();
    value.reads.assign(prober.reads[index].begin(), prober.reads[index].end());
    const ArrayType type = arrayTypeOf(*snapshot, probe.value);
    if (probe.op != entry) {
      const auto array = arrays.find(std::format("{}{}", exposedValue, site++));
      if (array == arrays.end())
        return Error{"The lowering loses the names of the values.", Error::Kind::Failed};
      setArray(value, std::move(array->second), type);
      describeOp(value, step, flat, probe.op);
    } else if (index < bound.arrays.size() && !type.element.empty()) {
      setArray(value, bound.arrays[index], type);
      value.layer = value.array.name();
    } else {
      // State that keeps its initial value is not at hand.
      value.array.set_type("f32");
      value.array.add_shape(0);
    }
  }
  return found;
}

} // namespace stepwell
