// Takes a saved workspace to an open session, asking about whatever is amiss.
#include "app/window/Restorer.h"

#include "core/session/WorkspaceChecks.h"
#include "views/common/Words.h"
#include "views/dialogs/Dialogs.h"
#include "views/dialogs/Question.h"

#include <QFileInfo>
#include <QWidget>

namespace stepwell {

Restorer::Restorer(Session &session, QWidget *window)
    : QObject(window), session(session), window(window) {}

void Restorer::open(const std::string &path, bool attended, const Session::Then &then) {
  session.jobs().cancel();
  session.jobs().submit(
      tr("Reading the workspace"),
      [path, attended](Workspace &open, const Cancellation &cancel) -> Result<SavedWorkspace> {
        STEPWELL_TRY(saved, readWorkspaceFile(path));
        if (!attended)
          STEPWELL_CHECK(checkUnattended(saved, open.limits(), cancel));
        return std::move(saved);
      },
      [this, attended, then](const Result<SavedWorkspace> &saved) {
        if (!saved)
          return then(saved.error());
        attended ? checkPasses({*saved, then}) : restore(*saved, then);
      });
}

void Restorer::checkPasses(const Request &request) {
  Request tame = request;
  const QString details = toQt(disableUntrustedPasses(tame.saved.branches));
  if (details.isEmpty())
    return checkModel(request);
  ask(window, tr("Do you trust this workspace?"), details,
      {{tr("Turn Them Off"), [this, tame] { checkModel(tame); }},
       {tr("Run Them"), [this, request] { checkModel(request); }}});
}

void Restorer::checkModel(const Request &request) {
  session.jobs().submit(
      tr("Checking the model"),
      [model = request.saved.model, hash = request.saved.modelHash](Workspace &open,
                                                                    const Cancellation &cancel) {
        return compareModel(model, hash, open.limits(), cancel);
      },
      [this, request](const Result<ModelState> &state) {
        if (!state)
          return request.then(state.error());
        if (*state == ModelState::Same)
          return restore(request.saved, request.then);
        const bool missing = *state == ModelState::Missing;
        const QString details = toQt(describe(*state, request.saved.model));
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
               located.saved.model.path = path.toStdString();
               if (located.saved.model.isComparison())
                 locateSecondFile(located);
               else
                 checkModel(located);
             });
}

void Restorer::locateSecondFile(const Request &request) {
  chooseFile(window, tr("Locate the Second File of the Comparison"),
             QFileInfo(toQt(request.saved.model.path)).path(),
             [this, request](const QString &path) {
               Request located = request;
               located.saved.model.compareWith = path.toStdString();
               checkModel(located);
             });
}

void Restorer::restore(const SavedWorkspace &saved, const Session::Then &then) {
  session.open(saved.model, saved.options,
               [this, branches = saved.branches, then](const Status &opened) {
                 if (opened)
                   session.restore(branches);
                 then(opened);
               });
}

} // namespace stepwell
