find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

add_executable(holdfast)
add_executable(holdfast::holdfast ALIAS holdfast)
holdfast_sources(holdfast *.cpp)
set_target_properties(holdfast PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_include_directories(holdfast PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(holdfast PRIVATE holdfast::engine CLI11::CLI11 fmt::fmt)
