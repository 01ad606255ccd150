<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.stepwell.Stepwell</id>
  <name>Stepwell</name>
  <summary>Step an ML model through compiler passes</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>Apache-2.0</project_license>
  <description>
    <p>
      Stepwell is an explorer for MLIR pass pipelines. Open a model, go down one pass at a time, and
      see each step's IR, diff and graph. When ops do not lower, it lists them all, says why, and
      offers fixes that it has tried. Leave with a reproducer, a lowered module or a CPU program.
    </p>
  </description>
  <launchable type="desktop-id">stepwell.desktop</launchable>
  <provides>
    <binary>stepwell</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
