// The transform scripts that stepwell-transform runs. A fix shows them, since any mlir-opt runs
// them too.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace stepwell {

inline constexpr std::string_view transformPass = "stepwell-transform";

inline constexpr std::string_view softmaxScript = "decompose-softmax";

struct TransformScript {
  std::string_view name;
  std::string_view body;
};

inline constexpr std::array<TransformScript, 4> transformScripts{{
    {softmaxScript, R"(
    %ops = transform.structured.match ops{["linalg.softmax"]} in %root
        : (!transform.any_op) -> !transform.any_op
    %parts = transform.structured.decompose_interface %ops
        : (!transform.any_op) -> !transform.any_op)"},
    {"lower-pack", R"(
    %ops = transform.structured.match ops{["linalg.pack"]} in %root
        : (!transform.any_op) -> !transform.op<"linalg.pack">
    %parts:3 = transform.structured.lower_pack %ops {lowerPadLikeWithInsertSlice = false}
        : (!transform.op<"linalg.pack">) -> (!transform.op<"tensor.pad">,
          !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">))"},
    {"lower-unpack", R"(
    %ops = transform.structured.match ops{["linalg.unpack"]} in %root
        : (!transform.any_op) -> !transform.op<"linalg.unpack">
    %parts:4 = transform.structured.lower_unpack %ops {lowerUnpadLikeWithExtractSlice = false}
        : (!transform.op<"linalg.unpack">) -> (!transform.op<"tensor.empty">,
          !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">,
          !transform.op<"tensor.extract_slice">))"},
    {"decompose-winograd", R"(
    %ops = transform.structured.match ops{["linalg.winograd_filter_transform",
        "linalg.winograd_input_transform", "linalg.winograd_output_transform"]} in %root
        : (!transform.any_op) -> !transform.any_op
    %parts = transform.structured.decompose_winograd_op %ops
        : (!transform.any_op) -> !transform.any_op)"},
}};

/// The script as a file for transform-preload-library. Empty if none has this name.
inline std::string transformLibrary(std::string_view name) {
  for (const TransformScript &script : transformScripts)
    if (script.name == name)
      return "module attributes {transform.with_named_sequence} {\n"
             "  transform.named_sequence @__transform_main(%root: !transform.any_op) {" +
             std::string(script.body) + "\n    transform.yield\n  }\n}";
  return "";
}

} // namespace stepwell
