# A project that uses an installed hitgrid. Copy this folder anywhere.
cmake_minimum_required(VERSION 3.21)
project(hitgrid_examples LANGUAGES C CXX)
find_package(hitgrid 0.2 REQUIRED)

add_executable(circles circles.c)
target_link_libraries(circles PRIVATE hitgrid::static)

add_executable(melt melt.cpp)
target_compile_features(melt PRIVATE cxx_std_17)
target_link_libraries(melt PRIVATE hitgrid::hitgrid)
