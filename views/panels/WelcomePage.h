// What the window shows with nothing open: ways to open a model, samples and recent files.
#pragma once

#include "core/workspace/Samples.h"

#include <QScrollArea>

class QBoxLayout;

namespace stepwell {

class WelcomePage : public QScrollArea {
  Q_OBJECT
public:
  WelcomePage(QAction *openFile, QAction *openFolder, QAction *tour, const QStringList &recentFiles,
              QWidget *parent = nullptr);

signals:
  void sampleChosen(const stepwell::Sample &sample);
  void fileChosen(const QString &path);

private:
  void addSamples(QBoxLayout *column);
  void addRecent(QBoxLayout *column, const QStringList &paths);
};

} // namespace stepwell
