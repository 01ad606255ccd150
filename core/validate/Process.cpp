// Runs a program that reads and writes .npy files.
#include "core/validate/Process.h"

#include "core/base/Text.h"

#include <QProcess>

#include <format>

namespace stepwell {

Result<Ended> runProcess(const std::string &program, const std::vector<std::string> &arguments,
                         const Cancellation &cancel) {
  constexpr int pollMs = 20;
  QStringList words;
  for (const std::string &argument : arguments)
    words << QString::fromStdString(argument);
  QProcess process;
  process.start(QString::fromStdString(program), words, QIODevice::ReadOnly);
  if (!process.waitForStarted(-1))
    return Ended{.complaint = process.errorString().toStdString()};
  while (process.state() != QProcess::NotRunning && !cancel.cancelled())
    process.waitForFinished(pollMs);
  if (cancel.cancelled()) {
    process.kill();
    process.waitForFinished(-1);
    return cancelledError();
  }
  Ended ended{.started = true, .output = process.readAllStandardOutput().toStdString()};
  if (process.exitStatus() == QProcess::NormalExit) {
    ended.code = process.exitCode();
    ended.complaint =
        QString::fromUtf8(process.readAllStandardError()).trimmed().section('\n', -1).toStdString();
  } else {
    ended.complaint = "It was ended by signal " + std::to_string(process.exitCode()) + ".";
  }
  return ended;
}

Status runCompiled(const std::string &program, const std::vector<std::string> &arguments,
                   const Cancellation &cancel) {
  STEPWELL_TRY(ended, runProcess(program, arguments, cancel));
  if (ended.code != 0)
    return Error{
        std::format("The compiled program failed. {} {}", ended.complaint, trimmed(ended.output)),
        Error::Kind::Failed};
  return Done{};
}

} // namespace stepwell
