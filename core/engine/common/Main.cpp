// An engine that holds MLIR.
#include "core/engine/common/Engine.h"
#include "core/engine/process/Serve.h"

int main(int argc, char **argv) {
  using namespace stepwell;
  return serve([&] {
    return std::bind_front(&Engine::dispatch, std::shared_ptr(makeEngine({argv + 1, argv + argc})));
  });
}
