// A flag by which one thread stops another's work.
#pragma once

#include "core/base/Result.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <memory>

namespace stepwell {

/// Copies share the flag. Safe on any thread.
class Cancellation {
public:
  void cancel() const { flag->store(true); }
  bool cancelled() const { return flag->load() || Clock::now() > deadline; }

  /// A copy that also counts as cancelled once the time is up.
  Cancellation within(double seconds) const {
    Cancellation limited = *this;
    auto span = std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
    limited.deadline = std::min(deadline, Clock::now() + span);
    return limited;
  }

private:
  using Clock = std::chrono::steady_clock;
  std::shared_ptr<std::atomic<bool>> flag = std::make_shared<std::atomic<bool>>(false);
  Clock::time_point deadline = Clock::time_point::max();
};

inline Error cancelledError() { return {"Cancelled.", Error::Kind::Cancelled}; }

} // namespace stepwell
