// Has the user's program print a module. Each op goes in with its number as its location, which
// comes out at the end of the op's last line.
#include "core/engine/upstream/tool/CustomSyntax.h"

#include "core/engine/upstream/tool/Messages.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace stepwell {
namespace {

struct Line {
  std::string text;
  size_t indent = 0;
  /// The op that ends here, counted from 1; 0 for none.
  size_t ends = 0;
};

std::string numberedText(ModuleOp module, Weights &weights) {
  OwningOpRef<ModuleOp> copy(module.clone());
  auto mark = [&](unsigned line) {
    return FileLineColLoc::get(module.getContext(), markFile, line, 1);
  };
  unsigned number = 0;
  copy->walk<WalkOrder::PreOrder>([&](Operation *op) { op->setLoc(mark(++number)); });
  copy->walk([&](Block *block) {
    for (BlockArgument argument : block->getArguments())
      argument.setLoc(mark(0));
  });
  const Weights::Elision elision(weights, *copy);
  std::string text;
  llvm::raw_string_ostream stream(text);
  copy->print(stream, OpPrintingFlags().printGenericOpForm().enableDebugInfo().useLocalScope());
  return text;
}

Line withoutMarks(StringRef text) {
  static const std::string mark = (" loc(\"" + markFile + "\":").str();
  Line line{{}, text.find_first_not_of(' ')};
  for (size_t at = 0; (at = text.find(mark)) != StringRef::npos;) {
    line.text += text.take_front(at);
    const auto [position, rest] = text.substr(at + mark.size()).split(')');
    if (size_t number = 0; llvm::to_integer(position.split(':').first, number) && number > 0)
      line.ends = number;
    text = rest;
  }
  line.text += text;
  return line;
}

/// The nearest line, from the op's last upwards, that names it and lies outside its regions.
std::optional<size_t> firstLineOf(Operation *op, ArrayRef<Line> lines, size_t last) {
  for (size_t at = last + 1; at-- > 0;) {
    const StringRef text = StringRef(lines[at].text).ltrim();
    if (lines[at].indent > lines[last].indent)
      continue;
    if (at != last && lines[at].ends != 0)
      break;
    if (!StringRef("}])^").contains(text.front()) && text.contains(op->getName().stripDialect()))
      return at;
  }
  return std::nullopt;
}

} // namespace

Result<PrintedModule> printInCustomSyntax(const Program &program, ModuleOp module,
                                          Weights &weights) {
  STEPWELL_TRY(answer, program.run({"--allow-unregistered-dialect", "--mlir-print-debuginfo",
                                    "--mlir-print-local-scope"},
                                   numberedText(module, weights)));
  if (answer.exitCode != 0)
    return firstErrorIn(answer.log);
  const std::vector<Operation *> ops = opsByPosition(module);

  PrintedModule printed;
  std::vector<Line> lines;
  for (StringRef text : llvm::split(StringRef(answer.out).trim(), '\n')) {
    const Line &line = lines.emplace_back(withoutMarks(text));
    printed.text += line.text + "\n";
    if (line.ends == 0 || line.ends > ops.size() || StringRef(line.text).trim().empty())
      continue;
    if (auto first = firstLineOf(ops[line.ends - 1], lines, lines.size() - 1))
      printed.starts[ops[line.ends - 1]] = {*first + 1, lines[*first].indent};
  }
  if (!printed.starts.contains(module))
    return Error{program.name + " printed no module."};
  return printed;
}

} // namespace stepwell
