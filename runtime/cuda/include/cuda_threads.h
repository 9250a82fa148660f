// Shuffles, votes, atomics and the approximate functions, in inline PTX, for a machine without a CUDA installation.
#pragma once
#include "cuda_runtime.h"

// A value of any type moves in words of 32 bits. `last` is the lane that bounds a segment.
#define HALFCHECK_SHUFFLE(name, mode, last)                                                \
  template <class T> HALFCHECK_DEVICE T name(unsigned mask, T value, int lane, int width = 32) { \
    unsigned words[(sizeof(T) + 3) / 4] = {};                                              \
    __builtin_memcpy(words, &value, sizeof(T));                                            \
    for (unsigned &word : words)                                                           \
      asm volatile("shfl.sync." mode ".b32 %0, %0, %1, %2, %3;"                            \
                   : "+r"(word) : "r"(lane), "r"((32 - width) << 8 | last), "r"(mask));    \
    __builtin_memcpy(&value, words, sizeof(T));                                            \
    return value;                                                                          \
  }
HALFCHECK_SHUFFLE(__shfl_sync, "idx", 31) HALFCHECK_SHUFFLE(__shfl_up_sync, "up", 0)
HALFCHECK_SHUFFLE(__shfl_down_sync, "down", 31) HALFCHECK_SHUFFLE(__shfl_xor_sync, "bfly", 31)

HALFCHECK_DEVICE unsigned __ballot_sync(unsigned mask, int vote) {
  unsigned lanes;
  asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
               : "=r"(lanes) : "r"(vote), "r"(mask));
  return lanes;
}
HALFCHECK_DEVICE int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
HALFCHECK_DEVICE int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
HALFCHECK_DEVICE void __syncwarp(unsigned mask = ~0u) { asm volatile("bar.warp.sync %0;" : : "r"(mask) : "memory"); }

#define HALFCHECK_ATOMIC(name, op, T) \
  HALFCHECK_DEVICE T name(T *p, T value) { return __atomic_fetch_##op(p, value, __ATOMIC_RELAXED); }
#define HALFCHECK_ATOMICS(name, op) HALFCHECK_ATOMIC(name, op, int) HALFCHECK_ATOMIC(name, op, unsigned)
HALFCHECK_ATOMICS(atomicAdd, add) HALFCHECK_ATOMICS(atomicSub, sub) HALFCHECK_ATOMICS(atomicMin, min)
HALFCHECK_ATOMICS(atomicMax, max) HALFCHECK_ATOMICS(atomicAnd, and) HALFCHECK_ATOMICS(atomicOr, or)
HALFCHECK_ATOMICS(atomicXor, xor) HALFCHECK_ATOMIC(atomicAdd, add, float) HALFCHECK_ATOMIC(atomicAdd, add, double)
// For `__half` and `__nv_bfloat16`.
template <class T, class = decltype(T::value)> HALFCHECK_DEVICE T atomicAdd(T *p, T added) {
  return T(__atomic_fetch_add(&p->value, added.value, __ATOMIC_RELAXED));
}

#define HALFCHECK_APPROXIMATE(opcode, x) ({ float y; asm(opcode ".approx.f32 %0, %1;" : "=f"(y) : "f"(x)); y; })
HALFCHECK_DEVICE float __expf(float x) { return HALFCHECK_APPROXIMATE("ex2", x * 1.44269504f); }
HALFCHECK_DEVICE float __logf(float x) { return HALFCHECK_APPROXIMATE("lg2", x) * 0.693147181f; }
HALFCHECK_DEVICE float __sinf(float x) { return HALFCHECK_APPROXIMATE("sin", x); }
HALFCHECK_DEVICE float __cosf(float x) { return HALFCHECK_APPROXIMATE("cos", x); }
