# What `cpack` makes: a tarball, a .deb and an .rpm of the installed tree, with the portable program as bin/holdfast.
set(CPACK_GENERATOR DEB RPM TGZ)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The holdfast developers")
set(CPACK_PACKAGE_VENDOR "${CPACK_PACKAGE_CONTACT}")
set(CPACK_PACKAGE_FILE_NAME "holdfast-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_DESCRIPTION "holdfast re-runs what a project promises, and tells CI which promises hold.")
set(CPACK_PRE_BUILD_SCRIPTS "${PROJECT_SOURCE_DIR}/packaging/Finish.cmake")
set(CPACK_HOLDFAST_BUILD "${PROJECT_BINARY_DIR}")
set(CPACK_HOLDFAST_PORTABLE "${HOLDFAST_PORTABLE}")
set(CPACK_HOLDFAST_SYSROOT "${CMAKE_SYSROOT}")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
string(REPLACE "x86_64" "amd64" CPACK_DEBIAN_PACKAGE_ARCHITECTURE "${CMAKE_SYSTEM_PROCESSOR}")
string(REPLACE "aarch64" "arm64" CPACK_DEBIAN_PACKAGE_ARCHITECTURE "${CPACK_DEBIAN_PACKAGE_ARCHITECTURE}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS git)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "valgrind, pkg-config, libcmark-gfm-dev, libcmark-gfm-extensions-dev, libfmt-dev, libgit2-dev, libpugixml-dev, \
libre2-dev, libssl-dev, libutf8proc-dev, libyaml-cpp-dev, zlib1g-dev")

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_ARCHITECTURE "${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_RPM_PACKAGE_AUTOREQPROV no)
set(CPACK_RPM_PACKAGE_DESCRIPTION "${CPACK_PACKAGE_DESCRIPTION}")
set(CPACK_RPM_PACKAGE_SUGGESTS git)
if(HOLDFAST_PORTABLE)
  execute_process(COMMAND "${PROJECT_SOURCE_DIR}/packaging/licence-expression.sh" COMMAND_ERROR_IS_FATAL ANY
    OUTPUT_VARIABLE CPACK_RPM_PACKAGE_LICENSE OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
# rpmbuild would otherwise rewrite the program, and add links to it for debuggers.
set(CPACK_RPM_SPEC_MORE_DEFINE "%define __os_install_post %{nil}\n%define _build_id_links none")
# The system's own packages own these folders.
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /usr/lib/cmake /usr/share/bash-completion
  /usr/share/bash-completion/completions /usr/share/man /usr/share/man/man1 /usr/share/zsh /usr/share/zsh/site-functions)

include(CPack)
