; RUN: llc -mtriple=mips-linux-gnu < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x00000000 (0), rounding mode = round.downward
; expected  0x00000000 (0)
; actual    0x80000000 (-0)

target datalayout = "E-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64"
target triple = "mips-linux-gnu"

define float @f(i32 %a) #0 {
entry:
  %v1 = call float @llvm.experimental.constrained.uitofp.f32.i32(i32 %a, metadata !"round.dynamic", metadata !"fpexcept.ignore") #0
  ret float %v1
}

declare float @llvm.experimental.constrained.uitofp.f32.i32(i32, metadata, metadata)

attributes #0 = { strictfp }

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}:  .abicalls; .nan legacy;$CPI0_0:; .8byte 0x4330000000000000; .set nomicromips; .set nomips16; .ent f;f:; .frame $sp,8,$ra; .mask 0x00000000,0; .fmask 0x00000000,0; .set noreorder; .set nomacro; .set noat; addiu $sp, $sp, -8; sw $4, 4($sp); lui $1, 17200; sw $1, 0($sp); lui $1, %hi($CPI0_0); ldc1 $f0, %lo($CPI0_0)($1); ldc1 $f2, 0($sp); sub.d $f0, $f2, $f0; cvt.s.d $f0, $f0; jr $ra; addiu $sp, $sp, 8; .set at; .set macro; .set reorder; .end f;$func_end0:;
