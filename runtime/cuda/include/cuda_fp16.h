#pragma once
#include "cuda_runtime.h"

HALFCHECK_FLOAT16(__half, _Float16)
typedef __half half;
typedef __half2 half2;

static HALFCHECK_BOTH __half __float2half(float x) { return __half(x); }
static HALFCHECK_BOTH __half __float2half_rn(float x) { return __half(x); }
static HALFCHECK_BOTH __half __double2half(double x) { return __half(x); }
static HALFCHECK_BOTH float __half2float(__half x) { return x.value; }
static HALFCHECK_BOTH __half2 __floats2half2_rn(float x, float y) { return {__half(x), __half(y)}; }
static HALFCHECK_BOTH float2 __half22float2(__half2 pair) { return {pair.x, pair.y}; }
