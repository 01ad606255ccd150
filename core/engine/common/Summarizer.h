// Makes the summary of a module in one walk, without printing it.
#pragma once

#include "core/engine/common/Weights.h"
#include "core/protocol/Snapshot.pb.h"

namespace stepwell {

struct SummarizedModule {
  proto::Summary summary;
  /// A hash of the names of the ops that no custom syntax can hide. Modules that differ in it
  /// print differently.
  uint64_t outline = 0;
};

/// Lives as long as the context, so that each type and attribute is examined once.
class Summarizer {
public:
  explicit Summarizer(Weights &weights) : weights(weights) {}

  SummarizedModule summarize(mlir::Operation *module);

private:
  class Walk;
  struct TypeFacts {
    uint64_t hash = 0;
    double bytes = 0;
    bool tensor = false;
  };
  struct AttributeFacts {
    uint64_t hash = 0;
    bool lacksConstant = false;
  };
  TypeFacts factsOf(mlir::Type type);
  AttributeFacts factsOf(mlir::NamedAttribute attribute);

  Weights &weights;
  llvm::DenseMap<mlir::Type, TypeFacts> types;
  llvm::DenseMap<std::pair<mlir::Attribute, mlir::Attribute>, AttributeFacts> attributes;
};

} // namespace stepwell
