// The standard output and error of the command line.
#pragma once

#include <ostream>
#include <string>

namespace stepwell {

/// While this exists, the stream goes to the descriptor a line at a time, with its control
/// characters spelled out. So no name in a model can recolour or rewrite a terminal.
class TerminalBuffer : public std::streambuf {
public:
  TerminalBuffer(std::ostream &stream, int descriptor)
      : stream(stream), before(stream.rdbuf(this)), descriptor(descriptor) {}
  ~TerminalBuffer() override { stream.rdbuf(before); }
  TerminalBuffer(const TerminalBuffer &) = delete;
  TerminalBuffer &operator=(const TerminalBuffer &) = delete;

  /// Flushes, and returns the errno of the first write that failed, or 0.
  int finish();

protected:
  int_type overflow(int_type letter) override;
  int sync() override;

private:
  std::ostream &stream;
  std::streambuf *before;
  int descriptor;
  std::string line;
  int fault = 0;
};

} // namespace stepwell
