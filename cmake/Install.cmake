# What `cmake --install` puts under the prefix.
include(CMakePackageConfigHelpers)

# Libraries from outside the system's folders are still found once it is installed.
set_target_properties(holdfast PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS holdfast holdfast_engine)

install(DIRECTORY include/holdfast TYPE INCLUDE)

# A package installs on any system, but its library links only with the releases of these that it was compiled for.
find_package(PkgConfig REQUIRED)
set(engine_releases "")
foreach(module IN ITEMS fmt libgit2 yaml-cpp)
  pkg_check_modules(holdfast_release_of_${module} QUIET ${module})
  string(REGEX MATCH "^[0-9]+\\.[0-9]+" release "${holdfast_release_of_${module}_VERSION}")
  if(release)
    list(APPEND engine_releases "${module} ${release}")
  endif()
endforeach()

# Not CMAKE_INSTALL_LIBDIR: a project with no compiler does not search lib64 or lib/<architecture>.
set(package_folder lib/cmake/holdfast)
configure_package_config_file(integrations/cmake/holdfastConfig.cmake.in package/holdfastConfig.cmake
  INSTALL_DESTINATION ${package_folder} NO_SET_AND_CHECK_MACRO
  PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(package/holdfastConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(DIRECTORY integrations/cmake/ "${PROJECT_BINARY_DIR}/package/" DESTINATION ${package_folder}
  FILES_MATCHING PATTERN *.cmake)

install(DIRECTORY schemas DESTINATION "${CMAKE_INSTALL_DATADIR}/holdfast")
install(DIRECTORY docs TYPE DOC)
install(FILES LICENSE TYPE DOC)

# Installs what holdfast prints for `arguments`. It is run at install time, so building the program is enough.
function(holdfast_install_output arguments destination)
  list(TRANSFORM CMAKE_CROSSCOMPILING_EMULATOR REPLACE "(.+)" [["\1"]] OUTPUT_VARIABLE emulator)
  list(JOIN emulator " " emulator)
  string(CONFIGURE [[
  set(file "@destination@")
  cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  cmake_path(GET file PARENT_PATH folder)
  message(STATUS "Installing: $ENV{DESTDIR}${file}")
  file(MAKE_DIRECTORY "$ENV{DESTDIR}${folder}")
  execute_process(COMMAND @emulator@ "$<TARGET_FILE:holdfast>" @arguments@ OUTPUT_FILE "$ENV{DESTDIR}${file}"
    COMMAND_ERROR_IS_FATAL ANY)
  file(CHMOD "$ENV{DESTDIR}${file}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${file}")]] code @ONLY)
  install(CODE "${code}")
endfunction()

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  holdfast_install_output("manual" "${CMAKE_INSTALL_MANDIR}/man1/holdfast.1")
  holdfast_install_output("completion bash" "${CMAKE_INSTALL_DATADIR}/bash-completion/completions/holdfast")
  holdfast_install_output("completion zsh" "${CMAKE_INSTALL_DATADIR}/zsh/site-functions/_holdfast")
endif()
