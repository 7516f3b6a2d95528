# holdfast-portable: the objects of `holdfast`, linked a second time with the static form of every library.
add_executable(holdfast_portable $<TARGET_OBJECTS:holdfast_cli>)
holdfast_sources(holdfast_portable *.cpp)
set_target_properties(holdfast_portable PROPERTIES
  OUTPUT_NAME holdfast-portable RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# By its file, because the target would bring the shared libraries with it.
add_dependencies(holdfast_portable holdfast_engine)
target_link_libraries(holdfast_portable PRIVATE $<TARGET_FILE:holdfast_engine>
  -lcmark-gfm-extensions -lcmark-gfm -lcrypto -lgit2 -lpugixml -lre2 -lutf8proc -lyaml-cpp
  -lhttp_parser -lmbedcrypto -lpcre2-8 -lz)

# glibc warns of the look-ups that would load the host's shared libraries into a static program, so a new one
# stops the link. The notices are made from the map.
target_link_options(holdfast_portable PRIVATE -static-pie -pthread -s
  "LINKER:--fatal-warnings,--gc-sections,-z,relro,-z,now" "LINKER:-Map=${PROJECT_BINARY_DIR}/holdfast-portable.map"
  "LINKER:--wrap=dlopen,--wrap=getaddrinfo,--wrap=gethostbyname,--wrap=getpwuid_r")
