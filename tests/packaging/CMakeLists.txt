# A host that links the installed library in each way that CMake offers. .ci/packaging builds it.
cmake_minimum_required(VERSION 3.16)
project(host C)

find_package(settle 99 QUIET)
if(settle_FOUND)
  message(FATAL_ERROR "settle ${settle_VERSION} passes for version 99")
endif()
find_package(settle 0.1 REQUIRED COMPONENTS shared static)

find_package(PkgConfig REQUIRED)
pkg_check_modules(pc_shared REQUIRED IMPORTED_TARGET settle)
pkg_check_modules(pc_static REQUIRED IMPORTED_TARGET settle-static)

foreach(library settle::settle settle::shared settle::static PkgConfig::pc_shared PkgConfig::pc_static)
  string(REGEX REPLACE ".*::" "agent-" program ${library})
  add_executable(${program} ../../docs/examples/agent.c)
  target_link_libraries(${program} PRIVATE ${library})
endforeach()
