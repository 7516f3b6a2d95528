# The part of holdfast_add_check() for checks that need the base commit: those with REGRESS or PATHS.
#
# holdfast finds the repository, and a tree's counterpart in the base, from where the configuration is. So these
# configurations go in a `root` folder below the source, wherever the build folder is. A check that runs the base
# gives each side a build of its own there, which BuildSide.cmake makes with this build folder's settings.

# `text` with every path in the folder `from` moved to the folder `to`.
function(_holdfast_move_paths out text from to)
  string(REGEX REPLACE [=[([][\^$.|?*+()])]=] [[\\\1]] from "${from}")
  set(text " ${text} ")
  # Twice, because two paths in a row share the character between them.
  foreach(pass 1 2)
    string(REGEX REPLACE "([ =:;,>]|-[A-Za-z])${from}([ /:;,>])" "\\1${to}\\2" text "${text}")
  endforeach()
  string(REGEX REPLACE "^ (.*) $" "\\1" text "${text}")
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

function(_holdfast_escape out text)
  string(REGEX REPLACE "([\\\"$])" "\\\\\\1" text "${text}")
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# The line of an initial cache that gives a side this build's entry `name`; empty if a side must find its own.
function(_holdfast_setting out name)
  set(${out} "" PARENT_SCOPE)
  get_property(type CACHE "${name}" PROPERTY TYPE)
  get_property(value CACHE "${name}" PROPERTY VALUE)
  _holdfast_move_paths(moved "${value}" "${CMAKE_BINARY_DIR}" "")
  string(COMPARE NOTEQUAL "${moved}" "${value}" is_in_build)
  # Package managers leave these three in the build folder, and both sides can share them.
  if(type MATCHES "^(INTERNAL|STATIC)$"
     OR (is_in_build AND NOT name MATCHES "^CMAKE_(TOOLCHAIN_FILE|PREFIX_PATH|MODULE_PATH)$"))
    return()
  endif()
  string(REPLACE UNINITIALIZED STRING type "${type}")
  _holdfast_escape(name "${name}")
  _holdfast_escape(ours "${value}")
  _holdfast_escape(source "${CMAKE_SOURCE_DIR}")
  set(theirs "${ours}")
  if(NOT is_in_build)
    _holdfast_move_paths(theirs "${ours}" "${source}" "\${CMAKE_SOURCE_DIR}")
  endif()
  set(line "set(\"${name}\" \"${theirs}\" CACHE ${type} \"\")\n")
  if(NOT theirs STREQUAL ours AND EXISTS "${value}")
    # What git does not track, such as a folder of dependencies, only this tree has. The first `set` stands.
    set(line "if(EXISTS \"${theirs}\")\n  ${line}endif()\nset(\"${name}\" \"${ours}\" CACHE ${type} \"\")\n")
  endif()
  set(${out} "${line}" PARENT_SCOPE)
endfunction()

# Runs once the whole project is read. The digest goes into `setup`, so that a base which was built with other
# settings is never reused.
function(_holdfast_write_settings)
  set(settings "")
  get_cmake_property(names CACHE_VARIABLES)
  foreach(name IN LISTS names)
    _holdfast_setting(line "${name}")
    string(APPEND settings "${line}")
  endforeach()
  file(WRITE "${CMAKE_BINARY_DIR}/holdfast-settings.cmake" "${settings}")
  if(NOT TARGET holdfast_sides)
    return()
  endif()

  get_target_property(root holdfast_sides HOLDFAST_ROOT)
  get_target_property(targets holdfast_sides HOLDFAST_TARGETS)
  # The base may not call holdfast_add_check() yet, so its project() is given a script that locates the targets.
  set(hook "CMAKE_PROJECT_${CMAKE_PROJECT_NAME}_INCLUDE")
  set(locate "")
  foreach(own_hook IN LISTS "${hook}")
    string(APPEND locate "include([==[${own_hook}]==])\n")
  endforeach()
  list(REMOVE_DUPLICATES targets)
  foreach(target IN LISTS targets)
    string(APPEND locate "file(GENERATE OUTPUT \"\${CMAKE_BINARY_DIR}/holdfast-${target}-$<CONFIG>.txt\"\n"
      "  CONTENT \"$<$<TARGET_EXISTS:${target}>:$<TARGET_FILE:${target}>>\")\n")
  endforeach()

  string(PREPEND settings
    "set(HOLDFAST_SIDE ON CACHE INTERNAL \"\")\nset(\"${hook}\" [==[${root}/locate.cmake]==] CACHE FILEPATH \"\")\n")
  file(WRITE "${root}/locate.cmake" "${locate}")
  file(WRITE "${root}/settings.cmake" "${settings}")
  string(SHA256 digest "${locate}${settings}")
  string(SUBSTRING "${digest}" 0 12 digest)
  set_target_properties(holdfast_sides PROPERTIES HOLDFAST_DIGEST "${digest}")
endfunction()

# The macros below change holdfast_add_check()'s own variables.

# Sets `root`, and makes it.
macro(_holdfast_make_root)
  string(SHA256 root "${CMAKE_BINARY_DIR}")
  string(SUBSTRING "${root}" 0 8 root)
  set(root "${CMAKE_SOURCE_DIR}/.holdfast/cmake-${root}")
  if(NOT EXISTS "${root}/.gitignore")
    file(WRITE "${root}/.gitignore" "*\n")
  endif()
  # Removing the folder, as `git clean` does, makes the next build write it again.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${root}/.gitignore")
