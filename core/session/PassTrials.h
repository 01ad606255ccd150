// Finds out which passes would change the IR at a step, by trying each on a copy.
#pragma once

#include "core/session/Session.h"

namespace stepwell {

struct Trial {
  StepStatus status = StepStatus::Unchanged;
  /// What the pass was tried with.
  std::string options;
  long opsGained = 0;
};

/// Lives on the UI thread. The trials give way to any command, and end with this object.
class PassTrials : public QObject {
  Q_OBJECT
public:
  /// The session must have its catalogue.
  PassTrials(Session &session, StepPtr from, QObject *parent);
  ~PassTrials() override;

  /// Starts, or goes on after an interruption. The likeliest passes come first.
  void start();
  void stop();

  /// Null if the pass has not been tried. Those that are unsafe to try never are.
  const Trial *find(const std::string &pass) const;
  size_t tried() const { return done; }
  size_t total() const { return candidates.size(); }

signals:
  void progressed();

private:
  void record(const std::string &pass, const Trial &trial);

  Session &session;
  StepPtr from;
  Pipeline candidates;
  size_t done = 0;
  std::map<std::string, Trial> trials;
  std::optional<Cancellation> job;
};

} // namespace stepwell
