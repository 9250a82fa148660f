#!/bin/sh
# Builds the pass as the shared library $1. On Debian it needs clang-22 and llvm-22-dev.
set -eu
# shellcheck disable=SC2046
clang++-22 $(llvm-config-22 --cxxflags) -shared -fPIC "$(dirname "$0")/NarrowHalf.cpp" -o "${1:-NarrowHalf.so}"
