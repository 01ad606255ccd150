// The commands of the Diff, IR and Graph views.
#pragma once

class QMenuBar;

namespace stepwell {

class Saver;
class StepPage;

/// A command that belongs to one view brings that view up. All wait until the page shows.
void addViewMenus(QMenuBar &bar, StepPage &page, Saver &saver);

} // namespace stepwell
