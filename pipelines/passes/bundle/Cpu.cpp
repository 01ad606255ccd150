// The processor that code is made for, as LLVM describes it.
#include "pipelines/passes/bundle/Cpu.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/ARMTargetParser.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

#include <mutex>

using namespace llvm;

namespace stepwell {
namespace {

void registerTargets() {
  static std::once_flag once;
  std::call_once(once, [] {
    InitializeAllTargetInfos();
    InitializeAllTargets();
    InitializeAllTargetMCs();
    InitializeAllAsmPrinters();
    InitializeAllAsmParsers();
  });
}

Triple hostTriple() {
  Triple triple(sys::getProcessTriple());
  triple.setVendor(Triple::UnknownVendor);
  return triple;
}

/// A plain "arm" takes its version from the CPU, and Cortex-M runs only Thumb code.
Status completeArm(Triple &triple, const std::string &cpu) {
  const ARM::ArchKind kind =
      cpu.empty() ? ARM::parseArch(triple.getArchName()) : ARM::parseCPUArch(cpu);
  if (kind != ARM::ArchKind::INVALID) {
    const bool micro = ARM::parseArchProfile(ARM::getArchName(kind)) == ARM::ProfileKind::M;
    triple.setArchName((micro || triple.isThumb() ? "thumb" : "arm") + ARM::getSubArch(kind).str());
  } else if (cpu.empty()) {
    return Error{"The triple '" + triple.getArchName().str() +
                 "' does not say which Arm processor. Name one, as in --cpu cortex-m4."};
  }
  if (triple.getEnvironment() == Triple::UnknownEnvironment && triple.isOSBinFormatELF())
    triple = Triple(triple.getArchName(), "unknown", triple.isOSLinux() ? "linux" : "none",
                    triple.isOSLinux() ? "gnueabi" : "eabi");
  return Done{};
}

Result<Triple> parseTriple(const std::string &text, const std::string &cpu) {
  if (text.empty())
    return hostTriple();
  Triple triple(Triple::normalize(text));
  // Weights are stored little-endian, which rules out the other forms of these three.
  if (!is_contained({Triple::x86_64, Triple::aarch64, Triple::arm, Triple::thumb},
                    triple.getArch()))
    return Error{
        "'" + text +
        "' is not a triple that Stepwell makes code for. It knows x86-64, AArch64 and "
        "32-bit Arm, as in x86_64-linux-gnu, aarch64-linux-gnu and thumbv7em-none-eabihf."};
  if (triple.isARM() || triple.isThumb())
    STEPWELL_CHECK(completeArm(triple, cpu));
  return triple;
}

Status checkCpu(const Target &target, const Triple &triple, const std::string &cpu) {
  const std::unique_ptr<MCSubtargetInfo> any(target.createMCSubtargetInfo(triple.str(), "", ""));
  if (!any->isCPUStringValid(cpu)) {
    std::vector<StringRef> names;
    for (const SubtargetSubTypeKV &known : any->getAllProcessorDescriptions())
      names.emplace_back(known.Key);
    std::ranges::stable_sort(names, {}, [&](StringRef name) { return name.edit_distance(cpu); });
    return Error{"There is no CPU '" + cpu + "' for " + triple.str() +
                 ". The nearest names: " + join(ArrayRef(names).take_front(4), ", ") +
                 ". A CPU of another architecture needs --triple too."};
  }
  const std::unique_ptr<MCSubtargetInfo> chosen(
      target.createMCSubtargetInfo(triple.str(), cpu, ""));
  if (triple.isX86() && !chosen->checkFeatures("+64bit"))
    return Error{"The CPU '" + cpu + "' cannot run 64-bit code. The oldest that can is x86-64."};
  return Done{};
}

} // namespace

Result<std::unique_ptr<TargetMachine>> machineFor(const std::string &triple, const std::string &cpu,
                                                  bool staticRelocations) {
  registerTargets();
  STEPWELL_TRY(parsed, parseTriple(triple, cpu));
  std::string problem;
  const Target *target = TargetRegistry::lookupTarget(parsed, problem);
  if (!target)
    return Error{"LLVM cannot make code for " + parsed.str() + ": " + problem};

  std::string name = cpu.empty() && parsed.isX86() ? "x86-64" : cpu;
  SubtargetFeatures features;
  if (cpu == "native" || (cpu.empty() && triple.empty())) {
    if (parsed.getArch() != hostTriple().getArch())
      return Error{"The CPU 'native' is this machine's, which does not run " + parsed.str() + "."};
    name = sys::getHostCPUName();
    for (const auto &feature : sys::getHostCPUFeatures())
      features.AddFeature(feature.getKey(), feature.getValue());
  } else if (!name.empty()) {
    STEPWELL_CHECK(checkCpu(*target, parsed, name));
  }
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(parsed, name, features.getString(), TargetOptions(),
                                  staticRelocations ? Reloc::Static : Reloc::PIC_));
}

} // namespace stepwell
