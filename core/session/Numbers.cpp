// What runs of the steps have shown.
#include "core/session/Numbers.h"

#include <QPointer>

namespace stepwell {

Numbers::Numbers(Session &session, QObject *parent) : QObject(parent), session(session) {
  choose({});
  connect(&session, &Session::modelChanged, this, [this] {
    choose({});
    forgetChecks();
  });
}

void Numbers::choose(const ValidateOptions &options) {
  chosen = options;
  if (chosen.python.empty())
    chosen.python = session.environment().python;
  figures.clear();
}

void Numbers::forgetChecks() {
  checks.clear();
  finding.reset();
  emit checksChanged();
}

void Numbers::check(const ValidateOptions &options,
                    const std::function<void(const Result<Validation> &)> &then) {
  // A file of inputs may have changed, although its name has not.
  choose(options);
  forgetChecks();
  JobQueue &jobs = session.jobs();
  const QPointer self(this);
  const ValidationProgress progress{
      [&jobs](size_t step, const std::string &pass) {
        jobs.retitle(
            tr("Checking the numbers of step %1, %2").arg(step).arg(QString::fromStdString(pass)));
      },
      [&jobs, self, steps = session.steps()](const proto::StepCheck &check) {
        jobs.report([self, check, step = steps.at(check.step())] {
          if (!self)
            return;
          self->checks[step] = check;
          emit self->checksChanged();
        });
      }};
  jobs.submit(
      tr("Checking the numbers"),
      [options = chosen, progress, last = session.lastStep()](Workspace &workspace,
                                                              const Cancellation &cancel) {
        return validate(workspace, last, options, cancel, progress);
      },
      [self, then](const Result<Validation> &result) {
        if (!self)
          return;
        if (result)
          self->finding = *result;
        emit self->checksChanged();
        emit self->figuresChanged();
        then(result);
      });
}

const proto::StepCheck *Numbers::checkOf(const StepPtr &step) const {
  const auto found = checks.find(step);
  return found == checks.end() ? nullptr : &found->second;
}

const Validation *Numbers::findingAt(const StepPtr &step) const {
  return step && finding && finding->wrongStep == step ? &*finding : nullptr;
}

void Numbers::measure(const StepPtr &step) {
  if (figures.contains(step) || !measuring.insert(step).second)
    return;
  session.jobs().submit(
      tr("Computing the values of the ops"),
      [step, options = chosen](Workspace &workspace, const Cancellation &cancel) {
        return measureOps(workspace, step, options, cancel);
      },
      [self = QPointer(this), step, options = chosen](const Result<OpFigures> &result) {
        if (!self)
          return;
        self->measuring.erase(step);
        if (options == self->chosen && (result || result.error().kind != Error::Kind::Cancelled))
          self->figures[step] = std::make_shared<const Result<OpFigures>>(result);
        emit self->figuresChanged();
      });
  emit figuresChanged();
}

std::shared_ptr<const Result<OpFigures>> Numbers::figuresOf(const StepPtr &step) const {
  const auto found = figures.find(step);
  return found == figures.end() ? nullptr : found->second;
}

} // namespace stepwell
