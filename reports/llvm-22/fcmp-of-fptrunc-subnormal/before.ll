target triple = "amdgcn-amd-amdhsa"

define i1 @f(float %a) #0 {
entry:
  %v1 = fptrunc float %a to half
  %v2 = fcmp ugt half %v1, 0xH0000
  ret i1 %v2
}

attributes #0 = { "denormal-fp-math"="preserve-sign,preserve-sign" }
