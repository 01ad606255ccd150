// Loads a model into a TensorFlow session.
#include "core/engine/tensorflow/import/Session.h"

#include "core/engine/tensorflow/import/GraphFile.h"
#include "core/engine/tensorflow/import/Initializer.h"

#include "tensorflow/cc/saved_model/loader.h"

#include <fcntl.h>
#include <unistd.h>

namespace stepwell {
namespace {

/// TensorFlow takes the path of a checkpoint for a pattern, and so finds nothing in "model [1]".
/// Such a folder is named by a descriptor instead.
absl::Status restoreCheckpoint(const tensorflow::MetaGraphDef &model, const std::string &folder,
                               std::unique_ptr<tensorflow::Session> &session) {
  const int descriptor = folder.find_first_of("[*?\\") == std::string::npos
                             ? -1
                             : open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0)
    return tensorflow::RestoreSession({}, model, folder, &session);
  absl::Status status = tensorflow::RestoreSession(
      {}, model, "/proc/self/fd/" + std::to_string(descriptor), &session);
  close(descriptor);
  return status;
}

/// tf.saved_model.save writes each weight of a Keras 3 model as two variables: the signatures read
/// one, and the checkpoint fills another, which the first initialises. Python loads them as one.
void joinTwinVariables(tensorflow::MetaGraphDef &model) {
  std::map<std::string, tensorflow::NodeDef *> nodes;
  for (tensorflow::NodeDef &node : *model.mutable_graph_def()->mutable_node())
    nodes[node.name()] = &node;
  const auto restore = nodes.find(nodeOf(model.saver_def().restore_op_name()));
  if (!model.has_object_graph_def() || restore == nodes.end())
    return;
  auto inputOf = [&](const tensorflow::NodeDef *node, int index,
                     const char *op) -> tensorflow::NodeDef * {
    const auto input =
        node && index < node->input_size() ? nodes.find(node->input(index)) : nodes.end();
    return input != nodes.end() && input->second->op() == op ? input->second : nullptr;
  };
  const std::set<std::string> restored(restore->second->input().begin(),
                                       restore->second->input().end());
  for (const auto &[name, node] : nodes) {
    tensorflow::NodeDef *filled = inputOf(node, 0, "VarHandleOp");
    tensorflow::NodeDef *read = inputOf(inputOf(node, 1, "ReadVariableOp"), 0, "VarHandleOp");
    if (node->op() == "AssignVariableOp" && filled && read && restored.contains(filled->name()) &&
        !restored.contains(read->name()))
      *filled->mutable_attr() = read->attr();
  }
}

} // namespace

Status toStatus(const absl::Status &status) {
  if (status.ok())
    return Done{};
  std::string_view message = status.message().substr(0, status.message().find('\n'));
  // Marks such as "{{function_node f}} " are for Python's stack traces.
  while (message.starts_with("{{") && message.find("}} ") != std::string_view::npos)
    message.remove_prefix(message.find("}} ") + 3);
  return Error{std::string(message)};
}

Result<std::unique_ptr<tensorflow::Session>> startSession(tensorflow::MetaGraphDef &model,
                                                          const std::string &folder) {
  for (tensorflow::NodeDef &node : *model.mutable_graph_def()->mutable_node()) {
    node.clear_device();
    node.mutable_attr()->erase("_class");
  }
  joinTwinVariables(model);
  narrowInitializer(model);
  tensorflow::SessionOptions options;
  options.config.set_allow_soft_placement(true);
  options.config.mutable_graph_options()->mutable_rewrite_options()->set_disable_meta_optimizer(
      true);
  std::unique_ptr<tensorflow::Session> session;
  STEPWELL_CHECK(toStatus(tensorflow::LoadMetagraphIntoSession(options, model, &session)));
  if (!folder.empty())
    STEPWELL_CHECK(toStatus(restoreCheckpoint(model, folder, session)));
  return session;
}

} // namespace stepwell
