// Ops that are left only because others are.
#pragma once

#include "core/explain/Inquiry.h"

namespace stepwell {

/// The ops that an op's fate hangs on, if it has none of its own: a cast's neighbours, a
/// terminator's parent, a constant's users.
Ops keepersOf(const Inquiry &inquiry, uint32_t op);

/// Sets aside the ops that another blocker keeps alive, each with that blocker.
std::map<uint32_t, uint32_t> takeFollowers(Inquiry &inquiry);
/// Gives each of them the cause that its blocker has got since.
void addFollowers(Inquiry &inquiry, const std::map<uint32_t, uint32_t> &leaders);

} // namespace stepwell
