// Legality, op counts, and the tokens of a line.
#include "core/analysis/Legality.h"
#include "core/ir/Tokens.h"
#include "core/protocol/Summaries.h"
#include "tests/unit/ToySnapshot.h"

#include <gtest/gtest.h>

namespace stepwell {
namespace {

using Ops = std::vector<uint32_t>;

TEST(Legality, SingleOpsOverruleTheirDialect) {
  proto::Target target;
  target.add_dialects("arith");
  target.add_ops("tf.Const");
  target.add_forbidden_ops("arith.divf");
  const auto snapshot = toySnapshot("arith.addf\narith.divf\ntf.Const\ntf.Add\narithmetic.addf\n");
  EXPECT_EQ(illegalOps(snapshot, target), (Ops{2, 4, 5}));
}

TEST(Legality, TensorsCountAsOperandsResultsAndArguments) {
  proto::Target target;
  target.add_dialects("d");
  const auto snapshot = toySnapshot("d.func %a:tensor<f32> {\n%0 = d.extract %a : f32\n"
                                    "%1 = d.splat %0 : tensor<4xf32>\n"
                                    "%2 = d.alloc %0 : memref<4xf32>\n}\n");
  EXPECT_EQ(illegalOps(snapshot, target), Ops{});
  target.set_forbids_tensors(true);
  EXPECT_EQ(illegalOps(snapshot, target), (Ops{1, 2, 3}));
}

TEST(Legality, BlockersComeMostFrequentFirstWithDistinctOrigins) {
  auto snapshot = toySnapshot("tf.A loc:x\ntf.B loc:y\ntf.B loc:y\ntf.B\n");
  snapshot.add_strings("model.py:3");
  snapshot.mutable_ops(4)->set_source(snapshot.strings_size() - 1);
  const std::vector<Blocker> blockers = groupBlockers(snapshot, {1, 2, 3, 4});
  ASSERT_EQ(blockers.size(), 2U);
  EXPECT_EQ(blockers[0].op, "tf.B");
  EXPECT_EQ(blockers[0].ops, (Ops{2, 3, 4}));
  EXPECT_EQ(blockers[0].origins, (std::vector<std::string>{"y", "model.py:3"}));
  EXPECT_EQ(groupBlockers(snapshot, {2, 3, 4}, 1)[0].origins, std::vector<std::string>{"y"});
}

TEST(Ops, DialectsAreCountedWithoutTheModule) {
  EXPECT_EQ(countDialects(summaryOf(toySnapshot("arith.addf\ntf.A\ntf.B\n"))),
            (std::vector<NameCount>{{"tf", 2}, {"arith", 1}}));
}

TEST(Tokens, AGenericOpIsClassified) {
  const std::string_view line =
      R"(%0:2 = "tf.A"(%1#0) {f = @g, s = "a\"%", e = -1.5e-3} : tensor<?xf32> // note)";
  std::map<std::string_view, TokenKind> kinds;
  for (const Token &token : tokenize(line))
    kinds[token.in(line)] = token.kind;
  const std::map<std::string_view, TokenKind> expected{
      {"%0", TokenKind::Value},       {"\"tf.A\"", TokenKind::OpName},
      {"%1#0", TokenKind::Value},     {"f", TokenKind::Attribute},
      {"@g", TokenKind::Symbol},      {R"("a\"%")", TokenKind::String},
      {"xf32", TokenKind::Type},      {"-1.5e-3", TokenKind::Number},
      {"// note", TokenKind::Comment}};
  for (const auto &[text, kind] : expected)
    EXPECT_TRUE(kinds.contains(text) && kinds[text] == kind) << text;
}

} // namespace
} // namespace stepwell
