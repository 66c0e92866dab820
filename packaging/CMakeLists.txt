include(GNUInstallDirs)
set(share ${CMAKE_INSTALL_DATADIR})

# Debian wants these compressed, and without a time stamp.
function(install_compressed source name destination)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.gz)
    add_custom_command(OUTPUT ${output} COMMAND gzip -9nc ${source} > ${output} DEPENDS ${source})
    add_custom_target(compress_${name} ALL DEPENDS ${output})
    install(FILES ${output} DESTINATION ${destination})
endfunction()

install(TARGETS toposcope)
install(FILES zz-toposcope.desktop DESTINATION ${share}/applications)
install(FILES org.toposcope.toposcope.metainfo.xml DESTINATION ${share}/metainfo)
install(FILES toposcope-mime.xml DESTINATION ${share}/mime/packages RENAME toposcope.xml)
install(FILES completion.bash DESTINATION ${share}/bash-completion/completions RENAME toposcope)
install(FILES ../resources/icons/toposcope.svg DESTINATION ${share}/icons/hicolor/scalable/apps)
install(FILES ../resources/icons/toposcope.png DESTINATION ${share}/icons/hicolor/128x128/apps)
install(FILES copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ../docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR} FILES_MATCHING PATTERN *.md PATTERN *.png)
install_compressed(${CMAKE_CURRENT_SOURCE_DIR}/toposcope.1 toposcope.1 ${CMAKE_INSTALL_MANDIR}/man1)
install_compressed(${CMAKE_CURRENT_SOURCE_DIR}/changelog changelog ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
# Debian's format demands an address. The project has none, so it is that of whoever builds the package.
if(DEFINED ENV{DEBEMAIL} AND DEFINED ENV{DEBFULLNAME})
    set(CPACK_PACKAGE_CONTACT "$ENV{DEBFULLNAME} <$ENV{DEBEMAIL}>")
else()
    set(CPACK_PACKAGE_CONTACT "Toposcope developers <no-reply@toposcope.invalid>")
endif()
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "explorer for the thread topology of parallel runs")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Toposcope opens a profile from MAQAO, Score-P, TAU or HPCToolkit, or a table of
timings, and shows which threads hold the run back, in which code and on which
hardware. It compares runs and exports charts, from a window or from the
command line.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Qt loads these at run time, where dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "qt6-wayland")
include(CPack)
