target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define i1 @src(float %a) #0 {
entry:
  %v1 = fptrunc float %a to half
  %v2 = fcmp ugt half %v1, 0xH0000
  ret i1 %v2
}

define i1 @tgt(float %a) #1 {
entry:
  %v2 = fcmp ugt float %a, 0x3E60000000000000
  ret i1 %v2
}

attributes #0 = { "denormal-fp-math"="preserve-sign,preserve-sign" }
attributes #1 = { "denormal-fp-math"="preserve-sign,preserve-sign" "target-cpu"="gfx942" }
