# What `cpack` makes: a .deb that depends on the system's libraries, and a tarball that carries its own.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The holdfast developers")
set(CPACK_PACKAGE_FILE_NAME "holdfast-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_DESCRIPTION "holdfast re-runs what a project promises, and tells CI which promises hold.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS "${PROJECT_SOURCE_DIR}/packaging/Finish.cmake")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS git)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "valgrind, pkg-config, libcmark-gfm-dev, libcmark-gfm-extensions-dev, libfmt-dev, libgit2-dev, libpugixml-dev, \
libre2-dev, libssl-dev, libutf8proc-dev, libyaml-cpp-dev")

include(CPack)
