find_package(Catch2 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(unit_tests)
holdfast_sources(unit_tests unit/*.cpp)
# The tests spend their time compiling, not running.
target_compile_options(unit_tests PRIVATE -O0)
target_include_directories(unit_tests PRIVATE unit "${PROJECT_SOURCE_DIR}")
target_link_libraries(unit_tests PRIVATE holdfast::engine Catch2::Catch2WithMain fmt::fmt nlohmann_json::nlohmann_json)
set_source_files_properties(unit/report/json_test.cpp PROPERTIES
  COMPILE_DEFINITIONS HOLDFAST_REPORT_SCHEMA="${PROJECT_SOURCE_DIR}/schemas/report.schema.json")
set_source_files_properties(unit/process/process_test.cpp PROPERTIES
  COMPILE_DEFINITIONS HOLDFAST_POSIX_ONLY=$<BOOL:${HOLDFAST_POSIX_ONLY}>)

# One CTest test for each folder of tests/unit; its cases carry the folder's name as a tag.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/unit" unit/*)
list(REMOVE_ITEM folders support)
foreach(folder IN LISTS folders)
  add_test(NAME unit.${folder} COMMAND unit_tests "[${folder}]")
  set_tests_properties(unit.${folder} PROPERTIES LABELS unit FAIL_REGULAR_EXPRESSION "No tests ran")
endforeach()

# The hidden cases that replay recorded noise. They are too slow under the sanitizers, where the synthetic replays
# cover the same code.
add_test(NAME unit.corpus COMMAND sh -c
  [[test -n "$HOLDFAST_CORPUS" && test -z "$HOLDFAST_SANITIZED" && exec "$0" "$1" || echo "corpus: not replayed"]]
  $<TARGET_FILE:unit_tests> "[corpus]")
set_tests_properties(unit.corpus PROPERTIES LABELS unit FAIL_REGULAR_EXPRESSION "No tests ran"
  SKIP_REGULAR_EXPRESSION "corpus: not replayed")

# The fuzz targets, with no fuzzer: they keep compiling, and their invariants hold on their seeds.
add_library(replay_main OBJECT)
holdfast_sources(replay_main fuzz/replay/*.cpp)
target_compile_options(replay_main PRIVATE -O0)
file(GLOB fuzz_targets CONFIGURE_DEPENDS fuzz/*.cpp)
foreach(source IN LISTS fuzz_targets)
  cmake_path(GET source STEM name)
  add_executable(replay_${name})
  holdfast_sources(replay_${name} "${source}")
  target_compile_options(replay_${name} PRIVATE -O0)
  target_include_directories(replay_${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(replay_${name} PRIVATE replay_main holdfast::engine fmt::fmt nlohmann_json::nlohmann_json)
  add_test(NAME fuzz.${name} COMMAND replay_${name} "${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seeds/${name}")
  set_tests_properties(fuzz.${name} PROPERTIES LABELS fuzz)
endforeach()

add_subdirectory("${PROJECT_SOURCE_DIR}/examples/library" library)
add_test(NAME example.library COMMAND library_example)

# The linker wraps symbols by their mangled names; if a signature changes, the link fails and names the old one.
set(classify _ZN8holdfast5stats8classifyERKNS0_7SummaryEd)
set(extract _ZN8holdfast7numbers7extractERKSt6vectorINS0_6StreamESaIS2_EERKNS0_14ExtractOptionsE)
add_executable(sabotaged_holdfast)
holdfast_sources(sabotaged_holdfast sabotage/*.cpp)
target_compile_definitions(sabotaged_holdfast PRIVATE CLASSIFY="${classify}" EXTRACT="${extract}")
target_include_directories(sabotaged_holdfast PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_options(sabotaged_holdfast PRIVATE "LINKER:--wrap=${classify},--wrap=${extract}")
target_link_libraries(sabotaged_holdfast PRIVATE holdfast_cli)

# What HOLDFAST_POSIX_ONLY builds: with these definitions at hand, the linker leaves Linux's in the library.
add_executable(posix_holdfast)
holdfast_sources(posix_holdfast "${PROJECT_SOURCE_DIR}/engine/platform/generic/*.cpp")
target_include_directories(posix_holdfast PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(posix_holdfast PRIVATE holdfast_cli)
set_target_properties(posix_holdfast PROPERTIES OUTPUT_NAME holdfast RUNTIME_OUTPUT_DIRECTORY posix)
add_test(NAME posix.canary COMMAND posix_holdfast canary)

# The distribution's Python comes first, because that is where its packages put pytest and the validators.
find_program(HOLDFAST_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB suites CONFIGURE_DEPENDS e2e/test_*.py)
foreach(suite IN LISTS suites)
  cmake_path(GET suite STEM name)
  string(REGEX REPLACE "^test_(.*)" "e2e.\\1" name "${name}")
  add_test(NAME ${name} COMMAND "${HOLDFAST_PYTHON}" -B -m pytest -q "${suite}")
  set_tests_properties(${name} PROPERTIES LABELS e2e SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in "
    ENVIRONMENT "HOLDFAST_BIN=$<TARGET_FILE:holdfast>;HOLDFAST_BUILD=${PROJECT_BINARY_DIR};\
HOLDFAST_POSIX_ONLY=$<BOOL:${HOLDFAST_POSIX_ONLY}>")
endforeach()

# A first run knows no times, and would leave these to run alone at its end.
set_tests_properties(e2e.step_runners e2e.explain e2e.suites_harnesses PROPERTIES COST 100)
