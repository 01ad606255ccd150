// What runs of the steps have shown: a verdict on each, and the values of their ops.
#pragma once

#include "core/evaluate/OpFigures.h"
#include "core/evaluate/Validate.h"
#include "core/session/Session.h"

namespace stepwell {

/// Lives on the UI thread. The runs are jobs of the session, which shows them and can cancel them.
class Numbers : public QObject {
  Q_OBJECT
public:
  explicit Numbers(Session &session, QObject *parent = nullptr);

  const ValidateOptions &options() const { return chosen; }
  /// Validates the last step that has run. Its inputs become the current ones.
  void check(const ValidateOptions &options,
             const std::function<void(const Result<Validation> &)> &then);
  /// Null for a step that the last check did not run.
  const proto::StepCheck *checkOf(const StepPtr &step) const;
  /// Null unless the last check has ended and names this step.
  const Validation *findingAt(const StepPtr &step) const;

  /// Runs the step on the current inputs, unless that has been asked for already.
  void measure(const StepPtr &step);
  bool isMeasuring(const StepPtr &step) const { return measuring.contains(step); }
  /// Null until it has been measured.
  std::shared_ptr<const Result<OpFigures>> figuresOf(const StepPtr &step) const;

signals:
  void checksChanged();
  void figuresChanged();

private:
  /// Options that name no Python get that of --python. Forgets the figures.
  void choose(const ValidateOptions &options);
  void forgetChecks();

  Session &session;
  ValidateOptions chosen;
  std::map<StepPtr, proto::StepCheck> checks;
  std::optional<Validation> finding;
  std::set<StepPtr> measuring;
  std::map<StepPtr, std::shared_ptr<const Result<OpFigures>>> figures;
};

} // namespace stepwell
