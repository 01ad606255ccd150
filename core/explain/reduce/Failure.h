// What a scenario's failure is, and whether another scenario fails in the same way.
#pragma once

#include "core/workspace/Scenario.h"

#include <set>
#include <string>

namespace stepwell {

struct Failure {
  enum class Kind { Failed, Crashed, Leftover, WrongResult };
  Kind kind = Kind::Failed;
  /// The pass that failed, crashed or changed the result.
  std::string pass;
  /// The op that is left, or that the error points at.
  std::string op;
  /// What must stay, free of sizes, counts and places: the words of the error, or the types
  /// around the op that is left.
  std::set<std::string> gist;
  /// The instruction at which the engine crashed. Empty matches any.
  std::string site;
  /// For the user.
  std::string sentence;
};

/// The failure of a run that ended at `last`. Of the ops that are left, it is about one named `op`,
/// or about the most frequent if that is empty. If the run has reached its target, only a wrong
/// result can be its failure, which is then for the caller to show.
Result<Failure> failureAt(const Step &last, const proto::Target *target, const std::string &op);

bool failsAlike(const Failure &failure, const Step &last, const proto::Target *target);

} // namespace stepwell
