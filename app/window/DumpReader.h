// Reads the steps of a dump as the user comes to them, so that they need no running.
#pragma once

#include <QObject>

namespace stepwell {

class MessageBar;
class Opener;
class Selection;

/// A small dump is read whole on opening. The connections end with `context`.
void readDumpsOnDemand(Selection &selection, Opener &opener, MessageBar &messages,
                       QObject *context);

} // namespace stepwell
