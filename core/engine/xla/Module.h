// An HLO module, with what its source left out.
#pragma once

#include "xla/hlo/ir/hlo_module.h"

#include <memory>
#include <set>
#include <string>

namespace stepwell::hlo {

struct Module {
  std::shared_ptr<const xla::HloModule> hlo;
  /// Constants that were written as `{...}`. They hold made-up numbers, or none.
  std::set<std::string, std::less<>> elided;
  /// Computations that are called and not defined. They have made-up bodies.
  std::set<std::string, std::less<>> missing;
  /// It came without a module's header, so it may be from any stage of a compilation.
  bool fragment = false;

  bool isElided(const xla::HloInstruction &instruction) const {
    return instruction.IsConstant() && elided.contains(instruction.name());
  }

  /// Whether XLA's passes have been over it.
  bool optimized() const {
    return hlo->has_schedule() || absl::c_any_of(hlo->computations(), [](const auto *body) {
             return body->IsFusionComputation();
           });
  }
};

} // namespace stepwell::hlo
