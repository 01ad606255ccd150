// The bracket scanner.
#include "core/base/Brackets.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

namespace stepwell {
namespace {

TEST(Brackets, SkipsWhatOnlyLooksLikeABracket) {
  for (const std::string_view text :
       {R"x((a, "(\"]", b))x", "(a, (i32) -> i32, b)", "<a, (d0) -> (d0), b>", "{a, (d0 <= 3), b}",
        "[a, (d0 >= 0), b]", "[a, (x < y), b]", "{a, // }, (\n x, b}", "{a, '}', b}"}) {
    const Bracketed found = scanBrackets(text, 0);
    EXPECT_EQ(found.close, text.size() - 1) << text;
    EXPECT_EQ(found.commas, (std::vector<size_t>{2, text.size() - 4})) << text;
  }
}

TEST(Brackets, SaysWhenTheTextEndsFirst) {
  EXPECT_EQ(scanBrackets("(a, [b]", 0).close, std::string_view::npos);
  EXPECT_EQ(scanBrackets("(\"a)\\", 0).close, std::string_view::npos);
  EXPECT_EQ(endOfBrackets("x(a, [b]", 1), 8U);
  EXPECT_EQ(endOfBrackets("x(a, [b])y", 5), 8U);
}

TEST(Brackets, AgreesWithTheTreeThatATextWasMadeFrom) {
  std::mt19937 random(15);
  for (int round = 0; round < 500; ++round) {
    std::string text = "(", closers = ")";
    std::vector<size_t> commas;
    size_t deepest = 1;
    while (!closers.empty()) {
      const unsigned choice = text.size() > 200 ? 0 : random() % 7;
      if (choice < 2) {
        text += closers.back();
        closers.pop_back();
      } else if (choice < 4) {
        const size_t kind = random() % 4;
        text += "([{<"[kind];
        closers += ")]}>"[kind];
        deepest = std::max(deepest, closers.size());
      } else if (choice == 4) {
        if (closers.size() == 1)
          commas.push_back(text.size());
        text += ',';
      } else {
        text += std::array{"x", " -> ", R"x("],(\"")x", " <= "}[random() % 4];
      }
    }
    const Bracketed found = scanBrackets(text + ", (more)", 0);
    ASSERT_EQ(found.close, text.size() - 1) << text;
    ASSERT_EQ(found.commas, commas) << text;
    ASSERT_EQ(nestingDepth(text), deepest) << text;
  }
}

} // namespace
} // namespace stepwell
