// An engine that runs as a child process.
#pragma once

#include "core/client/EngineClient.h"

#include <string>
#include <vector>

namespace stepwell {

/// Where the program of one of Stepwell's own engines lies.
std::string engineProgram(const std::string &engine);

/// The process ends with the last pointer to it, and also if this process dies. Starting does not
/// wait for the engine to be ready. A call that passes a limit on time or memory ends the process
/// and is Crashed; a module beyond the limits on size is refused.
Result<std::shared_ptr<EngineClient>> startProcessEngine(const std::string &name,
                                                         const std::string &program,
                                                         std::vector<std::string> words = {});

} // namespace stepwell
