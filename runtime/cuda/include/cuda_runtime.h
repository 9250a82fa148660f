// The basics of CUDA in plain C++, so that a kernel becomes IR without inline assembly or an installation.
#pragma once
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define __CUDACC__ 1
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define HALFCHECK_DEVICE static __device__ __forceinline__
#define HALFCHECK_BOTH __host__ __device__ __forceinline__

struct uint3 { unsigned x, y, z; };
struct dim3 {
  unsigned x, y, z;
  HALFCHECK_BOTH constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
struct __align__(8) float2 { float x, y; };
struct __align__(16) float4 { float x, y, z, w; };
static HALFCHECK_BOTH float2 make_float2(float x, float y) { return {x, y}; }
static HALFCHECK_BOTH float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }

#include <__clang_cuda_builtin_vars.h>

#define HALFCHECK_MATH(name, parameters, arguments)                            \
  HALFCHECK_DEVICE float name##f parameters(float) { return __builtin_##name##f arguments; } \
  HALFCHECK_DEVICE double name parameters(double) { return __builtin_##name arguments; }
#define HALFCHECK_ONE(type) (type x)
#define HALFCHECK_TWO(type) (type x, type y)
#define HALFCHECK_THREE(type) (type x, type y, type z)
#define HALFCHECK_UNARY(name) HALFCHECK_MATH(name, HALFCHECK_ONE, (x))
#define HALFCHECK_BINARY(name) HALFCHECK_MATH(name, HALFCHECK_TWO, (x, y))
// NVPTX cannot compile LLVM's forms of these. They stay calls of libdevice, as in a real build before it is linked.
#ifdef HALFCHECK_LIBDEVICE
#define HALFCHECK_LIBRARY(name, parameters, arguments)                                   \
  extern "C" __device__ __attribute__((const)) float __nv_##name##f parameters(float);   \
  extern "C" __device__ __attribute__((const)) double __nv_##name parameters(double);    \
  HALFCHECK_DEVICE float name##f parameters(float) { return __nv_##name##f arguments; }  \
  HALFCHECK_DEVICE double name parameters(double) { return __nv_##name arguments; }
#else
#define HALFCHECK_LIBRARY HALFCHECK_MATH
#endif
#define HALFCHECK_FUNCTION(name) HALFCHECK_LIBRARY(name, HALFCHECK_ONE, (x))
HALFCHECK_UNARY(sqrt) HALFCHECK_UNARY(fabs) HALFCHECK_UNARY(floor) HALFCHECK_UNARY(ceil) HALFCHECK_UNARY(trunc)
HALFCHECK_UNARY(rint) HALFCHECK_UNARY(round) HALFCHECK_FUNCTION(exp) HALFCHECK_FUNCTION(exp2) HALFCHECK_FUNCTION(log)
HALFCHECK_FUNCTION(log2) HALFCHECK_FUNCTION(sin) HALFCHECK_FUNCTION(cos) HALFCHECK_FUNCTION(tanh) HALFCHECK_FUNCTION(erf)
HALFCHECK_BINARY(fmin) HALFCHECK_BINARY(fmax) HALFCHECK_BINARY(copysign)
HALFCHECK_LIBRARY(fmod, HALFCHECK_TWO, (x, y)) HALFCHECK_LIBRARY(pow, HALFCHECK_TWO, (x, y))
HALFCHECK_MATH(fma, HALFCHECK_THREE, (x, y, z))
HALFCHECK_DEVICE float rsqrtf(float x) { return 1.0f / __builtin_sqrtf(x); }
HALFCHECK_DEVICE int min(int a, int b) { return a < b ? a : b; }
HALFCHECK_DEVICE int max(int a, int b) { return a > b ? a : b; }
template <class T> HALFCHECK_DEVICE T __ldg(const T *p) { return *p; }

// Host code is parsed too, though none is emitted.
enum cudaError_t { cudaSuccess };
enum cudaMemcpyKind { cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
typedef struct CUstream_st *cudaStream_t;
extern "C" int cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);
extern "C" int __cudaPushCallConfiguration(dim3, dim3, size_t = 0, cudaStream_t = 0);
template <class T> cudaError_t cudaMalloc(T **, size_t);
template <class T> cudaError_t cudaMallocManaged(T **, size_t);
cudaError_t cudaFree(void *);
cudaError_t cudaMemcpy(void *, const void *, size_t, cudaMemcpyKind);
cudaError_t cudaMemset(void *, int, size_t);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaGetLastError();
const char *cudaGetErrorString(cudaError_t);

// A 16-bit float and its pair. clang does each operation of `native` in that format on a GPU that has it.
#define HALFCHECK_OPERATOR(T, op, name)                                          \
  static HALFCHECK_BOTH T operator op(T a, T b) { return T(a.value op b.value); } \
  static HALFCHECK_BOTH T &operator op##=(T &a, T b) { return a = a op b; }       \
  static HALFCHECK_BOTH T name(T a, T b) { return a op b; }                       \
  static HALFCHECK_BOTH T##2 operator op(T##2 a, T##2 b) { return {a.x op b.x, a.y op b.y}; } \
  static HALFCHECK_BOTH T##2 name##2(T##2 a, T##2 b) { return a op b; }
#define HALFCHECK_COMPARISON(T, op, name)                                       \
  static HALFCHECK_BOTH bool operator op(T a, T b) { return a.value op b.value; } \
  static HALFCHECK_BOTH bool name(T a, T b) { return a op b; }
#define HALFCHECK_FLOAT16(T, native)                                            \
  struct T {                                                                    \
    native value;                                                               \
    T() = default;                                                              \
    template <class From, class = decltype(static_cast<native>(From()))>        \
    HALFCHECK_BOTH T(From from) : value(static_cast<native>(from)) {}           \
    HALFCHECK_BOTH operator float() const { return value; }                     \
  };                                                                            \
  struct __align__(4) T##2 { T x, y; };                                         \
  HALFCHECK_OPERATOR(T, +, __hadd) HALFCHECK_OPERATOR(T, -, __hsub)             \
  HALFCHECK_OPERATOR(T, *, __hmul) HALFCHECK_OPERATOR(T, /, __hdiv)             \
  HALFCHECK_COMPARISON(T, ==, __heq) HALFCHECK_COMPARISON(T, <, __hlt) HALFCHECK_COMPARISON(T, <=, __hle) \
  HALFCHECK_COMPARISON(T, >, __hgt) HALFCHECK_COMPARISON(T, >=, __hge)          \
  static HALFCHECK_BOTH bool operator!=(T a, T b) { return a.value != b.value; } \
  static HALFCHECK_BOTH T operator-(T a) { return T(-a.value); }                \
  static HALFCHECK_BOTH T __hneg(T a) { return -a; }                            \
  static HALFCHECK_BOTH T __habs(T a) { return T(__builtin_elementwise_abs(a.value)); } \
  static HALFCHECK_BOTH T __hmin(T a, T b) { return T(__builtin_fminf(a.value, b.value)); } \
  static HALFCHECK_BOTH T __hmax(T a, T b) { return T(__builtin_fmaxf(a.value, b.value)); } \
  static HALFCHECK_BOTH T __hfma(T a, T b, T c) { return T(__builtin_elementwise_fma(a.value, b.value, c.value)); } \
  static HALFCHECK_BOTH T##2 __hfma2(T##2 a, T##2 b, T##2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }
