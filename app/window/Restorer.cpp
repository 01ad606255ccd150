// Takes a saved workspace to an open session, asking about whatever is amiss.
#include "app/window/Restorer.h"

#include "core/base/Text.h"
#include "core/workspace/SideEffects.h"
#include "core/workspace/session/ModelHash.h"
#include "views/common/Words.h"
#include "views/dialogs/Dialogs.h"
#include "views/dialogs/Question.h"

#include <QWidget>

namespace stepwell {

Restorer::Restorer(Session &session, QWidget *window)
    : QObject(window), session(session), window(window) {}

void Restorer::open(const std::string &path, bool attended, const Session::Then &then) {
  session.jobs().cancel();
  session.jobs().submit(
      tr("Reading the workspace"),
      [path](Workspace &, const Cancellation &) { return readWorkspaceFile(path); },
      [this, attended, then](const Result<SavedWorkspace> &saved) {
        saved ? checkPasses({*saved, attended, then}) : then(saved.error());
      });
}

void Restorer::checkPasses(const Request &request) {
  Request tame = request;
  std::vector<std::string> names;
  for (Branch &branch : tame.saved.branches.all)
    for (PassSpec &pass : branch.route.pipeline)
      if (pass.enabled && mayTouchFiles(pass)) {
        pass.enabled = false;
        if (const std::string name = shortened(toText(pass), 300).toStdString();
            std::ranges::count(names, name) == 0)
          names.push_back(name);
      }
  if (names.empty())
    return checkModel(request);
  const QString details =
      tr("These passes may read or write files, or start programs: %1.").arg(toQt(listed(names)));
  if (!request.attended)
    return request.then(
        Error{details.toStdString() + " Open the workspace in the window to decide."});
  ask(window, tr("Do you trust this workspace?"), details,
      {{tr("Turn Them Off"), [this, tame] { checkModel(tame); }},
       {tr("Run Them"), [this, request] { checkModel(request); }}});
}

void Restorer::checkModel(const Request &request) {
  session.jobs().submit(
      tr("Checking the model"),
      [path = request.saved.modelPath, hash = request.saved.modelHash](
          Workspace &, const Cancellation &cancel) { return compareModel(path, hash, cancel); },
      [this, request](const Result<ModelState> &state) {
        if (!state)
          return request.then(state.error());
        if (*state == ModelState::Same)
          return restore(request.saved, request.then);
        const bool missing = *state == ModelState::Missing;
        const QString details =
            (missing ? tr("The workspace's model cannot be found at %1.")
                     : tr("%1 is not the model that the workspace was saved with. Steps may "
                          "give other results, and edits of the IR may no longer fit."))
                .arg(toQt(request.saved.modelPath));
        if (!request.attended)
          return request.then(Error{details.toStdString() + " Open the workspace in the window."});
        std::vector<Answer> answers{
            {tr("Locate the Model…"), [this, request] { locateModel(request); }}};
        if (!missing)
          answers.insert(answers.begin(), {tr("Use It Anyway"), [this, request] {
                                             restore(request.saved, request.then);
                                           }});
        ask(window, missing ? tr("The model has moved") : tr("The model has changed"), details,
            answers);
      });
}

void Restorer::locateModel(const Request &request) {
  chooseFile(window, tr("Locate the Model, or a SavedModel's saved_model.pb"), {},
             [this, request](const QString &path) {
               Request located = request;
               located.saved.modelPath = path.toStdString();
               checkModel(located);
             });
}

void Restorer::restore(const SavedWorkspace &saved, const Session::Then &then) {
  session.open(saved.modelPath, saved.options,
               [this, branches = saved.branches, then](const Status &opened) {
                 if (opened)
                   session.restore(branches);
                 then(opened);
               });
}

} // namespace stepwell
