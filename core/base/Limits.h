// The limits on what is read and run. They are one set for the whole process, safe on any thread.
#pragma once

#include "core/base/Result.h"

#include <string_view>

namespace stepwell {

enum class Limit { FileSize, Nesting, Ops, TensorSize, PassTime, TaskTime, Memory };

/// In bytes, in seconds, or as a count. Infinite if the user has lifted it.
double valueOf(Limit limit);

/// Reads "NAME=VALUE,NAME=VALUE", as --limit and STEPWELL_LIMITS give it.
Status setLimits(std::string_view text);

/// The refusal reads "SUBJECT 4 TB, and the limit tensor-size is 256 GB", and how to raise it.
Status checkLimit(Limit limit, double found, std::string_view subject);
/// Whether the message holds such a refusal.
bool namesLimit(std::string_view message);

} // namespace stepwell
