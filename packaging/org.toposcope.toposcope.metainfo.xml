<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.toposcope.toposcope</id>
  <name>Toposcope</name>
  <summary>See which threads of a parallel run straggle, and why</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      Toposcope opens a profile of an MPI or OpenMP program from MAQAO, Score-P, TAU or HPCToolkit, or a table
      of timings, and shows which threads hold the run back, in which code and on which hardware. It compares
      runs, follows scaling studies, and exports charts as PNG, SVG and PDF.
    </p>
  </description>
  <launchable type="desktop-id">zz-toposcope.desktop</launchable>
  <provides>
    <binary>toposcope</binary>
    <mediatype>application/x-cubex</mediatype>
    <mediatype>application/x-tau-packed-profile</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="3.0.0" date="2027-01-09"/>
    <release version="2.0.0" date="2027-01-04"/>
    <release version="1.0.0" date="2027-01-02"/>
  </releases>
</component>
