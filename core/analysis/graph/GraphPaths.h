// Which level of the graph to show. Each answer is the graphs from the module's down to that one.
#pragma once

#include "core/analysis/graph/Levels.h"

namespace stepwell {

/// A level of at most this many nodes is easy to read as it is, and to read within another.
inline constexpr size_t smallLevel = 40;

/// To the level that shows `op` itself.
std::vector<Graph> graphsDownTo(const GraphSource &source, uint32_t op, Granularity grain = {});

/// The same, but short of the small groups and regions around `op`. Those are better expanded in
/// place, where their neighbours show.
std::vector<Graph> graphsDownNear(const GraphSource &source, uint32_t op, Granularity grain);

/// To a level of the ops within a few edges of `op`, which is not 0.
std::vector<Graph> graphsDownAround(const GraphSource &source, uint32_t op, Granularity grain);

/// To the body of the function or signature `entry`, or else of the likeliest one.
std::vector<Graph> graphsDownToEntry(const GraphSource &source, std::string_view entry = {},
                                     Granularity grain = {});

/// Where the graph opens: near the selected op or, with noIndex, at the entry.
std::vector<Graph> graphsToOpen(const GraphSource &source, uint32_t op, std::string_view entry,
                                Granularity grain);

} // namespace stepwell
