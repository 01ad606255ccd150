// The inputs and outputs of a compiled program, and the user's arrays for them.
#pragma once

#include "core/base/Limits.h"
#include "core/base/Note.h"
#include "core/base/Result.h"
#include "core/evaluate/Arrays.h"
#include "core/protocol/Snapshot.pb.h"

#include <optional>

namespace stepwell {

struct Port {
  /// Name, type and shape, and the data once it is known.
  proto::Array array;
  /// It is an input with an initial value, or the new value of one.
  bool state = false;
};

struct Ports {
  std::vector<Port> inputs, outputs;
};

/// From the memory plan of a step that has reached the llvm dialect.
Result<Ports> portsOf(const proto::Snapshot &snapshot);

struct GivenArray {
  proto::Array array;
  /// "x in data.npz"
  std::string source;
};
using GivenArrays = std::vector<std::optional<GivenArray>>;

enum class PortRole : uint8_t { Input, Output };

/// By port, the array that the files hold for it. Each is FILE or NAME=FILE. A .npy file without a
/// name serves the first port that has none yet. A key of a .npz file is a port's name, or its
/// position as in0, out0 or arr_0.
Result<GivenArrays> readGiven(const std::vector<std::string> &files, const std::vector<Port> &ports,
                              PortRole role, Notes &notes, const Limits &limits);

} // namespace stepwell
