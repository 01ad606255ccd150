// Small questions about the ops of a snapshot.
#include "core/ir/Ops.h"

#include "core/ir/Types.h"

#include <algorithm>
#include <map>

namespace stepwell {
namespace {

std::vector<NameCount> mostFrequentFirst(const std::map<std::string_view, uint32_t> &byKey) {
  std::vector<NameCount> counts;
  counts.reserve(byKey.size());
  for (auto [name, count] : byKey)
    counts.push_back({std::string(name), count});
  std::ranges::stable_sort(counts, std::greater{}, &NameCount::count);
  return counts;
}

} // namespace

std::vector<uint32_t> childrenOf(const proto::Snapshot &snapshot, uint32_t op) {
  std::vector<uint32_t> children;
  for (uint32_t child = op + 1; child < opAt(snapshot, op).end();
       child = opAt(snapshot, child).end())
    children.push_back(child);
  return children;
}

bool isBlockArgument(const proto::Snapshot &snapshot, uint32_t value) {
  const proto::Op &owner = opAt(snapshot, valueAt(snapshot, value).owner());
  return value >= owner.first_value() + owner.result_count();
}

std::string_view attributeOf(const proto::Snapshot &snapshot, uint32_t op, std::string_view name) {
  const auto &attributes = opAt(snapshot, op).attributes();
  for (int i = 0; i + 1 < attributes.size(); i += 2)
    if (stringAt(snapshot, attributes[i]) == name)
      return stringAt(snapshot, attributes[i + 1]);
  return {};
}

std::string_view symbolOf(const proto::Snapshot &snapshot, uint32_t op) {
  std::string_view name = attributeOf(snapshot, op, "sym_name");
  if (name.size() >= 2 && name.front() == '"')
    return name.substr(1, name.size() - 2);
  return name;
}

bool answersTo(const proto::Snapshot &snapshot, uint32_t function, std::string_view name) {
  return !name.empty() &&
         (symbolOf(snapshot, function) == name ||
          unquoted(attributeOf(snapshot, function, "tf_saved_model.exported_names")) == name);
}

std::string_view mainNodeOf(std::string_view name) {
  // Any other character shows that the name is not TensorFlow's, and its semicolons are its own.
  auto isOfNodes = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_./-:;").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (name.find(';') == std::string_view::npos || !std::ranges::all_of(name, isOfNodes))
    return name;
  name = name.substr(0, name.find_last_not_of(';') + 1);
  name.remove_prefix(name.rfind(';') + 1);
  return name.substr(0, name.find("/ReadVariableOp"));
}

std::vector<uint32_t> usersOf(const proto::Snapshot &snapshot, uint32_t op) {
  const proto::Op &definer = opAt(snapshot, op);
  auto isResult = [&](uint32_t value) {
    return value >= definer.first_value() && value < definer.first_value() + definer.result_count();
  };
  std::vector<uint32_t> users;
  for (uint32_t user = 0; user < opCount(snapshot); ++user)
    if (std::ranges::any_of(opAt(snapshot, user).operands(), isResult))
      users.push_back(user);
  return users;
}

std::vector<NameCount> countOps(const proto::Snapshot &snapshot, const std::vector<bool> &skipped) {
  std::vector<uint32_t> byId(snapshot.strings_size());
  for (uint32_t op = 1; op < opCount(snapshot); ++op)
    if (skipped.empty() || !skipped[op])
      ++byId[opAt(snapshot, op).name()];
  std::map<std::string_view, uint32_t> byName;
  for (uint32_t id = 0; id < byId.size(); ++id)
    if (byId[id] > 0)
      byName[stringAt(snapshot, id)] += byId[id];
  return mostFrequentFirst(byName);
}

std::vector<NameCount> countDialects(const proto::Summary &summary) {
  std::map<std::string_view, uint32_t> byDialect;
  for (const proto::Summary::OpKind &kind : summary.kinds())
    byDialect[dialectOf(kind.name())] += kind.count();
  return mostFrequentFirst(byDialect);
}

std::set<std::string> opsAndDialects(const proto::Snapshot &snapshot) {
  std::vector<bool> seen(snapshot.strings_size());
  std::set<std::string> names;
  for (const proto::Op &op : snapshot.ops())
    if (!seen[op.name()]) {
      seen[op.name()] = true;
      const std::string &name = stringAt(snapshot, op.name());
      names.insert({name, std::string(dialectOf(name))});
    }
  return names;
}

} // namespace stepwell
