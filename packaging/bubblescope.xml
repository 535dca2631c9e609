<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-bubblescope-study">
    <comment>Bubblescope study</comment>
    <icon name="bubblescope"/>
    <glob pattern="*.bubblestudy"/>
  </mime-type>
</mime-info>
