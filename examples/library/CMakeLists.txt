cmake_minimum_required(VERSION 3.21)
project(holdfast_library_example LANGUAGES CXX)

if(NOT TARGET holdfast::engine)
  find_package(holdfast REQUIRED)
endif()

add_executable(library_example main.cpp)
target_link_libraries(library_example PRIVATE holdfast::engine)
