// Works out which ops came from which, where nobody watched the pass.
#pragma once

#include "core/protocol/Snapshot.pb.h"

namespace stepwell {

/// Fills in the `from` lists of `after`. An op for which there is no evidence gets none.
void inferLineage(const proto::Snapshot &before, proto::Snapshot &after);

} // namespace stepwell
