// Collects what MLIR reports while a piece of work runs.
#include "core/engine/common/Diagnostics.h"

#include "core/engine/common/Locations.h"
#include "core/engine/common/Printing.h"
#include "pipelines/passes/shared/MessageCodes.h"

#include <format>

using namespace mlir;

namespace stepwell {
namespace {

constexpr size_t longestMessage = 16384;

std::string messageOf(const Diagnostic &diagnostic) {
  std::string text = diagnostic.str();
  if (text.size() > longestMessage)
    text = text.substr(0, longestMessage) + " ...";
  return validUtf8(std::move(text));
}

proto::Diagnostic::Severity severityOf(const Diagnostic &diagnostic) {
  if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
    return proto::Diagnostic::ERROR;
  return diagnostic.getSeverity() == DiagnosticSeverity::Warning ? proto::Diagnostic::WARNING
                                                                 : proto::Diagnostic::REMARK;
}

std::string placeOf(Location location) {
  if (auto at = dyn_cast<FileLineColLoc>(location))
    return std::format("{}:{}:{}", at.getFilename().str(), at.getLine(), at.getColumn());
  std::string layer = layerOf(location);
  return layer.empty() ? sourceOf(location) : layer;
}

} // namespace

DiagnosticCollector::DiagnosticCollector(MLIRContext &context, Lineage *lineage)
    : lineage(lineage), handler(&context, [this](Diagnostic &diagnostic) { add(diagnostic); }) {}

void DiagnosticCollector::add(Diagnostic &diagnostic) {
  proto::Diagnostic &added = diagnostics.emplace_back();
  added.set_severity(severityOf(diagnostic));
  added.set_message(messageOf(diagnostic));
  added.set_code(static_cast<uint32_t>(codeOf(diagnostic)));
  for (const Diagnostic &note : diagnostic.getNotes())
    added.add_notes(messageOf(note));
  added.set_layer(layerOf(diagnostic.getLocation()));
  if (lineage)
    for (uint32_t op : lineage->trace(diagnostic.getLocation()).from)
      added.add_ops(op);
  if (error.empty() && added.severity() == proto::Diagnostic::ERROR) {
    std::string place = placeOf(diagnostic.getLocation());
    error = place.empty() ? added.message() : place + ": " + added.message();
  }
}

} // namespace stepwell
