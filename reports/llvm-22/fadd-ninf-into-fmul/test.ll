; RUN: sed -n 's/^; AWK //p' %s > %t.awk && opt -mcpu=gfx942 -passes=instcombine -S < %s | awk -f %t.awk | opt '-passes=forceattrs,cgscc(inline),function(sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify)' -force-remove-attribute=f:noinline -force-remove-attribute=f:optnone -force-remove-attribute=repro_main:optnone -force-remove-attribute=repro_main:noinline -inline-threshold=1000000 -unroll-threshold=1000000 -S | FileCheck %s

; input     %a = 0x7c00 (inf), %b = 0x0000 (0), %c = 0x0000 (0)
; expected  0x7e00 (nan)
; actual    poison

target triple = "amdgcn-amd-amdhsa"

define half @f(half %a, half %b, half %c) {
entry:
  %v1 = fneg half %a
  %v2 = fmul half %v1, %b
  %v3 = fadd ninf half %v2, %c
  ret half %v3
}

; The second opt folds this to constants: each result, and whether it is allowed.
; CHECK-LABEL: define void @repro_main(
; CHECK: call void @repro_show.{{.*}}(i{{[0-9]+ -?[0-9]+}}, i1 true)

define void @repro_main() noinline optnone {
  %r0 = call half @f(half 0xH7C00, half 0xH0000, half 0xH0000)
  %r1 = bitcast half %r0 to i16
  %r2 = sub i16 %r1, 31745
  %r3 = icmp ule i16 %r2, 1022
  %r4 = sub i16 %r1, 64513
  %r5 = icmp ule i16 %r4, 1022
  %r6 = or i1 %r3, %r5
  call void @repro_show.i16(i16 %r1, i1 %r6)
  ret void
}

declare void @repro_show.i16(i16, i1)

; AWK # LLVM's constant folder ignores nnan, ninf and a result's nofpclass.
; AWK # This spells them out: a select gives poison where one is broken.
; AWK function emit(text) { print "  %repro." ++count " = " text; return "%repro." count }
; AWK function lanes(type) { return match(type, /^<[0-9]+ x /) ? substr(type, 1, RLENGTH) : "" }
; AWK function check(type, value,    test, gap) {
; AWK   if (lanes(type) != shape) return
; AWK   if (nnan) bad = emit("or " truth " " bad ", " emit("fcmp uno " type " " value ", " value))
; AWK   if (!ninf) return
; AWK   # Only an infinity is no NaN, and gives one when it is subtracted from itself.
; AWK   gap = emit("fsub " type " " value ", " value)
; AWK   test = emit("fcmp ord " type " " value ", " value)
; AWK   test = emit("and " truth " " test ", " emit("fcmp uno " type " " gap ", " gap))
; AWK   bad = emit("or " truth " " bad ", " test)
; AWK }
; AWK function split_operands(text,    at, letter, depth, n) {
; AWK   operands[n = 1] = ""
; AWK   for (at = 1; at <= length(text); at++) {
; AWK     letter = substr(text, at, 1)
; AWK     depth += (index("(<", letter) > 0) - (index(")>", letter) > 0)
; AWK     if (depth < 0) break
; AWK     if (letter == "," && depth == 0) { operands[++n] = ""; at++ } else operands[n] = operands[n] letter
; AWK   }
; AWK   return n
; AWK }
; AWK BEGIN {
; AWK   real = "(<[0-9]+ x (half|bfloat|float|double)>|half|bfloat|float|double) "
; AWK   n = split("snan 1 qnan 2 nan 3 ninf 4 pinf 512 inf 516 nnorm 8 pnorm 256 norm 264 nsub 16 psub 128 sub 144 " \
; AWK     "nzero 32 pzero 64 zero 96 all 1023 half f16 bfloat bf16 float f32 double f64", words, " ")
; AWK   for (i = 1; i < n; i += 2) code[words[i]] = words[i + 1]
; AWK }
; AWK /^define / {
; AWK   n = match($0, /^[^@]*nofpclass\([^)]*/) ? split(substr($0, 1, RLENGTH), words, /[ (]/) : 0
; AWK   for (classes = 0; n > 0 && words[n] != "nofpclass"; n--) classes += code[words[n]]
; AWK }
; AWK /^declare / && match($0, /@[^(]*/) { declared[substr($0, RSTART, RLENGTH)] = 1 }
; AWK /^  ret / && classes && match($0, " " real) {
; AWK   type = substr($0, RSTART + 1, RLENGTH - 2); value = substr($0, RSTART + RLENGTH); sub(/, !.*/, "", value)
; AWK   n = split(type, words, /[ <>]+/); truth = n > 1 ? lanes(type) "i1>" : "i1"
; AWK   name = "@llvm.is.fpclass." (n > 1 ? "v" words[2] code[words[4]] : code[type])
; AWK   wanted[name] = "declare " truth " " name "(" type ", i32)"
; AWK   bad = emit("call " truth " " name "(" type " " value ", i32 " classes ")")
; AWK   $0 = "  ret " type " " emit("select " truth " " bad ", " type " poison, " type " " value)
; AWK }
; AWK END { for (name in wanted) if (!(name in declared)) print wanted[name] }
; AWK !/^  %[^ ]+ = / || !/ (nnan|ninf|fast) / || $3 == "phi" || /\{/ || !match($0, " " real) { print; next }
; AWK {
; AWK   type = result = substr($0, RSTART + 1, RLENGTH - 2)
; AWK   rest = substr($0, RSTART + 1)
; AWK   nnan = / (nnan|fast) /; ninf = / (ninf|fast) /
; AWK   shape = lanes(type); truth = shape ? shape "i1>" : "i1"; bad = "zeroinitializer"
; AWK   value = emit(substr($0, index($0, " = ") + 3))
; AWK   if (/ call /) sub(/^[^@]*@[^(]*\(/, "", rest)
; AWK   n = $3 == "select" ? 0 : split_operands(rest)
; AWK   if (split(operands[1], ends, " to ") == 2 && n) { operands[1] = ends[1]; result = ends[2] }
; AWK   if ($3 ~ /^f(add|sub|mul|div|rem|cmp)$/) operands[2] = type " " operands[2]
; AWK   for (i = 1; i <= n; i++) {
; AWK     gsub(/(noundef|nofpclass\([^)]*\)) /, "", operands[i])
; AWK     if (match(operands[i], "^" real)) check(substr(operands[i], 1, RLENGTH - 1), substr(operands[i], RLENGTH + 1))
; AWK   }
; AWK   if ($3 == "fcmp") result = truth; else check(result, value)
; AWK   print "  " $1 " = select " truth " " bad ", " result " poison, " result " " value
; AWK }
