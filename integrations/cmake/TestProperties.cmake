# What every CTest test of a check has. This file is read both by CMake and by CTest.

function(_holdfast_set_test_properties test serial labels)
  # A match outranks the exit code, so it is tied to the end of the output, where no subject's text can be.
  set_tests_properties("${test}" PROPERTIES LABELS "holdfast;${labels}" RUN_SERIAL ${serial}
    SKIP_REGULAR_EXPRESSION "\nRESULT: skipped \\([0-9]+ skipped\\)\n$")
endfunction()
