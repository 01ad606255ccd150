// The diff: examples, and properties over random programs that are full of look-alike ops.
#include "core/analysis/diff/DiffRows.h"
#include "tests/unit/ToySnapshot.h"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace stepwell {
namespace {

using Kind = DiffRow::Kind;
using Counts = std::tuple<uint32_t, uint32_t, uint32_t>;
using Words = std::vector<std::string_view>;

Counts countsOf(const Diff &diff) { return {diff.added, diff.removed, diff.changed}; }

/// Op i defines value i + 1. Value 0 is the function's argument.
struct ToyOp {
  std::string name;
  std::vector<size_t> operands;
};
using Program = std::vector<ToyOp>;

ToyOp randomOp(std::mt19937 &random, size_t position) {
  ToyOp op{"d.op" + std::to_string(random() % 3), {}};
  for (size_t i = 1 + (random() % 2); i > 0; --i)
    op.operands.push_back(position - (random() % std::min<size_t>(position + 1, 4)));
  return op;
}

Program randomProgram(std::mt19937 &random, size_t size) {
  Program program;
  while (program.size() < size)
    program.push_back(randomOp(random, program.size()));
  return program;
}

void insertOp(Program &program, size_t position, const ToyOp &op) {
  for (ToyOp &later : program)
    for (size_t &operand : later.operands)
      operand += operand > position ? 1 : 0;
  program.insert(program.begin() + static_cast<ptrdiff_t>(position), op);
}

/// Values are numbered in order, as MLIR does, or else at random.
proto::Snapshot print(const Program &program, std::mt19937 *shuffler = nullptr) {
  std::vector<size_t> numbers(program.size() + 1);
  std::iota(numbers.begin(), numbers.end(), 0);
  if (shuffler != nullptr)
    std::ranges::shuffle(numbers, *shuffler);
  auto name = [&](size_t value) { return " %" + std::to_string(numbers[value]); };
  std::string text = "func.func @main" + name(0) + ":f32 {\n";
  for (size_t i = 0; i < program.size(); ++i) {
    text += name(i + 1) + " = " + program[i].name;
    for (const size_t operand : program[i].operands)
      text += name(operand);
    text += '\n';
  }
  return toySnapshot(text + "}\n");
}

std::string withoutNumbers(std::string_view line) {
  std::string plain;
  for (const Token &token : tokenize(line))
    plain += token.kind == TokenKind::Value ? "%" : token.in(line);
  return plain;
}

/// The tokens that differ in the one changed line.
std::pair<Words, Words> changedWords(const proto::Snapshot &before, const proto::Snapshot &after) {
  const Diff diff = diffSnapshots(before, after);
  const Listing old(before);
  const Listing now(after);
  const Diff::Run run = *std::ranges::find(diff.lines, true, &Diff::Run::changed);
  const ChangedTokens tokens = changedTokens(diff, old, run.before, now, run.after);
  std::pair<Words, Words> words;
  for (const Token &token : tokens.before)
    words.first.push_back(token.in(old.line(run.before)));
  for (const Token &token : tokens.after)
    words.second.push_back(token.in(now.line(run.after)));
  return words;
}

TEST(Diff, ARewiredOperandIsAChangeAndTheOnlyTokenShown) {
  const auto before = toySnapshot("%0 = d.a\n%1 = d.b\n%2 = d.add %0 %1\n");
  const auto after = toySnapshot("%7 = d.a\n%8 = d.b\n%9 = d.add %7 %7\n");
  EXPECT_EQ(countsOf(diffSnapshots(before, after)), Counts(0, 0, 1));
  EXPECT_EQ(changedWords(before, after), std::pair(Words{"%1"}, Words{"%7"}));
}

TEST(Diff, SwappedArgumentsAreAChange) {
  const auto before = toySnapshot("f.f @f %arg0:f32 %arg1:f32 {\n%0 = d.sub %arg0 %arg1\n}\n");
  const auto after = toySnapshot("f.f @f %arg0:f32 %arg1:f32 {\n%0 = d.sub %arg1 %arg0\n}\n");
  EXPECT_EQ(countsOf(diffSnapshots(before, after)), Counts(0, 0, 1));
  EXPECT_EQ(changedWords(before, after),
            std::pair(Words{"%arg0", "%arg1"}, Words{"%arg1", "%arg0"}));
}

TEST(Diff, ARemovedArgumentDoesNotChangeTheUsersOfTheOthers) {
  const auto before = toySnapshot("f.f @f %arg0:f32 %arg1:f32 {\n%0 = d.neg %arg1\n}\n");
  const auto after = toySnapshot("f.f @f %arg0:f32 {\n%0 = d.neg %arg0\n}\n");
  EXPECT_EQ(opChanges(diffSnapshots(before, after), 3),
            (std::vector{OpChange::Same, OpChange::Changed, OpChange::Same}));
}

TEST(Diff, AReplacedOpLeavesItsUsersAlone) {
  const auto before = toySnapshot("%0 = d.a\n%1 = tf.Neg %0\n%2 = d.use %1\n");
  const auto after = toySnapshot("%0 = d.a\n%1 = mhlo.negate %0\n%2 = d.use %1\n");
  const Diff diff = diffSnapshots(before, after);
  EXPECT_EQ(countsOf(diff), Counts(1, 1, 0));
  EXPECT_EQ(opBefore(diff, 2), noIndex);
  EXPECT_EQ(opBefore(diff, 3), 3U);
}

TEST(Diff, AnotherWeightIsAChange) {
  const auto before = toySnapshot("%0 = d.const dense_resource<w_aa>\n%1 = d.use %0\n");
  const auto after = toySnapshot("%0 = d.const dense_resource<w_bb>\n%1 = d.use %0\n");
  EXPECT_EQ(countsOf(diffSnapshots(before, after)), Counts(0, 0, 1));
  EXPECT_EQ(changedWords(before, after), std::pair(Words{"w_aa"}, Words{"w_bb"}));
}

TEST(Diff, APercentSignInAStringIsNotAValue) {
  EXPECT_FALSE(
      diffSnapshots(toySnapshot("d.print \"%d\"\n"), toySnapshot("d.print \"%f\"\n")).empty());
}

TEST(Diff, AMovedOpIsTheOnlyChange) {
  const auto before =
      toySnapshot("%0 = d.a\n%1 = d.b %0\n%2 = d.c %1\n%3 = d.const\nd.use %2 %3\n");
  const auto after = toySnapshot("%0 = d.const\n%1 = d.a\n%2 = d.b %1\n%3 = d.c %2\nd.use %3 %0\n");
  const Diff diff = diffSnapshots(before, after);
  EXPECT_EQ(countsOf(diff), Counts(0, 0, 1));
  EXPECT_EQ(opBefore(diff, 1), 4U);
}

TEST(Diff, ALayerStandsBesideWhatItBecame) {
  const auto before = toySnapshot("tf.Pad loc:a\ntf.Cast loc:a\ntf.Bias loc:b\ntf.Relu loc:c\n");
  const auto after = toySnapshot("h.pad loc:a\nh.spread loc:b\nh.add loc:b\nh.max loc:c\n");
  const Listing old(before);
  const Listing now(after);
  std::vector<std::pair<uint32_t, uint32_t>> lines;
  for (const DiffRow &row : sideBySide(interleaveByLayer(
           diffRows(diffSnapshots(before, after), old.size(), now.size(), 1), old, now)))
    lines.emplace_back(row.before, row.after);
  EXPECT_EQ(lines,
            (decltype(lines){{0, 0}, {1, 1}, {2, noIndex}, {3, 2}, {noIndex, 3}, {4, 4}, {5, 5}}));
}

TEST(DiffProperty, RenamingValuesGivesAnEmptyDiff) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const Program program = randomProgram(random, 40);
    const Diff diff = diffSnapshots(print(program), print(program, &random));
    EXPECT_TRUE(diff.empty()) << "seed " << seed;
    EXPECT_EQ(diff.lines.size(), 1U) << "seed " << seed;
  }
}

