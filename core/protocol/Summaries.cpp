// The rules by which a module's summary is made, which all engines and the app share.
#include "core/protocol/Summaries.h"

#include "core/protocol/Conventions.h"

#include <charconv>
#include <map>

namespace stepwell {

size_t countElidedConstants(std::string_view text) {
  size_t count = 0;
  for (const std::string_view mark :
       {"dense_resource<__elided__", "opaque<\"elided", R"(opaque<"_", "0xDEADBEEF">)"})
    for (size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at + 1))
      ++count;
  return count;
}

bool marksMissingConstant(std::string_view name, std::string_view value) {
  return name == fromElidedAttribute || (name == "elided" && value == "true") ||
         countElidedConstants(value) > 0;
}

double leastBytes(const proto::Type &type, std::string_view element) {
  const std::string_view width =
      element.substr(std::min(element.find_first_of("123456789"), element.size()));
  unsigned bits = 8;
  std::from_chars(width.data(), width.data() + width.size(), bits);
  double size = std::max(bits, 8U) / 8.0 * (element.starts_with("complex") ? 2 : 1);
  for (const int64_t length : type.shape()) {
    if (length == 0)
      return 0;
    size *= length < 0 ? 1 : static_cast<double>(length);
  }
  return size;
}

proto::Summary summaryOf(const proto::Snapshot &snapshot) {
  auto stringAt = [&](uint32_t id) -> const std::string & {
    return snapshot.strings(static_cast<int>(id));
  };
  auto typeAt = [&](uint32_t id) -> const proto::Type & {
    return snapshot.types(static_cast<int>(id));
  };
  auto typeOf = [&](uint32_t value) -> const proto::Type & {
    return typeAt(snapshot.values(static_cast<int>(value)).type());
  };
  auto isTensor = [&](uint32_t value) { return typeOf(value).kind() == proto::Type::TENSOR; };

  proto::Summary summary;
  summary.set_op_count(snapshot.ops_size());
  summary.set_text_only(snapshot.text_only());
  summary.set_digest(std::hash<std::string>()(snapshot.text()));
  summary.set_lacks_constants(countElidedConstants(snapshot.text()) > 0);
  std::map<std::string_view, proto::Summary::OpKind> kinds;
  std::vector<uint32_t> depths;
  for (const proto::Op &op : snapshot.ops()) {
    const std::string &name = stringAt(op.name());
    depths.push_back(op.parent() < 0 ? 0 : depths[op.parent()] + 1);
    summary.set_depth(std::max(summary.depth(), depths.back()));
    for (int i = 0; i < op.attributes_size(); i += 2)
      if (marksMissingConstant(stringAt(op.attributes(i)), stringAt(op.attributes(i + 1))))
        summary.set_lacks_constants(true);
    if (op.parent() < 0)
      continue;
    bool onTensors = std::ranges::any_of(op.operands(), isTensor);
    for (uint32_t i = 0; i < op.result_count() + op.argument_count(); ++i) {
      const proto::Type &type = typeOf(op.first_value() + i);
      onTensors |= type.kind() == proto::Type::TENSOR;
      const double bytes = leastBytes(type, stringAt(typeAt(type.element()).text()));
      if (proto::Summary::LargestValue &largest = *summary.mutable_largest();
          bytes > largest.bytes()) {
        largest.set_bytes(bytes);
        largest.set_type(stringAt(type.text()));
        largest.set_op(name);
        largest.set_layer(stringAt(op.layer()));
      }
    }
    proto::Summary::OpKind &kind = kinds[name];
    kind.set_count(kind.count() + 1);
    kind.set_on_tensors(kind.on_tensors() || onTensors);
  }
  for (auto &[name, kind] : kinds) {
    kind.set_name(name);
    *summary.add_kinds() = std::move(kind);
  }
  return summary;
}

} // namespace stepwell
