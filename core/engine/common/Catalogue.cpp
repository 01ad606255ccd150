// The engine's pass registry. MLIR offers a pass's options only as help text on standard output,
// so this file is compiled without access control and reads them where they are kept.
#include "core/engine/common/Catalogue.h"

#include "core/engine/common/Flavor.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"

#include <cxxabi.h>

using namespace mlir;

namespace stepwell {
namespace {

using Options = mlir::detail::PassOptions;

/// An option's class is Option<T, Parser> or ListOption<T, Parser>.
std::string typeOf(const Options::OptionBase &option) {
  std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(typeid(option).name(), nullptr, nullptr, nullptr), std::free);
  auto [container, value] = StringRef(demangled ? demangled.get() : "").split('<');
  if (container.ends_with("ListOption"))
    return "list";
  if (value.contains("GenericOptionParser"))
    return "choice";
  if (value.starts_with("bool"))
    return "bool";
  if (value.starts_with("float") || value.starts_with("double"))
    return "float";
  if (value.starts_with("int") || value.starts_with("long") || value.starts_with("unsigned"))
    return "int";
  return "string";
}

proto::PassOption describeOption(Options::OptionBase &option) {
  auto *flag = const_cast<llvm::cl::Option *>(option.getOption());
  proto::PassOption described;
  described.set_name(flag->ArgStr.str());
  described.set_description(flag->HelpStr.trim().str());

  // A nameless option offers its enumeration's values as names.
  SmallVector<StringRef> choices;
  StringRef name = std::exchange(flag->ArgStr, "");
  flag->getExtraOptionNames(choices);
  flag->ArgStr = name;
  for (StringRef choice : choices)
    described.add_choices(choice.str());

  described.set_type(typeOf(option));
  // Printing an enumeration crashes if its default is a value without a name.
  if (described.type() != "choice") {
    std::string text;
    llvm::raw_string_ostream stream(text);
    option.print(stream);
    described.set_default_value(StringRef(text).split('=').second.str());
  }
  return described;
}

std::string anchorOf(const PassInfo &info, MLIRContext &context) {
  OpPassManager manager;
  if (failed(info.addToPipeline(manager, "", [](const Twine &) { return failure(); })))
    return "";
  Pass &pass = *manager.begin();
  if (std::optional<StringRef> anchor = pass.getOpName())
    return anchor->str();
  // A pass on an interface has no anchor by name, yet cannot run on a module.
  auto runsOn = [&](StringRef op) {
    auto name = RegisteredOperationName::lookup(op, &context);
    return name && pass.canScheduleOn(*name);
  };
  if (runsOn("builtin.module"))
    return "";
  return runsOn("func.func") ? "func.func" : "any";
}

} // namespace

proto::Catalogue describePasses(MLIRContext &context) {
  proto::Catalogue catalogue;
  catalogue.set_version(flavor::version());
  for (Dialect *dialect : context.getLoadedDialects())
    catalogue.add_dialects(dialect->getNamespace().str());
  for (RegisteredOperationName op : context.getRegisteredOperations())
    catalogue.add_ops(op.getStringRef().str());
  for (const std::string &op : flavor::frameworkOps())
    catalogue.add_ops(op);

  for (const std::string &name : flavor::passNames()) {
    // The pipeline parser, too, tries pipelines first.
    const PassRegistryEntry *entry = PassPipelineInfo::lookup(name);
    proto::PassInfo &pass = *catalogue.add_passes();
    pass.set_name(name);
    pass.set_pipeline(entry != nullptr);
    pass.set_own(name.starts_with("stepwell-"));
    if (!entry) {
      entry = PassInfo::lookup(name);
      pass.set_anchor(anchorOf(*PassInfo::lookup(name), context));
    }
    pass.set_description(entry->getPassDescription().trim().str());
    entry->optHandler([&](const Options &options) {
      for (Options::OptionBase *option : options.options)
        *pass.add_options() = describeOption(*option);
    });
  }
  return catalogue;
}

Status addPasses(const std::string &pipeline, OpPassManager &manager) {
  std::string message;
  llvm::raw_string_ostream stream(message);
  if (succeeded(parsePassPipeline(pipeline, manager, stream)))
    return Done{};
  StringRef firstLine = StringRef(message).ltrim().split('\n').first;
  size_t start = firstLine.find("error: ");
  return Error{firstLine.substr(start == StringRef::npos ? 0 : start + 7).str()};
}

bool namesPipeline(const std::string &entry) {
  const StringRef head = StringRef(entry).split('{').first;
  return PassPipelineInfo::lookup(head.substr(head.rfind('(') + 1).rtrim(')')) != nullptr;
}

Result<std::string> expandPipeline(const std::string &pipeline) {
  // Some are written for a function, and abort in a module unless their passes nest by themselves.
  // MLIR's parser would turn that off.
  OpPassManager manager(ModuleOp::getOperationName(), OpPassManager::Nesting::Implicit);
  const auto [name, options] = StringRef(pipeline).split('{');
  if (const PassPipelineInfo *info = PassPipelineInfo::lookup(name)) {
    std::string fault = "its options cannot be read";
    if (failed(info->addToPipeline(manager, options.drop_back(options.empty() ? 0 : 1),
                                   [&](const Twine &message) {
                                     fault = message.str();
                                     return failure();
                                   })))
      return Error{fault};
  } else {
    STEPWELL_CHECK(addPasses(pipeline, manager));
  }
  std::string text;
  llvm::raw_string_ostream stream(text);
  manager.printAsTextualPipeline(stream);
  return text;
}

} // namespace stepwell
