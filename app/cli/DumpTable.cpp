// The modules and steps of a dump, for `stepwell inspect`.
#include "app/cli/DumpTable.h"

#include "app/cli/Output.h"
#include "core/base/Text.h"

#include <format>

namespace stepwell {

proto::DumpReport reportDump(const OpenDump &dump) {
  proto::DumpReport report;
  for (const DumpModule &module : dump.dump.modules) {
    proto::DumpReport::Module &row = *report.add_modules();
    row.set_name(module.name);
    row.set_steps(module.steps.size());
  }
  report.set_module(dump.module->name);
  for (const DumpStep &step : dump.module->steps) {
    proto::DumpReport::Step &row = *report.add_steps();
    row.set_pass(step.name);
    row.set_stage(step.stage);
    row.set_failed(step.failed);
    for (const proto::Diagnostic &message : step.messages)
      row.add_messages(message.message());
  }
  return report;
}

std::string dumpTable(const proto::DumpReport &report) {
  std::string table;
  if (report.modules_size() > 1) {
    table += "\nModules, to choose with --signature\n";
    for (const proto::DumpReport::Module &module : report.modules())
      table += std::format("  {} {:>9}  {}\n", module.name() == report.module() ? '*' : ' ',
                           counted(module.steps(), "step"), module.name());
  }
  table += "\nSteps, to branch off with --from\n";
  std::string stage;
  for (int number = 0; number < report.steps_size(); ++number) {
    const proto::DumpReport::Step &step = report.steps(number);
    if (std::exchange(stage, step.stage()) != step.stage() && !stage.empty())
      table += "  " + stage + '\n';
    table += std::format("{:>6}  {}{}\n", number, step.pass(), step.failed() ? " (failed)" : "");
    if (step.failed())
      table += paragraph(step.messages(0), 10);
  }
  return table;
}

} // namespace stepwell
