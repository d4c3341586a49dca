# SPDX-License-Identifier: 0BSD
#
# For a CMake project that vendors hugealign, with add_subdirectory or FetchContent. It defines
# hugealign_target(), and installs nothing. To build and install hugealign itself, use meson.

cmake_minimum_required(VERSION 3.25)
project(hugealign C)
include(tools/integrations/cmake/Vendored.cmake)
