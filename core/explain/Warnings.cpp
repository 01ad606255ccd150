// What the user should know of a model or a run, even where every op is legal.
#include "core/explain/Warnings.h"

#include "core/analysis/OpFamilies.h"
#include "core/base/Text.h"
#include "core/explain/Probe.h"
#include "core/explain/causes/Variables.h"

#include <format>

namespace stepwell {
namespace {

constexpr std::array allocators{"tensor.empty", "bufferization.alloc_tensor", "memref.alloc",
                                "memref.alloca"};

/// Whether `op` is sure to read its operand `index`. A linalg op reads what its body uses.
bool reads(const Flow &flow, uint32_t op, int index) {
  const proto::Op &row = opAt(flow.snapshot, op);
  const std::string &name = opName(flow.snapshot, op);
  if (dialectOf(name) != "linalg")
    return index == 0 &&
           matchesAny(std::array{"memref.load", "affine.load", "tensor.extract"}, name);
  return std::cmp_equal(row.argument_count(), row.operands_size()) &&
         !flow.users(row.first_value() + row.result_count() + index).empty();
}

/// The ops that read a tensor without values, or a buffer before anything else has touched it.
std::vector<uint32_t> readersOfUndefined(const Flow &flow) {
  const proto::Snapshot &snapshot = flow.snapshot;
  std::vector<uint32_t> readers;
  for (uint32_t op = 0; op < opCount(snapshot); ++op) {
    const std::string &name = opName(snapshot, op);
    if (std::ranges::count(allocators, name) == 0 ||
        std::ranges::any_of(opAt(snapshot, op).operands(),
                            [&](uint32_t v) { return isTensor(snapshot, v); }))
      continue;
    const uint32_t value = opAt(snapshot, op).first_value();
    // A new sparse tensor holds zeros.
    if (valueType(snapshot, value).find("#sparse") != std::string::npos)
      continue;
    for (const uint32_t user : flow.users(value)) {
      const auto &operands = opAt(snapshot, user).operands();
      bool guarded = false;
      for (uint32_t around = user; around > op; around = parentOf(opAt(snapshot, around)))
        guarded = guarded || opName(snapshot, around).ends_with(".if");
      for (int index = 0; index < operands.size() && !guarded; ++index)
        if (operands[index] == value && reads(flow, user, index))
          readers.push_back(user);
      if (!isTensor(snapshot, value))
        break;
    }
  }
  return readers;
}

struct Library {
  const char *name;
  std::vector<std::string> symbols;
};

/// MLIR's runtime libraries. A symbol may also have the prefix _mlir_ciface_.
const std::vector<Library> libraries{
    {"libmlir_runner_utils", {"printMemref*", "verifyMemRef*", "nanoTime", "printTime"}},
    {"libmlir_c_runner_utils",
     {"memrefCopy", "print[A-Z]*", "rtclock", "rtsrand", "rtrand", "rtdrand", "mlirAlloc",
      "mlirFree", "mlirAligned*", "*SparseTensor*", "sparse[A-Z]*", "lexInsert*", "expInsert*",
      "endLexInsert", "stdSort*", "getTensorFilename", "shuffle"}},
    {"libmlir_async_runtime", {"mlirAsyncRuntime*"}},
    {"libmlir_cuda_runtime or libmlir_rocm_runtime", {"mgpu*"}},
};

void warnOfExternals(const proto::Summary &summary, Notes &notes) {
  std::map<const Library *, std::vector<std::string>> needed;
  for (const std::string &symbol : summary.externals()) {
    std::string plain = symbol;
    replaceAll(plain, "_mlir_ciface_", "");
    const auto library = std::ranges::find_if(
        libraries, [&](const Library &each) { return matchesAny(each.symbols, plain); });
    if (library != libraries.end())
      addOnce(needed[&*library], plain);
  }
  for (const auto &[library, symbols] : needed)
    notes.emplace_back(
        std::format("The result needs {}, from MLIR's {}. Link with that, or give it "
                    "to mlir-runner with --shared-libs.",
                    listed(symbols, 4), library->name));
}

} // namespace

bool visitedNothing(const Step &step) {
  return std::ranges::count(step.diagnostics, static_cast<uint32_t>(MessageCode::VisitedNothing),
                            &proto::Diagnostic::code) > 0;
}

Notes runWarnings(const Outcome &outcome) {
  Notes notes;
  for (size_t index = 0; index < outcome.steps.size(); ++index) {
    const auto &[step, entry] = outcome.steps[index];
    // A named pipeline or a stage is written for any module.
    if (visitedNothing(*step) && outcome.pipeline[entry].stage.empty())
      notes.emplace_back(std::format(
          "{} (step {}) visited nothing: it is nested under {}, and the module has no such op in "
          "that place.",
          step->pass.name, index + 1, join(step->pass.nesting, " / ")));
  }
  const Step &last = *outcome.last();
  if (last.succeeded() && !outcome.target && outcome.lostComputation())
    notes.emplace_back("The model's computation is gone: it had no output that depends on it, so "
                       "it is dead code.");
  if (last.succeeded() && holds(last.summary, "llvm.func"))
    warnOfExternals(last.summary, notes);
  return notes;
}

bool mayHaveWarnings(const proto::Summary &imported) {
  return std::ranges::any_of(allocators, [&](const char *op) { return holds(imported, op); }) ||
         std::ranges::any_of(countDialects(imported), [](const NameCount &dialect) {
           return dialect.name.starts_with("tf") || dialect.name.ends_with("hlo");
         });
}

Notes modelWarnings(const proto::Snapshot &imported) {
  Notes notes;
  const Flow flow(imported);
  for (const Blocker &reader : groupBlockers(imported, readersOfUndefined(flow)))
    notes.emplace_back(std::format(
        "{}{}{} reads memory that nothing has written, so its result is undefined. Give it a value "
        "first, as linalg.fill does.",
        reader.op, reader.origins.empty() ? "" : " at ", listed(reader.origins, 2)));
  std::vector<std::string> written;
  for (const Variable &variable : findVariables(flow))
    if (variable.written)
      written.push_back(variable.name);
  if (!written.empty())
    notes.emplace_back(std::format("The model writes {}: {}. A compiled program has this state as "
                                   "extra inputs and outputs. In a model for inference, that is a "
                                   "sign of an export in training mode.",
                                   counted(written.size(), "variable"), listed(written, 4)));

  std::map<const OpFamily *, std::vector<std::string>> layers;
  for (uint32_t op = 0; op < opCount(imported); ++op)
    if (const OpFamily *family = familyOf(imported, op); family && !family->unlowerable)
      layers[family].push_back(originOf(imported, op).empty() ? opName(imported, op)
                                                              : originOf(imported, op));
  for (const auto &[family, names] : layers)
    notes.emplace_back(
        std::format("{}, at {}. {}", family->title, listed(names, 2), family->explanation));
  return notes;
}

} // namespace stepwell
