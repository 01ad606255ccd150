// Keeps TensorFlow from running the ops that touch files, in a session and in constant folding.
#pragma once

namespace stepwell {

/// Call it once, before any op runs. Of such ops, only those that restore a checkpoint still work.
/// One that gives no value does nothing. One that gives a value fails, with a message that names
/// it.
void disableFileOps();

} // namespace stepwell
