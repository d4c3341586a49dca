# SPDX-License-Identifier: 0BSD
cmake_minimum_required(VERSION 3.25)
project(server C)
enable_testing()

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/hugealign)
  add_subdirectory(hugealign)
else()
  find_package(Hugealign)
endif()
add_executable(server server.c)
if(LINUX OR COMMAND hugealign_target)
  hugealign_target(server OPTIONS file)
endif()
