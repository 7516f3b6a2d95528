# holdfast_add_check(name KIND kind TARGET target [ARGS word...] [KEY value]...)
# Declares a check on an executable target. The keywords are holdfast.yml's keys in capitals. They are written to
# a configuration in the current build folder, so it is holdfast that judges their values.
#
# Arguments are handled as the names word1, word2... of the variables that hold them, because a CMake list cannot
# carry a semicolon, a lone bracket or an empty word.
include("${CMAKE_CURRENT_LIST_DIR}/TestProperties.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/WriteCheck.cmake")

function(_holdfast_fail problem)
  message(FATAL_ERROR "holdfast_add_check(${check_name}): ${problem}")
endfunction()

# Sorts the arguments into sections: `top`, and one for each HOLD or QUARANTINE, listed in `sections`. A section
# has its keywords in <section>_keys, and the words after each in <section>_<keyword>.
function(_holdfast_read_arguments count)
  set(sections "")
  set(section top)
  unset(section_keys)
  set(key "")
  math(EXPR last "${count} - 1")
  foreach(index RANGE 1 ${last})
    set(word "${word${index}}")
    if(word MATCHES "^(REGRESS|ACCEPT|OVERLAY|NEW_TESTS|PATHS|SETUP)$")
      _holdfast_fail("${word} is for checks that build their own trees. Use holdfast.yml and holdfast_discover_checks()")
    elseif(word STREQUAL "HOLD" OR word STREQUAL "QUARANTINE")
      set(section "part${index}")
      set(section_keys ${${word}_keywords})
      list(APPEND sections ${section})
    elseif(NOT word IN_LIST section_keys AND word IN_LIST top_keywords)
      set(section top)
      unset(section_keys)
    elseif(NOT word IN_LIST section_keys)
      if(word IN_LIST HOLD_keywords)
        _holdfast_fail("${word} must follow HOLD and a number's name")
      elseif(key STREQUAL "" OR (DEFINED ${section}_${key} AND NOT key IN_LIST list_keywords))
        _holdfast_fail("unexpected argument '${word}'. A value with a space in it needs quotes")
      endif()
      list(APPEND ${section}_${key} word${index})
      set(${section}_${key} "${${section}_${key}}" PARENT_SCOPE)
      continue()
    endif()
    set(key "${word}")
    if(key IN_LIST ${section}_keys)
      _holdfast_fail("${key} is given twice")
    endif()
    list(APPEND ${section}_keys ${key})
    set(${section}_keys "${${section}_keys}" PARENT_SCOPE)
  endforeach()
  set(sections "${sections}" PARENT_SCOPE)
endfunction()

# The targets holdfast-update-NAME and holdfast-update, which make one record or all of them.
function(_holdfast_add_update_target file)
  add_custom_target(holdfast-update-${check_name} VERBATIM USES_TERMINAL
    COMMAND "$<TARGET_FILE:holdfast::holdfast>" update --config "${file}")
  add_dependencies(holdfast-update-${check_name} ${${top_TARGET}})
  if(NOT TARGET holdfast-update)
    add_custom_target(holdfast-update)
  endif()
  add_dependencies(holdfast-update holdfast-update-${check_name})
endfunction()

function(_holdfast_values out words)
  set(values "")
  foreach(word IN LISTS words)
    list(APPEND values "${${word}}")
  endforeach()
  set(${out} "${values}" PARENT_SCOPE)
endfunction()

function(holdfast_add_check check_name)
  set(list_keywords ARGS ENVIRONMENT EXTRA_ARGS TAGS SECRETS IGNORE DROP FILES RATIO)
  set(top_keywords KIND TARGET ARGS WORKING_DIRECTORY ENVIRONMENT EXTRA_ARGS YAML
    DESCRIPTION TIMEOUT TAGS STRICT SECRETS REQUIRED
    RUNS WARMUP TOLERANCE IGNORE FROM DROP FORMAT REPORT MAX_RUNS BUDGET
    MAX_RATE JOBS MIN_TESTS SHUFFLE KEEP_LOGS KEEP_SAMPLES RUNNER RETRIES TWICE
    RECORD FILES UNORDERED KEY)
  set(HOLD_keywords MAX MIN SPREAD BETTER RATIO MATCH SIZE)
  set(QUARANTINE_keywords UNTIL REASON MAX_RATE OWNER TICKET)

  if(NOT check_name MATCHES "^[A-Za-z0-9_][A-Za-z0-9_.+-]*$" OR check_name IN_LIST top_keywords OR ARGC LESS 2)
    _holdfast_fail("expected a name of letters, digits and _ . + -, and then KIND and TARGET")
  endif()
  foreach(index RANGE ${ARGC})
    set(word${index} "${ARGV${index}}")
  endforeach()
  # A function sees its caller's variables, and these must not be taken for arguments.
  foreach(key keys ${top_keywords})
    unset(top_${key})
  endforeach()
  _holdfast_read_arguments(${ARGC})
  if(NOT DEFINED top_KIND OR NOT DEFINED top_TARGET)
    _holdfast_fail("KIND and TARGET are required")
  endif()
  set(kind "${${top_KIND}}")
  if(kind STREQUAL "record" AND NOT "RECORD" IN_LIST top_keys)
    set(default_record "records/${check_name}.json")
    set(top_RECORD default_record)
    list(APPEND top_keys RECORD)
  endif()
  # These are committed, so they live with the source.
  foreach(word IN LISTS top_RECORD top_KEY)
    cmake_path(ABSOLUTE_PATH ${word} NORMALIZE)
  endforeach()

  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  set(file "${CMAKE_CURRENT_BINARY_DIR}/holdfast-${check_name}$<$<BOOL:${multi_config}>:-$<CONFIG>>.yml")
  _holdfast_write_configuration("${file}")

  if(kind STREQUAL "record")
    _holdfast_add_update_target("${file}")
  endif()
  _holdfast_values(extra_args "${top_EXTRA_ARGS}")
  add_test(NAME "holdfast.${check_name}" COMMAND holdfast::holdfast check --config "${file}" ${extra_args})
  _holdfast_values(tags "${top_TAGS}")
  string(COMPARE EQUAL "${kind}" bench serial)
  _holdfast_set_test_properties("holdfast.${check_name}" ${serial} "${kind};${tags}")
endfunction()
