// Detects a file's format from its first bytes.
#pragma once

#include <string_view>

namespace stepwell {

/// How much of a file is enough.
inline constexpr size_t sniffedBytes = 1 << 16;

// Each gets that much of a file. They may overlap, and the order of the table of formats decides.
bool isTfliteFlatbuffer(std::string_view bytes);
bool isOnnxModel(std::string_view bytes);
bool isCaffe2Net(std::string_view bytes);
bool isGraphDef(std::string_view bytes);
bool isHloProto(std::string_view bytes);
bool isSavedModel(std::string_view bytes);
bool isMetaGraph(std::string_view bytes);

bool isCaffe2Text(std::string_view text);
bool isGraphDefText(std::string_view text);
bool isHloText(std::string_view text);
bool isSavedModelText(std::string_view text);
bool isMetaGraphText(std::string_view text);
bool isMlirText(std::string_view text);

/// Whether MLIR text or bytecode names a dialect that only the tensorflow engine has.
bool mentionsTensorFlowDialects(std::string_view mlir);

} // namespace stepwell
