// Files that were cut off or altered, the user's and the cache's.
#include "core/export/Export.h"
#include "core/formats/Cache.h"
#include "core/formats/Recognize.h"
#include "tests/unit/Workbench.h"

#include <fstream>

namespace fs = std::filesystem;

namespace stepwell {
namespace {

using DamagedFiles = Workbench;

TEST_F(DamagedFiles, BytecodeThatIsCutAnywhereIsCalledTruncated) {
  const StepPtr root = openText(R"(func.func @main() -> tensor<1xi32> {
    %0 = arith.constant dense_resource<aligned> : tensor<1xi32>
    return %0 : tensor<1xi32>
  }
  {-# dialect_resources: { builtin: { aligned: "0x400000004D000000" } } #-})");
  const std::string path = folder.path() / "model.mlirbc";
  OutputFiles outputs;
  must(exportModule(workspace, root, path, ModuleEncoding::Bytecode, outputs));
  must(outputs.commit());
  EXPECT_TRUE(recognize(path, Limits()));
  for (size_t size = fs::file_size(path) - 1; size >= 4; --size) {
    fs::resize_file(path, size);
    const Result<proto::ModelFile> file = recognize(path, Limits());
    ASSERT_FALSE(file) << size;
    EXPECT_NE(file.error().message.find("is truncated"), std::string::npos) << size;
  }
}

TEST_F(DamagedFiles, ACacheEntryIsMadeAgainOnlyIfItIsDamaged) {
  setenv("XDG_CACHE_HOME", folder.path().c_str(), /*overwrite=*/1);
  must(writeFile(modelPath, "source"));
  int fills = 0;
  auto open = [&] {
    return must(
        cachedCopy(modelPath, "test", [&] { return ++fills, Result<std::string>("whole"); }));
  };
  const fs::path copy = open(), entry = copy.parent_path().parent_path();
  const std::vector<std::function<void()>> damages{
      [&] { fs::resize_file(copy, 2); },
      [&] { fs::remove(copy); },
      [&] { fs::remove_all(copy.parent_path()); },
      [&] { fs::remove(entry / "source"); },
      [&] { std::ofstream(entry / "listing") << "other"; },
      [&] { std::ofstream(copy.parent_path() / "stray") << "other"; }};
  for (const auto &damage : damages) {
    const int before = fills;
    damage();
    EXPECT_EQ(must(readFile(open())), "whole");
    EXPECT_EQ(originOf(open()), modelPath);
    EXPECT_EQ(fills, before + 1);
  }
  unsetenv("XDG_CACHE_HOME");
}

} // namespace
} // namespace stepwell
