// Where a command's files and its report go.
#pragma once

#include "app/cli/Arguments.h"
#include "core/base/OutputFiles.h"
#include "core/protocol/Report.pb.h"

#include <iosfwd>

namespace stepwell {

/// These refuse to replace anything that the command reads.
OutputFiles outputsFor(const Arguments &arguments);

/// Puts the files in their places, and lists them in the report, but for the standard output.
Status commitOutputs(OutputFiles &outputs, proto::RunReport &report);

/// The standard output, unless -o sends a file there.
std::ostream &reportStream(const Arguments &arguments);

/// Prints the notes and the files of the report to that stream, or all of it as JSON.
void printWritten(const Arguments &arguments, const proto::RunReport &report);

} // namespace stepwell
