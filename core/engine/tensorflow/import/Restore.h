// Restores a SavedModel's checkpoint, whatever its folder is called.
#pragma once

#include "tensorflow/cc/saved_model/loader.h"

#include <fcntl.h>
#include <unistd.h>

namespace stepwell {

/// TensorFlow takes the path of a checkpoint for a pattern, and so finds nothing in "model [1]".
/// Such a folder is named by a descriptor instead.
inline absl::Status restoreCheckpoint(const tensorflow::MetaGraphDef &model,
                                      const std::string &folder,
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

} // namespace stepwell
