#pragma once
#include "cuda_runtime.h"

HALFCHECK_FLOAT16(__nv_bfloat16, __bf16)
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

static HALFCHECK_BOTH __nv_bfloat16 __float2bfloat16(float x) { return __nv_bfloat16(x); }
static HALFCHECK_BOTH __nv_bfloat16 __float2bfloat16_rn(float x) { return __nv_bfloat16(x); }
static HALFCHECK_BOTH __nv_bfloat16 __double2bfloat16(double x) { return __nv_bfloat16(x); }
static HALFCHECK_BOTH float __bfloat162float(__nv_bfloat16 x) { return x.value; }
