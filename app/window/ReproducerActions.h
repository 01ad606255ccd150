// The commands that write a reproducer, whole or reduced.
#pragma once

class QMenu;
class QWidget;

namespace stepwell {

class MessageBar;
class Saver;
class Selection;

void addReproducerActions(QMenu &menu, Selection &selection, Saver &saver, MessageBar &messages,
                          QWidget *window);

} // namespace stepwell
