// Connects the marks of stepwell-mark-layers to the runtime's clock.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace stepwell {

/// Makes each mark pass its layer's number to the runtime, and returns the layers' names by number.
/// Nothing if the pass has not run.
std::optional<std::vector<std::string>> numberLayers(llvm::Module &module);

} // namespace stepwell
