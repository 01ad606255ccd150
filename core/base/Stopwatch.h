// Measures the time that work takes.
#pragma once

#include <chrono>

namespace stepwell {

/// Runs from its construction.
class Stopwatch {
public:
  double ms() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
};

} // namespace stepwell
