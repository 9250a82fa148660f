#!/bin/sh
# A runner for x86-64 Linux. It compiles with clang -O2, so the optimiser and the back end are tested together:
#   halfcheck check examples/fma.ll --run-cmd 'examples/runner.sh {in} {inputs} {out}'
# For a device, compile "$1" for it, copy "$2" there, run, and copy the results back to "$3".
set -eu
runtime=$(dirname "$0")/../runtime
clang=${CLANG:-clang-22}
program=$1.program

# halfcheck runs one module several times, and each module has a folder of its own.
if [ ! -x "$program" ]; then
  "$clang" -O2 -Wno-override-module -c "$1" -o "$1.o"
  "$clang" -fuse-ld=lld -fno-builtin -ffp-contract=off -DHALF_IN_FLOAT_REGISTER -DBFLOAT_IN_FLOAT_REGISTER -no-pie \
    "$1.o" "$runtime/main.c" "$runtime/conversions.c" "$runtime/math.c" -Wl,--wrap=fma -lm -o "$program"
fi
exec "$program" "$2" "$3"
