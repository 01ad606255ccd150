// Runs the layout program.
#include "core/layout/Layout.h"

#include "core/base/Files.h"
#include "core/base/Waiting.h"

#include <QProcess>

namespace stepwell {

Result<proto::Layout> layOut(const proto::LayoutRequest &request, const Cancellation &cancel) {
  const std::filesystem::path program = installRoot() / "libexec/stepwell-layout";
  QProcess process;
  process.start(QString::fromStdString(program.string()), {});
  if (!process.waitForStarted(-1))
    return Error{"The layout program " + program.string() + " did not start. Build it again.",
                 Error::Kind::Failed};
  process.write(QByteArray::fromStdString(request.SerializeAsString()));
  process.closeWriteChannel();
  STEPWELL_CHECK(
      waitFor(process, [&] { return cancel.cancelled() ? Status(cancelledError()) : Done{}; }));
  proto::Layout layout;
  if (process.exitStatus() != QProcess::NormalExit || process.exitCode() != 0 ||
      !layout.ParseFromString(process.readAllStandardOutput().toStdString()) ||
      layout.centres_size() != request.boxes_size() || layout.routes_size() != request.edges_size())
    return Error{"Graphviz could not lay out this graph. The IR view shows the same ops.",
                 Error::Kind::Crashed};
  return layout;
}

} // namespace stepwell
