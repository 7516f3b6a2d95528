# The `setup` of a holdfast_add_check() that runs the base. It builds TARGET of the source two folders above ROOT,
# in ROOT/build, and leaves a link to it at ROOT/LINK. Sides.cmake gives the arguments.
cmake_minimum_required(VERSION 3.21)

get_filename_component(source "${ROOT}/../.." ABSOLUTE)
set(build "${ROOT}/build")
set(stamp "${build}/holdfast-settings-${DIGEST}")
if(NOT EXISTS "${stamp}")
  # An initial cache changes no entry that is there already.
  file(REMOVE_RECURSE "${build}")
  execute_process(COMMAND "${CMAKE_COMMAND}" -S "${source}" -B "${build}" -G "${GENERATOR}" -C "${SETTINGS}"
    COMMAND_ERROR_IS_FATAL ANY)
  file(TOUCH "${stamp}")
endif()

set(options "")
if(NOT CONFIG STREQUAL "")
  list(APPEND options --config "${CONFIG}")
endif()
if(NOT DEFINED ENV{CMAKE_BUILD_PARALLEL_LEVEL})
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  list(APPEND options --parallel ${cores})
endif()
execute_process(COMMAND "${CMAKE_COMMAND}" --build "${build}" --target "${TARGET}" ${options} COMMAND_ERROR_IS_FATAL ANY)

file(READ "${build}/holdfast-${TARGET}-${CONFIG}.txt" program)
cmake_path(IS_PREFIX source "${program}" NORMALIZE is_its_own)
if(NOT is_its_own)
  message(FATAL_ERROR "${TARGET} is built as '${program}', where one side would overwrite the other")
endif()
get_filename_component(folder "${ROOT}/${LINK}" DIRECTORY)
file(MAKE_DIRECTORY "${folder}")
file(CREATE_LINK "${program}" "${ROOT}/${LINK}" SYMBOLIC)
