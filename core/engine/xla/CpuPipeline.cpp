// Runs XLA's optimizer for the CPU, and keeps what each of its passes made. XLA has no hook between
// passes, so it is told to dump, and the module's own record says which file is whose.
#include "core/engine/xla/CpuPipeline.h"

#include "core/base/Files.h"
#include "core/engine/xla/Opaque.h"

#include "xla/debug_options_flags.h"
#include "xla/service/cpu/cpu_compiler.h"
#include "xla/tsl/platform/env.h"

namespace stepwell::hlo {

static Result<std::vector<PassRecord>> readRecords(const xla::HloModuleMetadataProto &metadata) {
  std::set<std::string> pipelines{"pipeline-start"};
  for (const xla::HloPassMetadata &pass : metadata.pass_metadata())
    pipelines.insert(pass.pipeline_name());
  std::vector<PassRecord> records;
  for (const xla::HloPassMetadata &pass : metadata.pass_metadata()) {
    if (pipelines.contains(pass.pass_name()))
      continue;
    PassRecord &record = records.emplace_back(pass.pass_name());
    std::ranges::replace_if(
        record.name, [](unsigned char letter) { return !std::isalnum(letter) && letter != '_'; },
        '-');
    record.ms = std::max(
        0.0, static_cast<double>(pass.end_timestamp_usec() - pass.start_timestamp_usec()) / 1000);
    for (const std::string &file : pass.dump_filenames())
      if (file.ends_with(".txt") &&
          !tsl::ReadFileToString(tsl::Env::Default(), file, &record.text.emplace()).ok())
        return Error{"XLA's dump of a pass cannot be read. The temporary folder may be full."};
  }
  return records;
}

Result<std::vector<PassRecord>> runCpuPipeline(const Module &module) {
  STEPWELL_TRY(folder, ScratchFolder::temporary());

  xla::HloModuleConfig config = module.hlo->config();
  xla::DebugOptions options = xla::DefaultDebugOptionsIgnoringFlags();
  options.set_xla_dump_to(folder.path().string());
  options.set_xla_dump_hlo_pass_re(".*");
  options.set_xla_dump_hlo_as_text(true);
  options.set_xla_dump_hlo_as_long_text(true);
  config.set_debug_options(options);
  STEPWELL_TRY(copy, opaqueCopy(module));
  copy->set_config(config);
  const auto optimized = xla::cpu::CpuCompiler().RunHloPasses(std::move(copy), nullptr, {});
  if (!optimized.ok())
    return Error{
        std::format("XLA's optimizer refuses the module: {}", optimized.status().message())};
  return readRecords((*optimized)->metadata()->proto());
}

} // namespace stepwell::hlo
