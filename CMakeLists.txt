cmake_minimum_required(VERSION 3.21)
project(holdfast VERSION 0.1.0 DESCRIPTION "A CI gate for benchmark numbers, flaky tests and recorded results" LANGUAGES CXX)

option(HOLDFAST_TESTS "Build the tests" OFF)
option(HOLDFAST_FUZZ "Build the libFuzzer targets; the fuzz preset has the flags they need" OFF)
option(HOLDFAST_WERROR "Treat compiler warnings as errors" OFF)
option(HOLDFAST_UNITY "Compile each folder as one file: much quicker from cold, slower after one edit" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# -O3 makes nothing here measurably quicker, and GCC 12 then warns falsely about std::string.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "")
endif()

include(GNUInstallDirs)
include(cmake/Sources.cmake)

add_subdirectory(engine)
add_subdirectory(cli)

include(integrations/cmake/AddCheck.cmake)
include(integrations/cmake/DiscoverChecks.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
  include(cmake/Packaging.cmake)
endif()

if(HOLDFAST_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(HOLDFAST_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
