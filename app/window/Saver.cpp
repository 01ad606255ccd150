// Puts the files that the window writes in their places.
#include "app/window/Saver.h"

#include "core/workspace/OpenDump.h"
#include "core/workspace/RunInputs.h"
#include "views/common/MessageBar.h"
#include "views/common/Words.h"
#include "views/dialogs/Question.h"

#include <QWidget>

namespace stepwell {

Saver::Saver(Session &session, MessageBar &messages, QWidget *window)
    : QObject(window), session(session), messages(messages), window(window) {
  connect(&session, &Session::modelChanged, this, [this] {
    preset.clear();
    workspace.clear();
  });
}

std::function<InputFiles()> Saver::inputLister() const {
  return [model = session.model(), preset = preset, workspace = workspace,
          environment = session.environment()] {
    InputFiles files = runInputs(model ? model->source : ModelSource(), preset, environment);
    if (!workspace.empty())
      files.push_back({workspace, InputRole::Workspace});
    return files;
  };
}

InputFiles Saver::inputs() const { return inputLister()(); }

void Saver::exportFiles(const QString &title, const Export &make) {
  using Outputs = std::shared_ptr<OutputFiles>;
  auto commit = [this, title](const Outputs &outputs, const Notes &notes) {
    session.jobs().submit(
        title, [outputs](Workspace &, const Cancellation &) { return outputs->commit(); },
        [this, notes, paths = outputs->paths()](const Status &written) {
          if (!written)
            return messages.report(written);
          messages.reportWritten(paths);
          messages.addNotes(notes);
        });
  };
  messages.clear();
  session.jobs().submit(
      title,
      [make, listInputs = inputLister()](Workspace &open, const Cancellation &cancel) {
        const auto outputs = std::make_shared<OutputFiles>(listInputs());
        return std::pair(outputs, make(open, *outputs, cancel));
      },
      [this, commit](const std::pair<Outputs, Result<Notes>> &made) {
        if (!made.second)
          return messages.report(made.second.error());
        confirm(*made.first, [commit, made] { commit(made.first, *made.second); });
      });
}

void Saver::confirm(const OutputFiles &outputs, const std::function<void()> &then) {
  const QStringList replaced = toQtList(outputs.replaced());
  if (replaced.isEmpty())
    return then();
  const bool one = replaced.size() == 1;
  ask(window, one ? tr("Replace the file?") : tr("Replace %1 files?").arg(replaced.size()),
      (one ? tr("This file exists already:") : tr("These files exist already:")) + '\n' +
          replaced.join('\n'),
      {{tr("Replace"), then}});
}

} // namespace stepwell
