// Takes a saved workspace to an open session, asking about whatever is amiss.
#pragma once

#include "core/session/Session.h"
#include "core/session/WorkspaceFile.h"

namespace stepwell {

class Restorer : public QObject {
  Q_OBJECT
public:
  Restorer(Session &session, QWidget *window);

  /// Calls `then` once the model is open and the branches are in place, with nothing run, or on an
  /// error; never if the user cancels. Unless `attended`, what it would ask about is an error.
  void open(const std::string &path, bool attended, const Session::Then &then);
  /// The same for work that is the user's own, with no questions.
  void restore(const SavedWorkspace &saved, const Session::Then &then);

private:
  struct Request {
    SavedWorkspace saved;
    Session::Then then;
  };

  void checkPasses(const Request &request);
  void checkModel(const Request &request);
  void locateModel(const Request &request);
  void locateSecondFile(const Request &request);

  Session &session;
  QWidget *window;
};

} // namespace stepwell
