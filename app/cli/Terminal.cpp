// The standard output and error of the command line.
#include "app/cli/Terminal.h"

#include "core/base/Descriptors.h"
#include "core/base/Printable.h"

#include <cerrno>
#include <utility>

namespace stepwell {

int TerminalBuffer::finish() {
  sync();
  return fault;
}

TerminalBuffer::int_type TerminalBuffer::overflow(int_type letter) {
  if (letter != traits_type::eof())
    line += traits_type::to_char_type(letter);
  if (letter == '\n')
    sync();
  return traits_type::not_eof(letter);
}

int TerminalBuffer::sync() {
  const std::string text = printable(std::exchange(line, {}), "\n\t");
  if (fault == 0 && !writeAll(descriptor, text))
    fault = errno;
  return 0;
}

} // namespace stepwell
