// A model that comes from the standard input, or from another open descriptor.
#pragma once

#include "app/cli/Arguments.h"
#include "core/base/Files.h"

#include <vector>

namespace stepwell {

/// Engines read a model by its path, and more than once. So `-`, /dev/stdin and /dev/fd/N are read
/// into files that last as long as this.
class PipedModel {
public:
  /// Points the model of `arguments` at the copies, if it needs any.
  Status read(Arguments &arguments);

  /// The error, with the names that the user gave in place of those of the copies.
  Error inUsersTerms(Error error) const;

private:
  struct Copy {
    ScratchFolder folder;
    std::string path, name;
  };
  std::vector<Copy> copies;
};

} // namespace stepwell
