// Tells whether a file of MLIR bytecode is whole. The file is a magic number, a version, the name
// of its producer, and sections that each start with their kind and length.
#include "core/formats/Bytecode.h"

#include <bit>
#include <bitset>
#include <filesystem>
#include <format>
#include <fstream>

namespace stepwell {
namespace {

constexpr int magicSize = 4;
constexpr unsigned alignedFlag = 0x80;
/// Strings, dialects, attributes, their offsets and the IR; and from version 5 on, properties.
constexpr unsigned neededKinds = 0b11111, propertiesKind = 8, firstWithProperties = 5;

/// The trailing zeros of the first byte count the bytes that follow.
uint64_t readVarint(std::istream &file) {
  const auto first = static_cast<uint8_t>(file.get());
  const int more = std::countr_zero(first);
  uint64_t rest = 0;
  file.read(reinterpret_cast<char *>(&rest), more);
  return more == 8 ? rest : (rest << 8U | first) >> (more + 1);
}

bool isTruncated(std::istream &file, uint64_t size) {
  const uint64_t version = readVarint(file.ignore(magicSize));
  file.ignore(std::numeric_limits<std::streamsize>::max(), '\0');
  std::bitset<alignedFlag> missing(neededKinds);
  missing[propertiesKind] = version >= firstWithProperties;
  while (file.peek() != EOF) {
    const auto kind = static_cast<unsigned>(file.get());
    const uint64_t length = readVarint(file);
    const uint64_t alignment = (kind & alignedFlag) != 0 ? readVarint(file) : 1;
    if (!file)
      return true;
    // Other damage is for MLIR's reader to name.
    if (!std::has_single_bit(alignment))
      return false;
    const uint64_t start = (static_cast<uint64_t>(file.tellg()) + alignment - 1) & ~(alignment - 1);
    if (start > size || length > size - start)
      return true;
    file.seekg(static_cast<std::streamoff>(start + length));
    missing.reset(kind & ~alignedFlag);
  }
  return missing.any();
}

} // namespace

Status refuseTruncatedBytecode(proto::ModelFile &model) {
  if (model.text())
    return Done{};
  const std::string &path = model.path();
  std::error_code fault;
  const uint64_t size = std::filesystem::file_size(path, fault);
  std::ifstream file(path, std::ios::binary);
  if (fault || !isTruncated(file, size))
    return Done{};
  return Error{std::format("{} is truncated or damaged MLIR bytecode: it ends after {} bytes, "
                           "before its last section does. Copy or export it again.",
                           path, size)};
}

} // namespace stepwell
