# Builds the libraries with cargo, and installs them with the header and the files that find them.
cmake_minimum_required(VERSION 3.21)
project(hitgrid VERSION 0.2.0 LANGUAGES C)
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

option(HITGRID_TRACY "Build with Tracy's client and zones" OFF)
set(HITGRID_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
find_program(CARGO cargo REQUIRED)

set(HITGRID_SHARED "${CMAKE_SHARED_LIBRARY_PREFIX}hitgrid_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(HITGRID_STATIC "${CMAKE_STATIC_LIBRARY_PREFIX}hitgrid_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
# What a program that links the static library needs beside it.
set(HITGRID_SYSTEM_LIBRARIES pthread ${CMAKE_DL_LIBS} m)
if(HITGRID_TRACY)
    set(features --features tracy)
    list(APPEND HITGRID_SYSTEM_LIBRARIES stdc++)
endif()

add_custom_target(libraries ALL
    COMMAND "${CARGO}" build --release --locked --package hitgrid-c --target-dir "${HITGRID_TARGET_DIR}" ${features}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)

configure_package_config_file(cmake/hitgrid-config.cmake.in hitgrid-config.cmake
    INSTALL_DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/hitgrid"
    PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(hitgrid-config-version.cmake COMPATIBILITY SameMinorVersion)
# Paths from the .pc file itself hold wherever the prefix is, or is moved to.
file(RELATIVE_PATH HITGRID_INCLUDE_FROM_LIB "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM HITGRID_SYSTEM_LIBRARIES PREPEND -l OUTPUT_VARIABLE flags)
list(JOIN flags " " HITGRID_SYSTEM_FLAGS)
configure_file(cmake/hitgrid.pc.in hitgrid.pc @ONLY)

install(FILES include/hitgrid.h TYPE INCLUDE)
install(FILES "${HITGRID_TARGET_DIR}/release/${HITGRID_SHARED}" "${HITGRID_TARGET_DIR}/release/${HITGRID_STATIC}" TYPE LIB)
install(FILES "${PROJECT_BINARY_DIR}/hitgrid-config.cmake" "${PROJECT_BINARY_DIR}/hitgrid-config-version.cmake"
    DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/hitgrid")
install(FILES "${PROJECT_BINARY_DIR}/hitgrid.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
