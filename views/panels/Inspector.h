// The details of the selected op or, with none selected, of the selected step.
#pragma once

#include "core/protocol/Presets.pb.h"
#include "core/workspace/WeightSummary.h"
#include "views/common/Background.h"

#include <QTextBrowser>

#include <optional>

namespace stepwell {

class Page;
class Selection;

class Inspector : public QTextBrowser {
  Q_OBJECT
public:
  explicit Inspector(Selection &selection, QWidget *parent = nullptr);

  QSize sizeHint() const override { return {270, 400}; }

protected:
  void changeEvent(QEvent *event) override;

private:
  void refresh();
  void describeWeights(Page &page);
  /// Finds out, in the background, which step lowers the selected op.
  void followPendingOp();

  /// An op of a step, the last step that has run, and the target.
  using Question = std::tuple<StepPtr, uint32_t, StepPtr, const proto::Target *>;

  Selection &selection;
  Background follower;
  Question asked;
  /// The answer to it; empty until that is known.
  QString fate;
  /// By handle. Nothing while the engine is being asked.
  std::map<std::string, std::optional<WeightSummary>> summaries;
};

} // namespace stepwell