TEST(DiffProperty, InsertingOrRemovingOneOpShowsOneOp) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    const Program program = randomProgram(random, 40);
    Program longer = program;
    const size_t position = random() % 41;
    insertOp(longer, position, randomOp(random, position));
    EXPECT_EQ(countsOf(diffSnapshots(print(program), print(longer))), Counts(1, 0, 0)) << seed;
    EXPECT_EQ(countsOf(diffSnapshots(print(longer), print(program))), Counts(0, 1, 0)) << seed;
  }
}

TEST(DiffProperty, RewiringOneOperandShowsOneOp) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    const Program program = randomProgram(random, 40);
    Program rewired = program;
    const size_t position = 1 + (random() % 39);
    size_t &operand = rewired[position].operands[0];
    operand = (operand + 1 + (random() % position)) % (position + 1);
    EXPECT_EQ(countsOf(diffSnapshots(print(program), print(rewired))), Counts(0, 0, 1)) << seed;
  }
}

TEST(DiffProperty, ApplyingTheRowsToOneStepGivesTheNext) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const Program program = randomProgram(random, 60);
    Program edited = seed % 10 == 0 ? randomProgram(random, 50) : program;
    for (size_t edits = random() % 8; edits > 0; --edits) {
      const size_t position = random() % edited.size();
      if (random() % 2 == 0)
        insertOp(edited, position, randomOp(random, position));
      else
        edited[position] = randomOp(random, position);
    }
    const auto before = print(program);
    const auto after = print(edited, &random);
    const Listing old(before);
    const Listing now(after);

    std::vector<std::string> applied;
    uint32_t read = 0;
    for (const DiffRow &row : diffRows(diffSnapshots(before, after), old.size(), now.size(), 2)) {
      if (row.kind == Kind::Added) {
        applied.push_back(withoutNumbers(now.line(row.after)));
        continue;
      }
      ASSERT_EQ(row.before, read) << "seed " << seed;
      for (; read < row.before + row.count; ++read)
        if (row.kind != Kind::Removed)
          applied.push_back(withoutNumbers(old.line(read)));
    }
    ASSERT_EQ(read, old.size()) << "seed " << seed;
    ASSERT_EQ(applied.size(), now.size()) << "seed " << seed;
    for (uint32_t line = 0; line < now.size(); ++line)
      ASSERT_EQ(applied[line], withoutNumbers(now.line(line))) << "seed " << seed;
  }
}

TEST(DiffProperty, StaysSmallAtTwentyThousandOps) {
  std::mt19937 random(1); // NOLINT(*-msc32-c,*-msc51-cpp)
  const Program program = randomProgram(random, 20'000);
  Program longer = program;
  insertOp(longer, 10'000, {"d.new", {10'000}});
  const Diff diff = diffSnapshots(print(program), print(longer));
  EXPECT_EQ(countsOf(diff), Counts(1, 0, 0));
  EXPECT_EQ(diff.lines.size() + diff.ops.size(), 4U);
}

} // namespace
} // namespace stepwell
