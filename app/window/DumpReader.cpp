// Reads the steps of a dump as the user comes to them, so that they need no running.
#include "app/window/DumpReader.h"

#include "app/window/Opener.h"
#include "core/workspace/OpenDump.h"
#include "views/common/MessageBar.h"
#include "views/common/Selection.h"

namespace stepwell {

void readDumpsOnDemand(Selection &selection, Opener &opener, MessageBar &messages,
                       QObject *context) {
  Session &session = selection.session();
  // A failure or a cancellation must not start the same reading again.
  const auto asked = std::make_shared<size_t>(0);
  auto read = [&session, &messages, asked](size_t entries) {
    if (!session.ready() || entries <= session.entriesDone() || entries == *asked ||
        entries > dumpedCount(session.route().pipeline))
      return;
    *asked = entries;
    session.run(entries, [&messages](const Status &status) { messages.report(status); });
  };
  auto readSelected = [&selection, read] {
    if (!selection.row().step)
      read(selection.row().entriesDone());
  };
  // Queued, so that a command that runs the steps itself gets in first.
  QObject::connect(&selection, &Selection::stepChanged, context, readSelected,
                   Qt::QueuedConnection);
  QObject::connect(&session.jobs(), &JobQueue::activityChanged, context, readSelected,
                   Qt::QueuedConnection);
  QObject::connect(&session, &Session::routeChanged, context, [asked] { *asked = 0; });
  QObject::connect(
      &opener, &Opener::opened, context,
      [&session, read] {
        constexpr uint64_t small = 8 << 20;
        if (const OpenDump *dump = asDump(*session.model());
            dump != nullptr && bytesOf(*dump->module) <= small)
          read(dumpedCount(session.route().pipeline));
      },
      Qt::QueuedConnection);
}

} // namespace stepwell
