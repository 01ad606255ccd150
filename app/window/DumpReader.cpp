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
  auto read = [&session, asked](size_t entries, const Session::Then &then) {
    if (!session.ready() || entries <= session.entriesDone() || entries == *asked ||
        entries > dumpedCount(session.route().pipeline))
      return;
    *asked = entries;
    session.run(entries, then);
  };
  auto readSelected = [&selection, &messages, read] {
    if (!selection.row().step)
      read(selection.row().entriesDone(), messages.reporter());
  };
  // Queued, so that a command that runs the steps itself gets in first.
  QObject::connect(&selection, &Selection::stepChanged, context, readSelected,
                   Qt::QueuedConnection);
  QObject::connect(&session.jobs(), &JobQueue::activityChanged, context, readSelected,
                   Qt::QueuedConnection);
  QObject::connect(&session, &Session::routeChanged, context, [asked] { *asked = 0; });
  QObject::connect(
      &opener, &Opener::opened, context,
      [&selection, &session, &messages, read] {
        constexpr uint64_t small = 8 << 20;
        const OpenDump *dump = asDump(*session.model());
        // Two files were opened for the sake of their diff.
        if (dump != nullptr && dump->source.isComparison() && session.ready())
          selection.selectRow(session.rows().size() - 1);
        else if (dump != nullptr && bytesOf(*dump->module) <= small)
          read(dumpedCount(session.route().pipeline), messages.reporter());
      },
      Qt::QueuedConnection);
}

} // namespace stepwell
