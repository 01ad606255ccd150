// What is taken out of IR that is meant to be shared, and how names are shown.
#include "core/export/Redaction.h"

#include "core/base/Printable.h"
#include "tests/unit/Workbench.h"

#include <format>

namespace stepwell {
namespace {

TEST(Redaction, LocationsLoseTheirFoldersAndLayersKeepTheirScopes) {
  for (const auto &[text, expected] : std::initializer_list<std::pair<const char *, const char *>>{
           {R"(#loc1 = loc("/home/ann/net.py":3:4))", R"(#loc1 = loc("net.py":3:4))"},
           {R"(loc("/net/fc/Gemm"("my work/net.py":3:0)))", R"(loc("/net/fc/Gemm"("net.py":3:0)))"},
           {R"(loc("C:\\Users\\ann\\net.py":3:4))", R"(loc("net.py":3:4))"},
           {R"(metadata={op_name="a/b" source_file="/home/ann/n.py"})",
            R"(metadata={op_name="a/b" source_file="n.py"})"},
           {R"(File "/home/ann/net.py", line 3)", R"(File "net.py", line 3)"},
           {"at /home/ann/m.mlir:3:4: dense/MatMul:0\n", "at m.mlir:3:4: dense/MatMul:0\n"}})
    EXPECT_EQ(withoutFolders(text), expected);
}

TEST(Redaction, HloKeepsItsScalarsAndShapes) {
  EXPECT_EQ(withBlankHloConstants("%a = f32[2,2]{1,0} constant({ { 0.5, -2e-3 }, { inf, 7 } })\n"
                                  "%b = s8[2]{0} constant({77, 7}), metadata={source_line=7}\n"
                                  "%c = s32[2]{0} constant({3, 4})\n"
                                  "%d = f32[] constant(-inf)\n"),
            "%a = f32[2,2]{1,0} constant({ { 1, 1 }, { 1, 1 } })\n"
            "%b = s8[2]{0} constant({0, 0}), metadata={source_line=7}\n"
            "%c = s32[2]{0} constant({3, 4})\n"
            "%d = f32[] constant(-inf)\n");
}

using Blanking = Workbench;

TEST_F(Blanking, FindsWeightsInListsStringsAndTheAttributesOfDialects) {
  std::string floats = "0.77", hex, base64;
  for (int i = 0; i < 40; ++i) {
    floats += ", 0.77";
    hex += "7777";
    base64 += "77+/";
  }
  const StepPtr root = openText(std::format(
      R"(func.func @main() {{
        "acme.op"() {{
          array = array<f32: {0}>, list = [{0}], numbers = "{0}", packed = "{2}",
          sparse = sparse<[[0]], [0.77]> : tensor<2xf32>,
          wrapped = #acme.tensor<dense<[0.77, 0.5]> : tensor<2xf32>>, blob = #acme.bytes<"0x{1}">,
          program = "func.func @f() {{ %0 = arith.constant dense<0.77> : tensor<2xf32> loc(\"/home/77.py\":1:1) return }}",
          name = "scope/kept", scales = array<f32: 2.5, 2.5>
        }} : () -> ()
        return
      }})",
      floats, hex, base64));
  const StepPtr blank = must(workspace.edit(root, blankAllWeights(*root->snapshot)));
  const std::string text = blank->snapshot->text();
  for (const char *secret : {"77", "7.7", "7.69"})
    EXPECT_EQ(text.find(secret), std::string::npos) << text;
  for (const char *kept : {"scope/kept", "2.5", "arith.constant", "#acme.tensor<dense<"})
    EXPECT_NE(text.find(kept), std::string::npos) << text;
  EXPECT_EQ(must(workspace.edit(blank, blankAllWeights(*blank->snapshot)))->status,
            StepStatus::Unchanged);
}

TEST(Printable, SpellsControlCharactersAndKeepsLetters) {
  EXPECT_EQ(printable("a\x1B[31m\r\n\x7F größe 層"), R"(a\1B[31m\0D\0A\7F größe 層)");
  EXPECT_EQ(printable("\xC2\x9B"), R"(\C2\9B)");
  EXPECT_EQ(printable("a\tb\r\n", "\n\t"), "a\tb\\0D\n");
}

} // namespace
} // namespace stepwell
