# SPDX-License-Identifier: 0BSD
cmake_minimum_required(VERSION 3.25)
project(server C)
enable_testing()

include(hugealign/hugealign.cmake)
add_executable(server server.c)
hugealign_target(server OPTIONS file)
