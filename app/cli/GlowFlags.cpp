// The flags of Glow's model-compiler, in Stepwell's own words.
#include "app/cli/GlowFlags.h"

#include "core/base/Text.h"
#include "core/pipeline/Presets.h"

#include <filesystem>
#include <format>
#include <map>

namespace fs = std::filesystem;

namespace stepwell {
namespace {

using Words = std::vector<std::string>;

const std::map<std::string, std::string> renamed{
    {"network-name", "--name"},
    {"mcpu", "--cpu"},
    {"bundle-api", "--bundle-api"},
    {"relocation-model", "--relocation-model"},
};
const Words rewritten{"model", "m", "model-input", "emit-bundle", "backend", "target", "float-abi"};
/// These may stand without a value, which means true.
const Words switches{"tflite-uint8-to-int8", "tflite-float-inputs", "tflite-float-outputs",
                     "tflite-float-softmax"};
/// Stepwell has options of these names too, so they are no sign of a command for Glow.
const Words common{"bundle-api", "relocation-model", "target", "triple"};

struct Lack {
  Words patterns;
  std::string_view advice;
};
const std::vector<Lack> lacking{
    {{"dump-llvm-ir"}, "For LLVM IR, use --emit llvm -o DIR."},
    {{"dump-llvm-asm", "llvm-save-asm"}, "For assembly, use --emit asm -o DIR."},
    {{"dump-graph*", "dump-ir*"}, "The window shows the graph and the IR after every pass."},
    {{"*-profile", "quantization-*", "calibrate-constants", "enable-rowwise", "enable-channelwise",
      "convert-to-fp16", "convert-placeholders", "keep-original-precision-for-nodes",
      "do-not-lower-nodes-for-profiling", "assert-all-nodes-quantized"},
     "Stepwell keeps a model's own types. Quantize or convert the model first."},
    {{"march", "mattr", "mabi", "target-feature"}, "Choose the processor with -target and -mcpu."},
    {{"main-entry-name"}, "-network-name names both the files and the function."},
    {{"llvm-compiler*", "llvm-opt"}, "Use --emit llvm, and give the result to your own LLVM."},
    {{"onnx-define-symbol"}, "Give the input's whole shape, as in --input NAME=1x3x224x224."},
    {{"instrument-*", "*code-model", "bundle-api-verbose", "bundle-objects"}, "Leave it out."},
};

/// NAME, NAME,TYPE,[SHAPE] or NAME,TYPE,SCALE,OFFSET,[SHAPE] as a value for --input.
Result<std::string> inputFor(const std::string &value) {
  static const std::map<std::string, std::string> types{
      {"float", "f32"}, {"float16", "f16"}, {"int32", "i32"}, {"int64", "i64"}, {"bool", "i1"}};
  const Words parts = split(value, ',');
  if (parts.size() <= 1)
    return value;
  const size_t shape = value.find(",[", parts[0].size());
  if (shape != std::string::npos && value.ends_with(']')) {
    const std::string input = parts[0] + "=" + value.substr(shape + 1);
    if (types.contains(parts[1]) && parts[2].starts_with('['))
      return input + ":" + types.at(parts[1]);
    if (matches("int*q", parts[1]))
      return Error{std::format("Stepwell lacks the type {} of -model-input: it takes scales and "
                               "offsets from the model alone. Use --input {}.",
                               parts[1], shellQuoted(input))};
  }
  return Error{
      std::format("-model-input takes NAME,TYPE,[SHAPE], as in data,float,[1,1,28,28], not "
                  "'{}'. The types: float, float16, int32, int64, bool.",
                  value)};
}

/// LLVM keeps the float ABI of 32-bit Arm in the triple.
Result<std::string> withFloatAbi(std::string triple, const std::string &abi) {
  if (abi.empty() || abi == "default")
    return triple;
  if (abi != "hard" && abi != "soft")
    return Error{std::format("-float-abi takes hard, soft or default, not '{}'.", abi)};
  if (!(triple.starts_with("arm") || triple.starts_with("thumb")) || triple.starts_with("arm64"))
    return Error{"-float-abi is for 32-bit Arm. Add -target=arm, or leave it out."};
  if (triple.ends_with("eabihf"))
    triple.resize(triple.size() - 2);
  return triple + (triple.ends_with("eabi") ? "" : "-eabi") + (abi == "hard" ? "hf" : "");
}

/// Glow takes a Caffe2 model's two files, where Stepwell finds one beside the other.
Status checkPair(const Words &models) {
  auto pairKey = [](const std::string &model) {
    std::error_code ignored;
    const fs::path path = fs::absolute(model, ignored).lexically_normal();
    std::string stem = path.stem();
    replaceAll(stem, "predict_net", "init_net");
    return path.parent_path() / stem;
  };
  if (models.size() < 2 || (models.size() == 2 && pairKey(models[0]) == pairKey(models[1])))
    return Done{};
  return Error{"-model is given more than once. Give one model; for Caffe2, the folder that holds "
               "predict_net.pb and init_net.pb."};
}

/// The last part of the path without its suffix, as Glow chooses it.
std::string networkNameOf(const std::string &model) {
  std::error_code ignored;
  const fs::path path = fs::absolute(model, ignored).lexically_normal();
  return (path.has_filename() ? path : path.parent_path()).stem();
}

class Translation {
public:
  Status add(const std::string &flag, const std::string &value) {
    forGlow |= std::ranges::count(common, flag) == 0;
    if (std::ranges::count(switches, flag) > 0)
      return setSwitch(flag, value);
    if (renamed.contains(flag)) {
      words.push_back(renamed.at(flag) + "=" + value);
    } else if (flag == "model" || flag == "m") {
      models.push_back(value);
    } else if (flag == "model-input") {
      STEPWELL_TRY(input, inputFor(value));
      words.push_back("--input=" + input);
    } else if (flag == "emit-bundle") {
      words.insert(words.end(), {"--emit=bundle", "-o=" + value});
      emitsBundle = true;
    } else if (flag == "float-abi") {
      floatAbi = value;
    } else if (flag == "target" && findTarget(value)) {
      words.push_back("--target=" + value);
    } else if (flag == "target" || flag == "triple") {
      triple = value;
    } else if (value != "CPU") {
      return Error{std::format("Stepwell lacks the backend '{}'. Use -backend=CPU.", value)};
    }
    return Done{};
  }

