// Protobuf sends a string that is not UTF-8, and then refuses the whole message on arrival.
#include "core/protocol/ValidText.h"

#include "core/base/Encoding.h"

#include <google/protobuf/message.h>
#include <utf8_validity.h>

namespace stepwell {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

/// One string field, or one element of a repeated one.
struct Place {
  const Message *message;
  const FieldDescriptor *field;
  int index;
  std::string text;
};

bool holdsText(const FieldDescriptor &field) {
  return field.type() == FieldDescriptor::TYPE_STRING;
}

/// A snapshot has millions of rows that hold only numbers.
bool mayHoldText(const google::protobuf::Descriptor &type) {
  for (int i = 0; i < type.field_count(); ++i)
    if (holdsText(*type.field(i)) || type.field(i)->message_type() != nullptr)
      return true;
  return false;
}

// NOLINTNEXTLINE(misc-no-recursion): the messages of the protocol are only a few levels deep.
void findInvalid(const Message &message, std::vector<Place> &found) {
  const google::protobuf::Reflection &access = *message.GetReflection();
  std::vector<const FieldDescriptor *> fields;
  access.ListFields(message, &fields);
  for (const FieldDescriptor *field : fields) {
    const bool nested = field->message_type() != nullptr && mayHoldText(*field->message_type());
    const bool repeated = field->is_repeated();
    const int count = repeated ? access.FieldSize(message, field) : 1;
    for (int i = 0; nested && i < count; ++i)
      findInvalid(repeated ? access.GetRepeatedMessage(message, field, i)
                           : access.GetMessage(message, field),
                  found);
    for (int i = 0; holdsText(*field) && i < count; ++i) {
      std::string copy;
      const std::string &text = repeated
                                    ? access.GetRepeatedStringReference(message, field, i, &copy)
                                    : access.GetStringReference(message, field, &copy);
      if (!utf8_range::IsStructurallyValid(text))
        found.push_back({&message, field, i, validUtf8(text)});
    }
  }
}

} // namespace

void makeTextValid(Message &message) {
  std::vector<Place> found;
  findInvalid(message, found);
  for (Place &place : found) {
    // NOLINTNEXTLINE(*-const-cast): it is a part of `message`.
    auto *owner = const_cast<Message *>(place.message);
    if (place.field->is_repeated())
      owner->GetReflection()->SetRepeatedString(owner, place.field, place.index, place.text);
    else
      owner->GetReflection()->SetString(owner, place.field, place.text);
  }
}

std::optional<std::string> firstInvalidText(const Message &message) {
  std::vector<Place> found;
  findInvalid(message, found);
  return found.empty() ? std::nullopt : std::optional(found.front().text);
}

} // namespace stepwell
