// The one way of writing files: what it refuses, what it writes through, and what it keeps.
#include "core/base/OutputFiles.h"

#include "core/base/Files.h"
#include "tests/unit/Workbench.h"

#include <fcntl.h>
#include <format>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace stepwell {
namespace {

class Outputs : public testing::Test {
protected:
  std::string at(const std::string &name) const { return folder.path() / name; }

  std::string make(const std::string &name, std::string_view content = "old") const {
    must(writeFile(at(name), content));
    return at(name);
  }

  size_t entries() const { return std::distance(fs::directory_iterator(folder.path()), {}); }

  ScratchFolder folder = must(ScratchFolder::temporary());
};

TEST_F(Outputs, RefusesAnInputUnderAnyName) {
  const std::string model = make("model");
  fs::create_symlink("model", at("soft"));
  fs::create_hard_link(model, at("hard"));
  fs::create_directory(at("inner"));
  const int descriptor = open(model.c_str(), O_WRONLY | O_APPEND);
  OutputFiles outputs({{model, InputRole::Model}});
  for (const std::string &name : {model, at("soft"), at("hard"), at("inner/../model"),
                                  at("absent/../model"), std::format("/dev/fd/{}", descriptor)})
    EXPECT_FALSE(outputs.addContent(name, "new")) << name;
  close(descriptor);
  must(outputs.commit());
  EXPECT_EQ(must(readFile(model)), "old");
}

TEST_F(Outputs, ChangesNothingBeforeTheCommit) {
  const std::string old = make("old");
  {
    OutputFiles outputs;
    must(outputs.addContent(at("fresh"), "new"));
    must(outputs.addContent(old, "new"));
    EXPECT_EQ(outputs.replaced(), std::vector{old});
  }
  EXPECT_EQ(must(readFile(old)), "old");
  EXPECT_EQ(entries(), 1U);
}

TEST_F(Outputs, WritesThroughLinksEvenIfTheyDangle) {
  make("real");
  fs::create_symlink("real", at("link"));
  fs::create_symlink("absent", at("dangling"));
  for (const auto &[link, target] : {std::pair("link", "real"), {"dangling", "absent"}}) {
    must(writeFile(at(link), "new"));
    EXPECT_TRUE(fs::is_symlink(at(link)));
    EXPECT_EQ(must(readFile(at(target))), "new");
  }
  fs::create_symlink("loop", at("loop"));
  EXPECT_FALSE(writeFile(at("loop"), "new"));

  OutputFiles outputs;
  must(outputs.addContent(at("real"), "one"));
  EXPECT_FALSE(outputs.addContent(at("link"), "other"));
}

TEST_F(Outputs, WritesIntoAFifoAndAppendsToADescriptor) {
  ASSERT_EQ(mkfifo(at("fifo").c_str(), 0600), 0);
  const int reader = open(at("fifo").c_str(), O_RDONLY | O_NONBLOCK);
  must(writeFile(at("fifo"), "new"));
  std::string got(3, '\0');
  EXPECT_EQ(read(reader, got.data(), got.size()), 3);
  EXPECT_EQ(got, "new");
  EXPECT_TRUE(fs::is_fifo(at("fifo")));
  close(reader);

  const int log = open(make("log").c_str(), O_WRONLY | O_APPEND);
  must(writeFile(std::format("/dev/fd/{}", log), " and new"));
  close(log);
  EXPECT_EQ(must(readFile(at("log"))), "old and new");
}

TEST_F(Outputs, AStreamThatFailsLeavesTheOtherFiles) {
  OutputFiles outputs;
  must(outputs.addContent(make("first"), "new"));
  must(outputs.addContent("/dev/full", "new"));
  EXPECT_FALSE(outputs.commit());
  EXPECT_EQ(must(readFile(at("first"))), "old");
}

TEST_F(Outputs, KeepsPermissions) {
  const auto mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  fs::permissions(make("private"), mode);
  make("private", "new");
  EXPECT_EQ(fs::status(at("private")).permissions(), mode);
}

} // namespace
} // namespace stepwell
