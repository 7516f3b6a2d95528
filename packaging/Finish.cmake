# CPack runs this between installing into its staging folder and packing that folder.
execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND "${CMAKE_CURRENT_LIST_DIR}/finish.sh" "${CPACK_GENERATOR}"
          "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}")
