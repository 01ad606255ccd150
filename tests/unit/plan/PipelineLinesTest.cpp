// The pipeline's editable text, fuzzy search, and which passes may touch files.
#include "core/plan/PipelineLines.h"
#include "core/base/Fuzzy.h"
#include "core/pipeline/Entry.h"
#include "core/pipeline/PipelineText.h"
#include "core/pipeline/Presets.h"
#include "core/pipeline/SideEffects.h"
#include "tests/unit/Workbench.h"

#include <random>

namespace stepwell {
namespace {

using PipelineLines = Workbench;

TEST_F(PipelineLines, UntouchedTextGivesThePipelineBack) {
  const Pipeline pool = passes("cse,canonicalize,canonicalize{max-iterations=2},func.func(cse)");
  std::mt19937 random(7); // NOLINT(*-msc*, *-random-generator-seed)
  for (int round = 0; round < 200; ++round) {
    Pipeline pipeline;
    for (size_t entry = random() % 12; entry > 0; --entry) {
      Entry &pass =
          pipeline.emplace_back(random() % 6 == 0 ? Entry(IrEdit{"0", std::to_string(random())})
                                                  : pool[random() % pool.size()]);
      pass.stage = std::array{"", "One", "Two"}[random() % 3];
      pass.enabled = random() % 4 != 0;
    }
    const std::string text = toLines(pipeline);
    EXPECT_TRUE(must(planLines(workspace, text, pipeline)).pipeline == pipeline) << text;
  }
}

TEST_F(PipelineLines, AnOptionThatIsTypedInKeepsTheStage) {
  const Pipeline before{{PassSpec{.name = "cse"}, "One"},
                        {PassSpec{.name = "canonicalize"}, "Two"}};
  const Pipeline after =
      must(planLines(workspace, "cse\ncanonicalize{top-down=false}\nsccp", before)).pipeline;
  EXPECT_EQ(toLines(after),
            "# One\ncse\n\n# Two\ncanonicalize{top-down=false}\n\n# Your passes\nsccp\n");
}

TEST(Fuzzy, TakesPartsThenAbbreviationsThenTypos) {
  const std::string name = "convert-linalg-to-loops";
  ASSERT_TRUE(fuzzyCost("cltl", name) && fuzzyCost("lianlg", name));
  EXPECT_LT(fuzzyCost("LOOPS linalg", name), fuzzyCost("cltl", name));
  EXPECT_FALSE(fuzzyCost("affine", name));
  EXPECT_FALSE(fuzzyCost("linalg affine", name));
}

TEST(Fingerprint, IsFnv1a) { EXPECT_EQ(fingerprint("foobar"), "85944171f73967e8"); }

TEST(SideEffects, AreSeenWithinOptionsButInNoStepThatEveryModelGets) {
  for (const char *text : {"snapshot-op-locations{filename=a}", "gpu-module-to-binary",
                           "inline{default-pipeline=snapshot-op-locations}",
                           "tf-saved-model-asset-sinking{saved-model-dir=a}"})
    EXPECT_TRUE(mayTouchFiles(must(parsePipeline(text)).passes[0])) << text;
  for (const proto::Stage &stage : pipelineData().stages())
    for (const proto::PresetStep &step : stage.steps())
      for (const PassSpec &pass : must(parsePipeline(step.pass())).passes)
        EXPECT_FALSE(mayTouchFiles(pass) && step.only_with().empty()) << step.pass();
}

} // namespace
} // namespace stepwell
