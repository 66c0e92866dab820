<?xml version="1.0" encoding="UTF-8"?>
<!-- Only types that their names tell apart. Other reports are HTML, XML, text or folders to a desktop. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-cubex">
    <comment>Score-P or Scalasca profile</comment>
    <generic-icon name="toposcope"/>
    <glob pattern="*.cubex"/>
  </mime-type>
  <!-- PuTTY's keys end with .ppk too; they are text, and these are gzip. -->
  <mime-type type="application/x-tau-packed-profile">
    <comment>TAU packed profile</comment>
    <sub-class-of type="application/gzip"/>
    <generic-icon name="toposcope"/>
    <glob pattern="*.ppk"/>
  </mime-type>
  <mime-type type="application/x-putty-private-key">
    <comment>PuTTY private key</comment>
    <sub-class-of type="text/plain"/>
    <magic><match type="string" offset="0" value="PuTTY-User-Key-File-"/></magic>
    <glob pattern="*.ppk"/>
  </mime-type>
</mime-info>
