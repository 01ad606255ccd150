// Lays out boxes and edges from top to bottom, with Graphviz in a process of its own.
#pragma once

#include "core/base/Cancellation.h"
#include "core/base/Result.h"
#include "core/protocol/Layout.pb.h"

namespace stepwell {

/// Blocks, and is safe on any thread. Cancelling kills the process. A result has one centre for
/// each box and one route for each edge. The program lies in ../libexec beside the running one.
Result<proto::Layout> layOut(const proto::LayoutRequest &request, const Cancellation &cancel = {});

} // namespace stepwell
