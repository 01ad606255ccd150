// An engine that holds MLIR. With `--catalogue FILE`, as the build runs it, it lists its passes.
#include "core/engine/common/Engine.h"
#include "core/engine/process/Serve.h"

#include <fstream>

int main(int argc, char **argv) {
  using namespace stepwell;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() == 2 && arguments[0] == "--catalogue") {
    std::ofstream file(arguments[1], std::ios::binary);
    return makeEngine({})->catalogue().SerializeToOstream(&file) && file.flush() ? 0 : 1;
  }
  return serve(
      [&] { return std::bind_front(&Engine::answer, std::shared_ptr(makeEngine(arguments))); });
}
