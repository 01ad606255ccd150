// Loads a model into a TensorFlow session.
#include "core/engine/tensorflow/import/Session.h"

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

} // namespace

Status toStatus(const absl::Status &status) {
  if (status.ok())
    return Done{};
  return Error{std::string(status.message().substr(0, status.message().find('\n')))};
}

Result<std::unique_ptr<tensorflow::Session>> startSession(tensorflow::MetaGraphDef &model,
                                                          const std::string &folder) {
  for (tensorflow::NodeDef &node : *model.mutable_graph_def()->mutable_node()) {
    node.clear_device();
    node.mutable_attr()->erase("_class");
  }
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
