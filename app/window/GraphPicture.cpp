// Draws a graph for the command line, with no display and no window.
#include "app/window/GraphPicture.h"

#include "app/window/Window.h"
#include "views/common/Theme.h"

namespace stepwell {

Result<std::string> drawWithoutWindow(SceneRequest request, PictureFormat format) {
  setenv("QT_QPA_PLATFORM", "offscreen", /*overwrite=*/1);
  const Application application("stepwell");
  applyTheme(/*dark=*/false);
  const NodeStyle style;
  LayoutCache layouts;
  STEPWELL_TRY(scene, buildScene(std::move(request), style, layouts, {}));
  return pictureOf(*scene, style, Colouring::Category, format);
}

} // namespace stepwell
