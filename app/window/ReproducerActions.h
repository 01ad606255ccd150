// The commands that write a reproducer, whole or reduced.
#pragma once

class QMenu;
class QWidget;

namespace stepwell {

class Saver;
class Selection;

void addReproducerActions(QMenu &menu, Selection &selection, Saver &saver, QWidget *window);

} // namespace stepwell
