find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

# Objects of their own, because the tests link them a second time.
add_library(holdfast_cli OBJECT)
holdfast_sources(holdfast_cli *.cpp)
target_include_directories(holdfast_cli PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(holdfast_cli PUBLIC holdfast::engine fmt::fmt PRIVATE CLI11::CLI11)

add_executable(holdfast)
add_executable(holdfast::holdfast ALIAS holdfast)
set_target_properties(holdfast PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(holdfast PRIVATE holdfast_cli)
