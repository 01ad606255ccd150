// Links a model's object file into a program or a shared library, with lld as a library.
#include "core/engine/upstream/emit/Link.h"

#include "core/base/Files.h"
#include "core/engine/upstream/emit/Files.h"

#include "lld/Common/Driver.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ELFObjectFile.h"

#include <filesystem>
#include <vector>

LLD_HAS_DRIVER(elf)

namespace stepwell {
namespace {

std::filesystem::path kitFolder() { return installRoot() / "lib" / "stepwell"; }

Error missingPart(const std::string &path) {
  return emitFailure("Stepwell's installation lacks " + path +
                     ", which programs are linked with. Build or install it again.");
}

bool defines(const llvm::object::Binary &binary, llvm::StringRef name) {
  if (const auto *archive = llvm::dyn_cast<llvm::object::Archive>(&binary))
    return llvm::any_of(archive->symbols(),
                        [&](const auto &symbol) { return symbol.getName() == name; });
  const auto *library = llvm::dyn_cast<llvm::object::ELFObjectFileBase>(&binary);
  return library && llvm::any_of(library->getDynamicSymbolIterators(), [&](const auto &symbol) {
           return llvm::expectedToOptional(symbol.getName()) == name;
         });
}

Status linkWithKit(const std::string &object, const std::string &result,
                   std::vector<std::string> words, std::initializer_list<const char *> parts) {
  words.insert(words.begin(),
               {"ld.lld", "--gc-sections", "--as-needed", "--threads=1", "-znoexecstack", "-o",
                std::filesystem::absolute(result), std::filesystem::absolute(object)});
  for (const char *part : parts) {
    words.push_back(kitFolder() / part);
    if (!llvm::sys::fs::exists(words.back()))
      return missingPart(words.back());
  }
  std::vector<const char *> arguments;
  arguments.reserve(words.size());
  for (const std::string &word : words)
    arguments.push_back(word.c_str());

  std::string log;
  llvm::raw_string_ostream out(log);
  if (lld::lldMain(arguments, out, out, {{lld::Gnu, &lld::elf::link}}).retCode == 0)
    return Done{};
  std::string message = "Linking failed. A program can call only functions of its own module and "
                        "of the C library.";
  // The lines that start so say where in a temporary file each symbol is used.
  for (const llvm::StringRef line : llvm::split(log, '\n'))
    if (!line.empty() && !line.starts_with(">>>"))
      message += "\n" + line.str();
  return emitFailure(message);
}

} // namespace

Result<bool> kitDefines(const char *part, const std::string &symbol) {
  const std::string path = kitFolder() / part;
  const auto file = llvm::expectedToOptional(llvm::object::createBinary(path));
  if (!file)
    return missingPart(path);
  return defines(*file->getBinary(), symbol);
}

Status linkProgram(const std::string &object, const std::string &program) {
  return linkWithKit(object, program, {"--pie", "--dynamic-linker=/lib64/ld-linux-x86-64.so.2"},
                     {"Scrt1.o", "crti.o", "libstepwell_runtime.a", "libbuiltins.a", "libm.so",
                      "libc.so", "crtn.o"});
}

Status linkLibrary(const std::string &object, const std::string &library) {
  return linkWithKit(object, library,
                     {"--shared", "--no-undefined", "--undefined=stepwell_pool_run",
                      "-Bsymbolic-functions",
                      "--soname=" + std::filesystem::path(library).filename().string()},
                     {"libstepwell_runtime.a", "libbuiltins.a", "libm.so", "libc.so"});
}

} // namespace stepwell