endmacro()

# PATHS and OVERLAY are given from the current source folder, and written from `root`.
macro(_holdfast_place_source_paths)
  if(DEFINED top_PATHS)
    # As with holdfast.yml, a change to the check itself must make it run.
    set(defining_file "${CMAKE_CURRENT_LIST_FILE}")
    set(record_file "${${top_RECORD}}")
    list(APPEND top_PATHS defining_file)
    if(kind STREQUAL "record")
      list(APPEND top_PATHS record_file)
    endif()
  endif()
  foreach(word IN LISTS top_PATHS top_OVERLAY)
    set(negation "")
    if("${${word}}" MATCHES "^!(.*)")
      set(negation "!")
      set(${word} "${CMAKE_MATCH_1}")
    endif()
    cmake_path(ABSOLUTE_PATH ${word} NORMALIZE)
    cmake_path(RELATIVE_PATH ${word} BASE_DIRECTORY "${root}")
    string(PREPEND ${word} "${negation}")
  endforeach()
endmacro()

# Sets `located` to the words that are paths from the folder where the target runs, and gives that a default.
macro(_holdfast_collect_located_words folder)
  if(NOT DEFINED top_WORKING_DIRECTORY)
    set(default_folder "${folder}")
    set(top_WORKING_DIRECTORY default_folder)
  endif()
  set(located ${top_WORKING_DIRECTORY} ${top_REPORT} ${top_KEEP_LOGS})
  foreach(section IN LISTS sections)
    list(APPEND located ${${section}_SIZE})
  endforeach()
  foreach(word IN LISTS located)
    if(NOT "${${word}}" MATCHES "^\\$<")
      cmake_path(ABSOLUTE_PATH ${word} BASE_DIRECTORY "${folder}" NORMALIZE)
    endif()
  endforeach()
endmacro()

# Sets `program` and `setup`, and makes every path in the source or build folder mean that of the side that runs.
macro(_holdfast_build_each_side)
  set(target "${${top_TARGET}}")
  if(TARGET "${target}")
    get_target_property(is_imported "${target}" IMPORTED)
    get_target_property(aliased "${target}" ALIASED_TARGET)
    if(is_imported OR aliased)
      _holdfast_fail("the base must build ${target}, so it cannot be imported or an alias")
    endif()
  endif()
  if(CMAKE_SOURCE_DIR STREQUAL CMAKE_BINARY_DIR)
    _holdfast_fail("to build the base too, it needs a build folder apart from the source folder")
  endif()
  if(NOT TARGET holdfast_sides)
    add_library(holdfast_sides INTERFACE IMPORTED GLOBAL)
    set_target_properties(holdfast_sides PROPERTIES HOLDFAST_ROOT "${root}")
  endif()
  set_property(TARGET holdfast_sides APPEND PROPERTY HOLDFAST_TARGETS "${target}")

  set(link "programs$<$<BOOL:$<CONFIG>>:/$<CONFIG>>/${target}")
  _holdfast_collect_located_words("${CMAKE_CURRENT_SOURCE_DIR}")
  foreach(word IN LISTS located top_ARGS top_ENVIRONMENT)
    set(side "$HOLDFAST_TREE/")
    if(word IN_LIST located)
      set(side "")
    endif()
    string(REPLACE "$<TARGET_FILE:${target}>" "${side}${link}" ${word} "${${word}}")
    if("${${word}}" MATCHES "\\$<TARGET_[A-Z_]*(FILE|DIR|OBJECTS|DLLS)[A-Z_]*:")
      _holdfast_fail("'${${word}}' would give the base this build's file. Name it by \${CMAKE_BINARY_DIR} instead")
    endif()
    _holdfast_move_paths(${word} "${${word}}" "${CMAKE_BINARY_DIR}" "${side}build")
    _holdfast_move_paths(${word} "${${word}}" "${CMAKE_SOURCE_DIR}" "${side}../..")
  endforeach()
  if(NOT "${${top_WORKING_DIRECTORY}}" MATCHES "^\\.\\./\\.\\.")
    _holdfast_fail("WORKING_DIRECTORY must be in the source folder, because the base starts with no other")
  endif()
  # With no variable in its path, holdfast can look into the program and tell its harness.
  cmake_path(ABSOLUTE_PATH ${top_WORKING_DIRECTORY} BASE_DIRECTORY "${root}" NORMALIZE OUTPUT_VARIABLE start)
  file(RELATIVE_PATH program "${start}" "${root}")
  string(APPEND program "/${link}")

  set(setup "${CMAKE_COMMAND}" "-DROOT=$HOLDFAST_TREE" "-DTARGET=${target}" "-DLINK=${link}" "-DCONFIG=$<CONFIG>"
    "-DGENERATOR=${CMAKE_GENERATOR}" "-DSETTINGS=${root}/settings.cmake"
    "-DDIGEST=$<TARGET_PROPERTY:holdfast_sides,HOLDFAST_DIGEST>" -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/BuildSide.cmake")
endmacro()
