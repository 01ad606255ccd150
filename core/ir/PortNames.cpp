// The names that a model gives to the arguments and results of a function.
#include "core/ir/PortNames.h"

#include "core/base/Text.h"
#include "core/ir/Types.h"
#include "core/protocol/Conventions.h"

namespace stepwell {

std::string portName(const proto::Snapshot &snapshot, uint32_t function, PortSide side,
                     size_t position) {
  const bool input = side == PortSide::Input;
  const auto attributes =
      listItems(attributeOf(snapshot, function, input ? "arg_attrs" : "res_attrs"));
  if (position < attributes.size())
    for (const char *key :
         {nameAttribute, "tf_saved_model.index_path", "tf_saved_model.bound_input"})
      if (const std::string_view text = dictionaryValue(attributes[position], key); !text.empty())
        return unquoted(text);
  const std::string_view entry = attributeOf(snapshot, function, "tf.entry_function");
  const std::vector<std::string> nodes =
      split(unquoted(dictionaryValue(entry, input ? "inputs" : "outputs")), ',');
  return position < nodes.size() ? nodes[position] : "";
}

} // namespace stepwell