  void keep(const std::string &word) { words.push_back(word); }

  Result<Words> finish() {
    STEPWELL_CHECK(checkPair(models));
    STEPWELL_TRY(fullTriple, withFloatAbi(triple, floatAbi));
    // Right after the command, where a later --name wins and no option can take them as its value.
    Words first{"--triple=" + fullTriple};
    if (!models.empty())
      first.push_back(models[0].starts_with('-') ? "./" + models[0] : models[0]);
    if (!models.empty() && emitsBundle)
      first.push_back("--name=" + networkNameOf(models[0]));
    if (forGlow && uint8AsInt8)
      first.emplace_back("--uint8-as-int8");
    words.insert(words.begin() + 1, first.begin(), first.end());
    return words;
  }

private:
  Status setSwitch(const std::string &flag, const std::string &value) {
    const bool on = lowered(value) == "true" || value == "1";
    if (!on && lowered(value) != "false" && value != "0")
      return Error{std::format("-{} takes true or false, not '{}'.", flag, value)};
    if (flag == "tflite-uint8-to-int8")
      uint8AsInt8 = on;
    else if (on)
      return Error{std::format("Stepwell lacks model-compiler's flag -{}. Quantized inputs and "
                               "outputs stay quantized: convert them in the calling program, with "
                               "the scales that stepwell inspect prints.",
                               flag)};
    return Done{};
  }

  Words words, models;
  std::string triple, floatAbi;
  bool emitsBundle = false, forGlow = false, uint8AsInt8 = true;
};

} // namespace

Result<Words> translateGlowFlags(const Words &words) {
  Translation translation;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string &word = words[i];
    const size_t equals = word.find('=');
    const size_t dashes = word.starts_with("--") ? 2 : word.starts_with('-');
    // A pipeline can start with a dash, and look like a flag.
    const bool isFlag = dashes > 0 && words[i - 1] != "--pipeline";
    const std::string flag = isFlag ? word.substr(0, equals).substr(dashes) : "";
    for (const Lack &lack : lacking)
      if (matchesAny(lack.patterns, flag))
        return Error{
            std::format("Stepwell lacks model-compiler's flag -{}. {}", flag, lack.advice)};
    if (std::ranges::count(switches, flag) > 0) {
      STEPWELL_CHECK(
          translation.add(flag, equals == std::string::npos ? "true" : word.substr(equals + 1)));
      continue;
    }
    if (!renamed.contains(flag) && std::ranges::count(rewritten, flag) == 0 && flag != "triple") {
      translation.keep(word);
      continue;
    }
    if (equals == std::string::npos && ++i == words.size())
      return Error{std::format("{0} needs a value: {0}=VALUE.", word)};
    STEPWELL_CHECK(
        translation.add(flag, equals == std::string::npos ? words[i] : word.substr(equals + 1)));
  }
  return translation.finish();
}

} // namespace stepwell
