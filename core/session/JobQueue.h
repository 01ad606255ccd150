// The workspace's one owner: a thread that takes jobs in order.
#pragma once

#include "core/base/Cancellation.h"
#include "core/client/Environment.h"

#include <QObject>
#include <QString>

#include <deque>
#include <functional>
#include <memory>

class QThread;

namespace stepwell {

class Workspace;

/// Lives on the UI thread. The workspace is made, used and destroyed on the worker thread.
class JobQueue : public QObject {
  Q_OBJECT
public:
  explicit JobQueue(Environment given, QObject *parent = nullptr);
  /// Cancels all jobs, and ends the engines.
  ~JobQueue() override;

  /// Calls `work(workspace, cancellation)` on the worker thread, then `then(result)` on this one.
  /// A job with no title is quiet: it does not make the queue busy, and cancel() spares it.
  template <typename Work, typename Then> void submit(const QString &title, Work work, Then then) {
    enqueue({.title = title}, bind(std::move(work), std::move(then)));
  }
  /// A quiet job that gives way: the next job with a title cancels it. The returned
  /// cancellation lets the caller do so too.
  template <typename Work, typename Then> Cancellation submitWhileIdle(Work work, Then then) {
    const Ticket ticket{.yields = true};
    enqueue(ticket, bind(std::move(work), std::move(then)));
    return ticket.cancel;
  }
  /// Cancels the jobs that give way, as a job with a title would.
  void interruptIdleJobs();
  /// Lets a job at work call something on the UI thread, ahead of its own `then`.
  void report(std::function<void()> news);
  /// Lets a job at work say how far it is, in place of its title.
  void retitle(const QString &title);

  bool busy() const { return !activity().isEmpty(); }
  /// The title of the job at work or next in line; empty if there is none.
  QString activity() const;
  void cancel();

  /// That of the workspace.
  const Environment environment;

signals:
  void activityChanged();

private:
  using Reply = std::function<void()>;
  using Job = std::function<Reply(Workspace &, const Cancellation &)>;
  struct Ticket {
    QString title;
    bool yields = false;
    Cancellation cancel;
  };

  template <typename Work, typename Then> static Job bind(Work work, Then then) {
    return [work = std::move(work), then = std::move(then)](Workspace &workspace,
                                                            const Cancellation &cancel) {
      return Reply([then, result = work(workspace, cancel)] { then(result); });
    };
  }
  void enqueue(const Ticket &ticket, Job job);

  QThread *thread;
  QObject *worker;
  std::unique_ptr<Workspace> workspace;
  std::deque<Ticket> tickets;
};

} // namespace stepwell
