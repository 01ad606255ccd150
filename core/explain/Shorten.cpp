// Makes a pass's message fit to read.
#include "core/explain/Shorten.h"

#include "core/base/Text.h"
#include "core/ir/Types.h"

#include <format>

namespace stepwell {

std::string shortened(std::string_view message) {
  constexpr size_t mostItems = 6, longest = 500;
  std::string text;
  for (size_t at = 0; at < message.size(); ++at) {
    const bool continues = (message[at] & 0xC0) == 0x80;
    if (text.size() >= longest && !continues)
      return text + " ...";
    text += message[at];
    if (message[at] != '(' && message[at] != '[')
      continue;
    if (const auto items = listItems(message.substr(at)); items.size() > mostItems) {
      text += std::format("{}, {}, and {} more", shortened(items[0]), shortened(items[1]),
                          items.size() - 2);
      at = items.back().data() + items.back().size() - message.data() - 1;
    }
  }
  return std::string(trimmed(text));
}

} // namespace stepwell
