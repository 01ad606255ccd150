// The engine for a user's own opt program. It holds the modules, and starts the program for each
// pass. It knows no dialect but func, so that it neither judges nor alters the ops of another
// version of MLIR; the program parses, verifies and prints them.
#include "core/base/Files.h"
#include "core/base/Stopwatch.h"
#include "core/engine/common/Engine.h"
#include "core/engine/common/Entry.h"
#include "core/engine/common/Hash.h"
#include "core/engine/common/Locations.h"
#include "core/engine/common/MlirText.h"
#include "core/engine/common/Printing.h"
#include "core/engine/upstream/tool/CustomSyntax.h"
#include "core/engine/upstream/tool/Messages.h"
#include "core/engine/upstream/tool/Questions.h"
#include "core/protocol/PlainCopy.h"

#include "mlir/IR/DialectResourceBlobManager.h"

#include <cstring>
#include <format>
#include <fstream>

using namespace mlir;

namespace stepwell {
namespace {

struct OpaqueInMemRef : MemRefElementTypeInterface::ExternalModel<OpaqueInMemRef, OpaqueType> {};
struct OpaqueInVector : VectorElementTypeInterface::ExternalModel<OpaqueInVector, OpaqueType> {};

std::string genericText(ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  module->print(stream, OpPrintingFlags().printGenericOpForm().enableDebugInfo());
  return text;
}

/// One pass as the program knows it: "func.func(cse@my-opt)" without the "@my-opt".
std::string withoutToolName(std::string pass) {
  if (const size_t at = pass.find('@'); at < pass.find('{'))
    pass.erase(at, pass.find_first_of("{)", at) - at);
  return pass;
}

Status answerWith(const Result<std::string> &pipeline, proto::Response &response) {
  if (!pipeline)
    return pipeline.error();
  response.set_pipeline(validUtf8(*pipeline));
  return Done{};
}

class ToolEngine final : public Engine {
public:
  explicit ToolEngine(Program program) : Engine(WithoutDialects{}), program(std::move(program)) {
    context.loadDialect<func::FuncDialect>();
    context.allowUnregisteredDialects();
    OpaqueType::attachInterface<OpaqueInMemRef, OpaqueInVector>(context);
  }

private:
  Status dispatch(const proto::Request &request, proto::Response &response) override {
    switch (request.kind_case()) {
    case proto::Request::kCatalogue: {
      STEPWELL_TRY(catalogue, askForCatalogue(program));
      *response.mutable_catalogue() = std::move(catalogue);
      return Done{};
    }
    case proto::Request::kCheck:
      return answerWith(askForNesting(program, withoutToolName(request.check())), response);
    case proto::Request::kExpand:
      return answerWith(askForExpansion(program, withoutToolName(request.expand())), response);
    case proto::Request::kInspect: {
      STEPWELL_TRY(module, read(request.inspect()));
      *response.mutable_info() = describeModule(*module);
      response.mutable_info()->set_format(std::format(
          "MLIR {}, read by {}", request.inspect().text() ? "text" : "bytecode", program.name));
      return Done{};
    }
    case proto::Request::kImportModel: {
      STEPWELL_TRY(module, read(request.import_model().file()));
      return keepImported(std::move(module), request.import_model(), response);
    }
    case proto::Request::kParse: {
      STEPWELL_TRY(output, toGeneric({}, request.parse()));
      STEPWELL_TRY(module, parse(output));
      return keep({std::move(module)}, nullptr, response);
    }
    case proto::Request::kRun:
      return runPass(request.run(), response);
    case proto::Request::kWrite:
      return write(request.write());
    case proto::Request::kEdit:
      if (request.edit().edit().kind() == proto::Edit::REPLACE_TEXT)
        return replaceText(request.edit(), response);
      [[fallthrough]];
    default:
      return Engine::dispatch(request, response);
    }
  }

  Result<ProgramOutput> filter(std::vector<std::string> flags, std::string_view input) const {
    flags.insert(flags.end(),
                 {"--allow-unregistered-dialect", "--mlir-print-op-on-diagnostic=false"});
    return program.run(std::move(flags), input);
  }

  /// The same, with the result in generic form.
  Result<ProgramOutput> toGeneric(std::vector<std::string> flags, std::string_view input) {
    flags.insert(flags.end(), {"--mlir-print-op-generic", "--mlir-print-debuginfo"});
    // Local scope spells aliases out, which inside an unknown attribute would lose their meaning.
    // But it also leaves out the content of resources.
    if (!hasResources) {
      flags.emplace_back("--mlir-print-local-scope");
      STEPWELL_TRY(output, filter(flags, input));
      for (StringRef rest = output.out; !(rest = rest.split("dense_resource<").second).empty();)
        hasResources |= !weights.has(rest.split('>').first.str()) && !rest.starts_with("__elided");
      if (!hasResources)
        return std::move(output);
      flags.pop_back();
    }
    return filter(std::move(flags), input);
  }

  Result<OwningOpRef<ModuleOp>> parse(const ProgramOutput &output) {
    if (output.exitCode != 0)
      return firstErrorIn(output.log);
    // No text would parse as an empty module.
    if (output.out.find("\"builtin.module\"") == std::string::npos)
      return Error{program.name + " printed no module in generic form on its standard output."};
    auto module = parseModule(output.out, "output", context, weights);
    if (!module)
      return Error{std::format("Stepwell cannot read what {} printed: {}", program.name,
                               module.error().message)};
    return module;
  }

