// Records the rewrite patterns that passes try.
#pragma once

#include "mlir/IR/MLIRContext.h"

#include <set>
#include <string>

namespace stepwell {

/// Listens to the context for as long as it lives.
class PatternLog {
public:
  PatternLog(mlir::MLIRContext &context, const std::string &op);
  ~PatternLog();
  PatternLog(const PatternLog &) = delete;
  PatternLog &operator=(const PatternLog &) = delete;

  /// The names of those that were tried on such ops. Those that match any op are left out.
  const std::set<std::string> &tried() const { return names; }

private:
  mlir::MLIRContext &context;
  std::set<std::string> names;
};

} // namespace stepwell
