target triple = "mips-linux-gnu"

define double @f(double %a, double %b) {
entry:
  %v1 = call double @llvm.minimum.f64(double %b, double %a)
  ret double %v1
}

declare double @llvm.minimum.f64(double, double)
