// Text as people save and paste it, shapes as they type them, and split files.
#include "core/base/PlainText.h"

#include "core/base/MlirWords.h"
#include "core/formats/InputSpec.h"
#include "core/formats/SplitFile.h"

#include <gtest/gtest.h>

#include <random>

namespace stepwell {
namespace {

std::string plain(std::string bytes) {
  const Result<std::string> text = plainText(std::move(bytes), "FILE");
  return text ? *text : text.error().message;
}

std::string utf16(std::u16string_view text, bool bigEndian) {
  std::string bytes;
  for (const char16_t unit : text)
    for (const bool high : {bigEndian, !bigEndian})
      bytes += static_cast<char>(high ? unit >> 8 : unit & 0xFF);
  return bytes;
}

TEST(PlainText, ReadsEveryEncodingAndLineEnd) {
  const std::string expected = "module {\n  \"é€😀\"\n}\n";
  for (const bool bigEndian : {false, true}) {
    EXPECT_EQ(plain(utf16(u"\uFEFFmodule {\r\n  \"é€😀\"\r\n}\r\n", bigEndian)), expected);
    // Only the mark makes it UTF-16.
    const std::string unmarked = utf16(u"module {\n}\n", bigEndian);
    EXPECT_EQ(plain(unmarked), unmarked);
  }
  EXPECT_EQ(plain("\xEF\xBB\xBF" + expected), expected);
  EXPECT_EQ(plain("a\rb\r"), "a\nb\n");
  EXPECT_EQ(plain("a\r\r\nb\r\n"), "a\nb\n");
}

TEST(PlainText, LeavesCodeAtItsLine) {
  for (const char *text : {
           "It fails:\n```mlir\nmodule {\n}\n```\nWhy?\n",
           "\n~~~\nmodule {\n}\n",
           "$ cat \\\n  a.mlir\nmodule {\n}\n$ ",
           "```console\n(env) ann@box:~/work$ cat a\nmodule {\n}\n```",
           "\n[ann@box work]$ cat a\nmodule {\n}\n",
           "\nann@mac work % cat a\nmodule {\n}\n",
           "\nPS C:\\work> type a\nmodule {\n}\nPS C:\\work>",
           "\n>>> print(lowered.as_text())\nmodule {\n}\n>>> ",
           "\n```\nmodule {\n}\n```\nRun:\n```sh\nmlir-opt a\n```\n",
           "\n\nmodule {\n}\n```\n",
       })
    EXPECT_EQ(plain(text), "\n\nmodule {\n}\n") << text;
}

TEST(PlainText, RefusesToChooseAmongBlocks) {
  for (const char *text :
       {"```\na {}\n```\n```\nb {}\n```\n", "$ cat a\na {}\n\n$ cat b\nb {}\n"}) {
    EXPECT_TRUE(plain(text).starts_with("FILE holds 2 blocks")) << text;
    EXPECT_NE(plain(text).find("lines 2, 5."), std::string::npos) << text;
  }
}

TEST(PlainText, MendsTypographyOutsideStringsOnly) {
  EXPECT_EQ(plain("\u00A0\u00A0op: “Add”\u200B"), "  op: \"Add\"");
  const std::string inStrings = "a: \"\\\" “x”\u00A0\" b: '“y”'";
  EXPECT_EQ(plain(inStrings), inStrings);
}

TEST(PlainText, ChangesNoCodeAndNoBinaryFile) {
  for (const char *text : {"%0 = a.b\n", "#map = affine_map<(d0) -> (d0 % 2)>\n", "# cost: 5 $ \n",
                           "func.func@f(%a: i32) {\n", "// $ mlir-opt a\n", "// ```\n",
                           "%fused (p: f32[]) -> f32[] {\n", "\"a.b\"() {c = \"d@e: $ \"}\n"})
    EXPECT_EQ(plain(text), text);
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::string bytes = "\n\x03";
    for (size_t size = random() % 200; size > 0; --size)
      bytes += "\r\n`$ \0\xC2\xA0"[random() % 8];
    EXPECT_EQ(plain(bytes), bytes);
  }
}

TEST(MlirWords, AStringReadsAsItWasBeforeMlirPrintedIt) {
  EXPECT_EQ(stringContent(R"("gr\C3\B6\22\\\n" : i32)"), "grö\"\\\n");
  for (const char *cutOff : {"", "\"", "\"\\"})
    EXPECT_EQ(stringContent(cutOff), "");
}

TEST(InputSpec, ReadsShapesAsTyped) {
  for (const std::string shape :
       {"1x224x224x3", "1,224,224,3", "[1, 224, 224, 3]", "1 X 224 X 224 X 3", "(1, 224, 224, 3,)",
        "[  1 224 224   3]", "1×224×224×3", "1*224*224*3"}) {
    const Result<proto::TensorInfo> input = parseInput("x=" + shape);
    ASSERT_TRUE(input) << shape;
    EXPECT_EQ(shapeText(*input), "1x224x224x3") << shape;
  }
  for (const std::string shape : {"1x1,200", "1x1 200", "1,000", "1, 2 3", "1.5", "1,,2"})
    EXPECT_FALSE(parseInput("x=" + shape)) << shape;
}

TEST(SplitFile, NamesPartsAndKeepsTheirLines) {
  const std::string text = "// RUN: x\n// -----\nfunc.func @a()\nfunc.func @c()\n// -----\n\n"
                           "func.func private @b()\nfunc.func @c()\n// -----\n";
  const std::vector<FilePart> parts = partsOfSplitFile(text);
  ASSERT_EQ(parts.size(), 2U);
  EXPECT_EQ(textOf(parts[1], text), "\n\n\n\n\n\nfunc.func private @b()\nfunc.func @c()\n");
  EXPECT_EQ(choosePart(parts, "b")->part.name, "part2");
  EXPECT_EQ(choosePart(parts, "part1/c")->function, "c");
  EXPECT_EQ(choosePart(parts, "part2")->function, "");
  for (const char *wrong : {"", "c", "part3"})
    EXPECT_FALSE(choosePart(parts, wrong)) << wrong;
  EXPECT_TRUE(partsOfSplitFile("a.b\n// -----// IR Dump After X\na.b\n// -----\n").empty());
}

} // namespace
} // namespace stepwell
