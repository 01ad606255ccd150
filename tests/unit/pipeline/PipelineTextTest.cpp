// The parser of pipelines, on examples and on seeded random ones.
#include "core/pipeline/PipelineText.h"
#include "tests/unit/Workbench.h"

#include <random>

namespace stepwell {
namespace {

std::string canonical(std::string_view text) {
  return toText(toPipeline(must(parsePipeline(text)).passes));
}

template <typename T> const T &pick(std::mt19937 &random, const std::vector<T> &choices) {
  return choices[random() % choices.size()];
}

Passes randomPipeline(std::mt19937 &random, bool nested) {
  static const std::vector<std::string> names{"cse", "tf-shape-inference", "a2", "loop-opt",
                                              "x_y", "convert-to-llvm"};
  static const std::vector<std::string> options{"",
                                                "",
                                                "n=-1",
                                                "a=1 b=2",
                                                "list=1,2,3",
                                                "flag",
                                                "p={cse,x{y=1}} q=0",
                                                "s=\"a }b\"",
                                                "inputs={a b=1x2},c:0=scalar",
                                                "p=func.func(cse)",
                                                "x=a|b;c"};
  static const std::vector<std::vector<std::string>> nestings{
      {}, {}, {"func.func"}, {"gpu.module", "gpu.func"}, {"builtin.module"}, {"any"}};
  Passes pipeline(1 + random() % 5);
  for (PassSpec &pass : pipeline) {
    pass.name = pick(random, names);
    pass.options = pick(random, options);
    if (nested)
      pass.nesting = pick(random, nestings);
  }
  return pipeline;
}

TEST(PipelineText, ReadsWhatPeopleWriteAndPaste) {
  for (const char *text : {
           "canonicalize,cse",
           "canonicalize cse",
           " canonicalize,\n cse\n",
           "builtin.module(canonicalize, cse)",
           "'canonicalize,cse'",
           "-canonicalize --cse",
           "—canonicalize –cse",
           "```bash\n--canonicalize \\ \n  −−cse\n```\n",
           "`canonicalize,cse`",
           "# Clean up\n(env) ann@box:~/my-work$ mlir-opt in.mlir --canonicalize --cse",
           "PS C:\\Users\\Ann> .\\mlir-opt.exe in `\r\n --canonicalize `\r\n --cse",
           "C:\\work>mlir-opt.exe --canonicalize ^\r\n --cse in",
           "// RUN: mlir-opt %s -canonicalize -cse | FileCheck %s --check-prefix=A",
           "$ mlir-opt in.mlir --canonicalize \\\r\n  --cse -o out.mlir",
           "bazel-bin/tf-opt -canonicalize in | mlir-opt --cse - > out",
           "tf-mlir-translate --graphdef-to-mlir g.pb | tf-opt -canonicalize -cse",
           "mlir-opt -canonicalize -cse in.mlir | mlir-translate --mlir-to-llvmir | llc -O3",
           "mlir-opt --pass-pipeline=“builtin.module(canonicalize,cse)” in.mlir",
           "mlir-opt -pass-pipeline 'builtin.module(canonicalize,cse)' --mlir-print-ir-after-all",
       })
    EXPECT_EQ(canonical(text), "canonicalize,cse") << text;
  EXPECT_EQ(canonical("--inline='a=1 b=2'"), "inline{a=1 b=2}");
  EXPECT_EQ(canonical("func.func(a,b),c"), "func.func(a),func.func(b),c");
  EXPECT_EQ(canonical("–symbol–dce"), "symbol-dce");
  EXPECT_EQ(canonical("--verify-quant-legalization --verify-each=0 --verify-diagnostics"),
            "verify-quant-legalization");
  EXPECT_EQ(canonical(""), "");
}

TEST(PipelineText, NamesWhatIsUnbalanced) {
  for (auto [text, cause] : {std::pair{"func.func(cse", "no closing ')'"},
                             {"cse)", "closes nothing"},
                             {"cse{a=1", "left open"},
                             {"--cse='a", "left open"},
                             {"{a=1}", "name is missing"}}) {
    const auto parsed = parsePipeline(text);
    ASSERT_FALSE(parsed) << text;
    EXPECT_NE(parsed.error().message.find(cause), std::string::npos) << parsed.error().message;
  }
}

TEST(PipelineText, APrintedPipelineReadsBack) {
  std::mt19937 random(1);
  for (int round = 0; round < 1000; ++round) {
    const Passes pipeline = randomPipeline(random, true);
    const std::string anchored = "builtin.module(" + toText(toPipeline(pipeline)) + ")";
    for (const std::string &text : {anchored, "mlir-opt in --pass-pipeline='" + anchored + "'"})
      ASSERT_TRUE(must(parsePipeline(text)).passes == pipeline) << text << "\n" << canonical(text);
  }
}

TEST(PipelineText, FlagsAndNamesMeanTheSameAsTheSyntax) {
  std::mt19937 random(2);
  for (int round = 0; round < 1000; ++round) {
    const Passes pipeline = randomPipeline(random, false);
    std::string flags = "tf-opt model.mlir", names;
    for (const PassSpec &pass : pipeline) {
      flags += (random() % 2 ? " -" : " \\\n --") + pass.name;
      flags += pass.options.empty() ? "" : "='" + pass.options + "'";
      names += toText(pass) + (random() % 2 ? " " : ",");
    }
    ASSERT_EQ(canonical(flags), toText(toPipeline(pipeline))) << flags;
    ASSERT_EQ(canonical(names), toText(toPipeline(pipeline))) << names;
  }
}

TEST(PipelineText, AnyTextGivesPassesWithNamesOrAnError) {
  std::mt19937 random(3);
  const std::vector<std::string> pieces{"(",   ")",        "{",  "}",  ",",  " ",
                                        "'",   "\"",       "-",  "=",  "\\", "|",
                                        "cse", "mlir-opt", "-o", "-p", "\n", "\xff"};
  int errors = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (size_t length = random() % 10; length > 0; --length)
      text += pick(random, pieces);
    const auto parsed = parsePipeline(text);
    errors += parsed ? 0 : 1;
    if (!parsed)
      ASSERT_FALSE(parsed.error().message.empty()) << text;
    else
      for (const PassSpec &pass : parsed->passes)
        ASSERT_FALSE(pass.name.empty()) << text;
  }
  EXPECT_GT(errors, 100);
  EXPECT_LT(errors, 4900);
}

} // namespace
} // namespace stepwell
