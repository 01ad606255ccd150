// Finds the dumps in a log of MLIR's pass manager. Pure functions of bytes, which may be any.
#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell {

struct LogHeader {
  bool before = false;
  bool failed = false;
  /// As a pipeline names it, or else its class.
  std::string pass;
  /// The function that the pass ran on, where the whole module is printed all the same: "@f".
  std::string ranOn;

  bool operator==(const LogHeader &) const = default;
};

/// Reads every spelling that MLIR has had for the line in front of a dump.
std::optional<LogHeader> parseLogHeader(std::string_view line);

/// A header, and the op that follows it.
struct LogSection {
  LogHeader header;
  uint64_t line = 0; ///< The header's, from 1.
  /// The bytes from the header's end to that of the IR. Other lines may lie among them.
  uint64_t offset = 0;
  uint64_t size = 0;
  uint64_t hash = 0;
  std::string op; ///< Empty if no op follows the header.
  std::string symbol;
  /// The op is closed: the log was not cut off within it.
  bool complete = false;
  /// The names of the modules nested in it.
  std::vector<std::string> innerModules;
  /// The diagnostics between the dump before and this one.
  std::vector<std::string> messages;
};

struct Log {
  std::vector<LogSection> sections;
  /// The diagnostics after the last dump.
  std::vector<std::string> lastMessages;
};

/// Holds one line at a time.
Log scanLog(std::istream &stream);

/// False for a lone dump with its header on top, which is an ordinary MLIR file.
bool isLog(std::istream &stream);

struct SectionText {
  std::string ir;
  uint64_t hash = 0;
};

/// A section's bytes without the lines that are not its IR.
SectionText irOf(std::string_view bytes);

} // namespace stepwell
