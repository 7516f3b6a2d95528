find_package(Boost 1.74 CONFIG REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(pugixml REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
find_path(HOLDFAST_PROTOZERO protozero/pbf_reader.hpp REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(holdfast_git2 REQUIRED IMPORTED_TARGET libgit2>=1.5)
pkg_check_modules(holdfast_text REQUIRED IMPORTED_TARGET libcmark-gfm libutf8proc)
# Debian 12 has no CMake package for RE2. Newer ones need Abseil, whose graph pkg-config is slow to walk.
find_package(re2 CONFIG QUIET)
if(NOT re2_FOUND)
  pkg_check_modules(holdfast_re2 REQUIRED IMPORTED_TARGET re2)
endif()

# The helpers are files of their own, for their linters, and string literals in the binary.
file(GLOB_RECURSE helpers CONFIGURE_DEPENDS holdfast_*)
foreach(path IN LISTS helpers)
  cmake_path(GET path FILENAME helper)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  file(READ "${path}" text)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/quoted/${helper}.inc" CONTENT [[R"helper(@text@)helper"]] @ONLY)
endforeach()

add_library(holdfast_engine STATIC)
add_library(holdfast::engine ALIAS holdfast_engine)
holdfast_sources(holdfast_engine *.cpp)
get_target_property(sources holdfast_engine SOURCES)
if(HOLDFAST_POSIX_ONLY)
  list(FILTER sources EXCLUDE REGEX /engine/platform/linux/)
else()
  list(FILTER sources EXCLUDE REGEX /engine/platform/generic/)
endif()
set_target_properties(holdfast_engine PROPERTIES SOURCES "${sources}")
set_target_properties(holdfast_engine PROPERTIES EXPORT_NAME engine)
target_compile_features(holdfast_engine PUBLIC cxx_std_20)
target_compile_definitions(holdfast_engine PRIVATE HOLDFAST_VERSION="${PROJECT_VERSION}"
  # Boost 1.74 would otherwise use names that C++20 has removed, and libc++ with it.
  BOOST_NO_CXX98_FUNCTION_BASE= BOOST_ASIO_HAS_STD_INVOKE_RESULT=1)
target_include_directories(holdfast_engine
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>"
  PRIVATE "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/generated")
target_link_libraries(holdfast_engine PRIVATE
  Boost::headers fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto pugixml::pugixml Threads::Threads ZLIB::ZLIB
  PkgConfig::holdfast_git2 PkgConfig::holdfast_text $<IF:$<BOOL:${re2_FOUND}>,re2::re2,PkgConfig::holdfast_re2>
  $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
target_include_directories(holdfast_engine SYSTEM PRIVATE "${HOLDFAST_PROTOZERO}")