  Result<OwningOpRef<ModuleOp>> read(const proto::ModelFile &file) {
    // The program reads the file itself if it can, so that locations name the file.
    if (const std::string copy = pathToRead(file, file.path()); copy != file.path()) {
      STEPWELL_TRY(text, readFile(copy));
      STEPWELL_TRY(piped, toGeneric({}, text));
      return parse(piped);
    }
    STEPWELL_TRY(output, toGeneric({(file.path().starts_with('-') ? "./" : "") + file.path()}, {}));
    return parse(output);
  }

  Status replaceText(const proto::EditRequest &request, proto::Response &response) {
    STEPWELL_TRY(before, find(request.module()));
    // Generic text is read here, since the program may not take a handle for a weight.
    auto module = parseModule(request.edit().text(), "edit", context, weights);
    if (!module) {
      STEPWELL_TRY(output, toGeneric({}, request.edit().text()));
      module = parse(output);
    }
    STEPWELL_CHECK(module);
    return keep({std::move(*module)}, before, response);
  }

  Status runPass(const proto::RunRequest &request, proto::Response &response) {
    STEPWELL_TRY(before, find(request.module()));
    OwningOpRef<ModuleOp> marked(ModuleOp(*before->module).clone());
    Lineage lineage(*marked, /*pool=*/nullptr);
    const std::string input = genericText(*marked), pass = withoutToolName(request.pipeline());
    auto attempt = [&](const std::string &pipeline) {
      const Stopwatch stopwatch;
      auto output = toGeneric({std::format("--pass-pipeline=builtin.module({})", pipeline)}, input);
      response.set_pass_ms(stopwatch.ms());
      return output;
    };
    STEPWELL_TRY(output, attempt(pass));
    // The search for fixes takes passes from the catalogue, which does not know their anchors.
    if (const std::string anchor = anchorWanted(output.log); output.exitCode && !anchor.empty()) {
      STEPWELL_TRY(nested, attempt(std::format("{}({})", anchor, pass)));
      output = std::move(nested);
    }
    report(output, *before->module, response);
    if (response.failed())
      return Done{};
    STEPWELL_TRY(module, parse(output));
    Origins origins = lineage.finish(*module);
    return keep({std::move(module), std::move(origins)}, before, response);
  }

  void report(const ProgramOutput &output, ModuleOp input, proto::Response &response) const {
    const std::vector<Operation *> ops = opsByPosition(input);
    bool explained = false;
    for (proto::Diagnostic &diagnostic : readDiagnostics(output.log)) {
      if (!diagnostic.ops().empty() && diagnostic.ops(0) < ops.size())
        diagnostic.set_layer(layerOf(ops[diagnostic.ops(0)]->getLoc()));
      else
        diagnostic.clear_ops();
      explained |= diagnostic.severity() == proto::Diagnostic::ERROR;
      *response.add_diagnostics() = std::move(diagnostic);
    }
    response.set_failed(output.exitCode != 0);
    if (response.failed() && !explained)
      response.add_diagnostics()->set_message(std::format("{} ended with exit code {}. {}",
                                                          program.name, output.exitCode,
                                                          firstErrorIn(output.log).message));
  }

  Status write(const proto::WriteRequest &request) {
    STEPWELL_TRY(kept, find(request.module()));
    std::vector<std::string> flags;
    if (request.bytecode() || request.locations())
      flags.emplace_back(request.bytecode() ? "--emit-bytecode" : "--mlir-print-debuginfo");
    const OwningOpRef<ModuleOp> marked = markedCopy(*kept->module, request);
    STEPWELL_TRY(output, filter(flags, genericText(marked ? *marked : *kept->module)));
    if (output.exitCode != 0)
      return firstErrorIn(output.log);
    if (!(std::ofstream(request.path(), std::ios::binary) << output.out << std::flush))
      return Error{std::strerror(errno)};
    return Done{};
  }

  /// The parser renames a resource that it has seen before, which would make each step a change.
  void reuseResources(ModuleOp module) {
    auto first = [&](Attribute leaf) -> Attribute {
      auto resource = dyn_cast<DenseResourceElementsAttr>(leaf);
      const AsmResourceBlob *blob = resource ? resource.getRawHandle().getBlob() : nullptr;
      if (!blob)
        return leaf;
      hasResources = true;
      const uint64_t hash = hashBytes({blob->getData().data(), blob->getData().size()});
      return resources.try_emplace({resource.getType(), hash}, leaf).first->second;
    };
    module->walk([&](Operation *op) {
      for (NamedAttribute attribute : attributesOf(op))
        if (Attribute value = mapLeaves(attribute.getValue(), first); value != attribute.getValue())
          op->setAttr(attribute.getName(), value);
    });
  }

  Result<PrintedModule> print(ModuleOp module) override {
    reuseResources(module);
    if (Result<PrintedModule> custom = printInCustomSyntax(program, module, weights))
      return custom;
    // Either an op insists on real weights, or the module is faulty.
    STEPWELL_TRY(verdict, filter({}, genericText(module)));
    if (verdict.exitCode != 0)
      return Error{std::format("{} refuses the module: {}", program.name,
                               firstErrorIn(verdict.log).message)};
    return Engine::print(module);
  }

  Program program;
  bool hasResources = false;
  DenseMap<std::pair<Type, uint64_t>, Attribute> resources;
};

} // namespace

std::unique_ptr<Engine> makeEngine(const std::vector<std::string> &arguments) {
  if (arguments.size() == 3 && arguments[0] == "--tool")
    return std::make_unique<ToolEngine>(Program{arguments[1], arguments[2]});
  return std::make_unique<Engine>();
}

} // namespace stepwell
