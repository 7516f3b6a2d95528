# CPack runs this between installing into its staging folder and packing that folder.
if(NOT CPACK_HOLDFAST_PORTABLE OR NOT EXISTS "${CPACK_HOLDFAST_BUILD}/holdfast-portable")
  message(FATAL_ERROR "The packages hold holdfast-portable, which this build has not made. Run scripts/package, "
                      "or configure with -DHOLDFAST_PORTABLE=ON and build again.")
endif()
execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND "${CMAKE_CURRENT_LIST_DIR}/finish.sh" "${CPACK_GENERATOR}"
          "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}"
          "${CPACK_HOLDFAST_BUILD}" "${CPACK_HOLDFAST_SYSROOT}")
