# SPDX-License-Identifier: 0BSD
cmake_minimum_required(VERSION 3.25)
project(server C)
enable_testing()

find_package(Hugealign REQUIRED)
add_executable(server server.c)
hugealign_target(server OPTIONS file,hot ORDER hot.txt)
