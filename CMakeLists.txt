# For FetchContent and add_subdirectory. cudagen itself is built with Meson, so this has Meson build
# and install it in this folder's part of the build tree, and then loads that package.
cmake_minimum_required(VERSION 3.20)
project(cudagen LANGUAGES NONE)

include(packaging/build_with_meson.cmake)
