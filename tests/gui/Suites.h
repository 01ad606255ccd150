// The suites of window tests, which share one program.
#pragma once

#include "app/window/Window.h"

#include <QObject>
#include <QTest>

#include <memory>
#include <vector>

namespace stepwell {

inline std::vector<std::unique_ptr<QObject>> &suites() {
  static std::vector<std::unique_ptr<QObject>> all;
  return all;
}

/// A variable of this type adds a suite.
template <typename Suite> struct Registration {
  Registration() { suites().push_back(std::make_unique<Suite>()); }
};

/// For a suite's initTestCase: a failure ends its test at once, even within a helper.
inline void setUpSuite() {
  QTest::setThrowOnFail(true);
  muteOffscreenWarnings();
}

} // namespace stepwell
