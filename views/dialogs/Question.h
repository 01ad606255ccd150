// Asks the user to choose, without blocking.
#pragma once

#include <QString>

#include <functional>
#include <vector>

class QWidget;

namespace stepwell {

struct Answer {
  QString text;
  std::function<void()> then;
};

/// The first answer is the default, and Cancel is added. The texts are never read as markup.
void ask(QWidget *parent, const QString &question, const QString &details,
         const std::vector<Answer> &answers);

struct Choice {
  QString name;
  QString detail;
};

/// Lists the choices, with `current` or else the first selected, and gives the chosen one's name.
void askWhich(QWidget *parent, const QString &title, const QString &question,
              const std::vector<Choice> &choices, const QString &current,
              const std::function<void(const QString &)> &then);

} // namespace stepwell
