# Gives `target` every .cpp file matching the globs in ARGN, with the project's warnings.
# Most of a file's compile time goes on the libraries' templates, so each top folder of the engine and each other folder is
# one unity group, and the small ones share.
function(holdfast_sources target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  target_sources(${target} PRIVATE ${sources})
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion $<$<BOOL:${HOLDFAST_WERROR}>:-Werror>)
  # On aarch64, GCC would fuse a multiplication with an addition, and so round differently from x86-64. It would
  # also print pages of notes on how GCC 10 changed a calling convention.
  target_compile_options(${target} PRIVATE -ffp-contract=off -Wno-psabi)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${HOLDFAST_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    file(RELATIVE_PATH path "${PROJECT_SOURCE_DIR}" "${source}")
    string(REGEX MATCH "^(engine/(record/normalise|platform/(linux|generic)|[^/]+)|cli|.*)/" folder "${path}")
    string(REGEX REPLACE "^engine/((base|config|diff|digest|markdown|process|source|stats|store)/)?$" "core" folder "${folder}")
    string(REGEX REPLACE "^engine/(git|workspace|bisect|checks|ci|trial)/$" "trees" folder "${folder}")
    string(REGEX REPLACE "^engine/(gate|init|sides)/$" "gate" folder "${folder}")
    string(REGEX REPLACE "^engine/(numbers|profile|record)/$" "readers" folder "${folder}")
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()
