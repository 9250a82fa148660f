#!/usr/bin/env python3
"""A runner for an NVIDIA GPU. It needs llc, which $LLC and $LLC_FLAGS may choose, and the driver.

    halfcheck check examples/fma.ll --run-cmd 'runtime/nvidia/runner.py {in} {inputs} {out}'

docs/targets.md describes the three files.
"""

import os
import re
import shlex
import signal
import struct
import subprocess
import sys
import time
from ctypes import c_uint
from pathlib import Path
from typing import BinaryIO, NoReturn

sys.dont_write_bytecode = True
from driver import DriverError, Gpu  # noqa: E402

CANNOT_RUN = 127
STOPPED_BY_SIGNAL = 200
HANG_SECONDS = 5
INVALID_PTX = 218
# The driver's errors that are the kernel's doing. SIGILL gives no finding: the stack may just be too small.
TRAPS = {
    700: signal.SIGSEGV,
    714: signal.SIGILL,
    715: signal.SIGTRAP,
    716: signal.SIGBUS,
    717: signal.SIGSEGV,
    718: signal.SIGSEGV,
    719: signal.SIGTRAP,
}

# One thread runs all the rows, as the module keeps buffers in variables. The count tells which row trapped or hangs.
KERNEL = """
declare void @llvm.nvvm.membar.sys()
define ptx_kernel void @halfcheck_rows(i32 %f, i32 %rows, i32 %inBytes, i32 %outBytes, ptr %in, ptr %out, ptr %done) {
entry:
  br label %row
row:
  %at = phi i32 [ 0, %entry ], [ %next, %row ]
  %input = phi ptr [ %in, %entry ], [ %nextInput, %row ]
  %output = phi ptr [ %out, %entry ], [ %nextOutput, %row ]
  call void @halfcheck_call(i32 %f, ptr %input, ptr %output)
  call void @llvm.nvvm.membar.sys()
  %next = add i32 %at, 1
  store volatile i32 %next, ptr %done
  %nextInput = getelementptr i8, ptr %input, i32 %inBytes
  %nextOutput = getelementptr i8, ptr %output, i32 %outBytes
  %goesOn = icmp ult i32 %next, %rows
  br i1 %goesOn, label %row, label %end
end:
  ret void
}
"""


def leave(status: int, message: str = "") -> NoReturn:
    """Without the driver's clean-up, which would wait for a kernel that hangs."""
    print(message, file=sys.stderr, flush=True)
    os._exit(status)


def decline(reason: str) -> NoReturn:
    """In the words of an llc that cannot read its input, which make a function `unsupported`."""
    leave(1, f"<stdin>:1:1: error: {reason}")


def with_spellable_names(ir: str) -> str:
    """A symbol of PTX has no dot, nor most other signs."""

    def spelled(match: re.Match) -> str:
        if not match[1] or match[1].startswith("llvm."):
            return match[0]
        return "@" + re.sub(r"\W", lambda sign: f"${ord(sign[0]):02x}", match[1].strip('"'), flags=re.ASCII)

    return re.sub(r'@("[^"]*"|[-\w$.]+)|"[^"]*"', spelled, ir)


def ptx_of(module: Path, architecture: str) -> bytes:
    """halfcheck runs one module several times, and each module has a folder of its own."""
    kept = module.with_suffix(".ptx")
    if kept.exists():
        return kept.read_bytes()
    ir = module.read_text(encoding="latin-1")
    if re.search(r"addrspace\((?![01]\))", ir):
        decline("the runner passes only generic and global pointers")
    llc = os.environ.get("LLC", "llc-22")
    flags = ["-mtriple=nvptx64-nvidia-cuda", f"-mcpu={architecture}", *shlex.split(os.environ.get("LLC_FLAGS", ""))]
    try:
        text = (with_spellable_names(ir) + KERNEL).encode("latin-1")
        done = subprocess.run([llc, *flags, "-o", "-"], input=text, stdout=subprocess.PIPE)
    except OSError as error:
        leave(CANNOT_RUN, f"cannot run {llc}, which LLC may name: {error.strerror}")
    if done.returncode != 0:
        leave(done.returncode if done.returncode > 0 else 128 - done.returncode)
    external = re.search(rb"^\.extern \.func\s*(?:\(.*?\)\s*)?([\w$]+)", done.stdout, re.MULTILINE)
    if external:
        decline(f"the code calls {external[1].decode()}, which the runner has no library for")
    kept.write_bytes(done.stdout)
    return done.stdout


def stopping_signal(gpu: Gpu, done: c_uint) -> "int | None":
    """Waits for the kernel."""
    seen, since = 0, time.monotonic()
    try:
        while not gpu.is_done():
            if done.value != seen:
                seen, since = done.value, time.monotonic()
            elif time.monotonic() - since > HANG_SECONDS:
                return signal.SIGVTALRM
            time.sleep(0.0002)
    except DriverError as error:
        if error.code not in TRAPS:
            raise
        return TRAPS[error.code]
    return None


def run_blocks(gpu: Gpu, kernel: object, inputs: BinaryIO, out: BinaryIO) -> None:
    counter, counter_address = gpu.shared_bytes(4)
    done = c_uint.from_buffer(counter)
    while header := inputs.read(16):
        _, rows, input_bytes, output_bytes = numbers = struct.unpack("<4I", header)
        if rows == 0:
            continue
        (given, given_address), (results, results_address) = (
            gpu.shared_bytes(rows * size) for size in [input_bytes, output_bytes]
        )
        inputs.readinto(given)
        results.raw, done.value = bytes(len(results)), 0
        gpu.launch(kernel, 1, *map(c_uint, numbers), given_address, results_address, counter_address)
        stop = stopping_signal(gpu, done)
        out.write(results.raw[: done.value * output_bytes])
        out.flush()
        if stop:
            leave(STOPPED_BY_SIGNAL + stop)
        gpu.free(given)
        gpu.free(results)


def main(module: str, inputs: str, out: str) -> None:
    try:
        gpu = Gpu()
        kernel = gpu.kernel(gpu.load(ptx_of(Path(module), gpu.architecture)), "halfcheck_rows")
        with open(inputs, "rb") as blocks, open(out, "wb") as results:
            run_blocks(gpu, kernel, blocks, results)
    except DriverError as error:
        if error.code == INVALID_PTX:
            leave(1, "error: the driver rejects the PTX: " + re.sub(r"(?m)^.*?(?:error|fatal) *: ", "", error.log))
        leave(CANNOT_RUN, f"cannot use the GPU: {error}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        leave(CANNOT_RUN, "usage: runner.py MODULE INPUTS OUT")
    main(*sys.argv[1:])
