; RUN: llc -mtriple=armv7-linux-gnueabihf < %s | tr -s '\t ' '  ' | sed -E 's, ?@.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = [0x7c01 (nan)]
; expected  [0x7c01 (nan)]
; actual    [0x7e01 (nan)]

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "armv7-linux-gnueabihf"

define <1 x half> @f(<1 x half> %a) {
entry:
  ret <1 x half> %a
}

define void @repro_main() {
  %r0 = load volatile float, ptr @repro_input0
  %r1 = fptrunc float %r0 to half
  %r2 = bitcast half %r1 to i16
  %r3 = zext i16 %r2 to i64
  call void @repro_show(i64 %r3)
  %r5 = load volatile half, ptr @repro_input5
  %r6 = fpext half %r5 to float
  %r7 = bitcast float %r6 to i32
  %r8 = zext i32 %r7 to i64
  call void @repro_show(i64 %r8)
  call void @repro_show(i64 1)
  %r11 = load volatile <1 x half>, ptr @repro_input11
  %r12 = call <1 x half> @f(<1 x half> %r11)
  %r13 = bitcast <1 x half> %r12 to <1 x i16>
  %r14 = extractelement <1 x i16> %r13, i32 0
  %r15 = zext i16 %r14 to i64
  call void @repro_show(i64 %r15)
  ret void
}

@repro_input0 = global float 1.5
declare void @repro_show(i64)
@repro_input5 = global half 1.5
@repro_input11 = global <1 x half> <half 0xH7C01>

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; push {r11, lr}; vmov r0, s0; bl __gnu_f2h_ieee; bl __gnu_h2f_ieee; vmov s0, r0; pop {r11, pc};repro_main:; push {r11, lr}; movw r0, :lower16:repro_input0; movt r0, :upper16:repro_input0; ldr r0, [r0]; bl __gnu_f2h_ieee; uxth r0, r0; mov r1, #0; bl repro_show; movw r0, :lower16:repro_input5; movt r0, :upper16:repro_input5; ldrh r0, [r0]; bl __gnu_h2f_ieee; mov r1, #0; bl repro_show; mov r0, #1; mov r1, #0; bl repro_show; movw r0, :lower16:repro_input11; movt r0, :upper16:repro_input11; ldrh r0, [r0]; bl __gnu_h2f_ieee; vmov s0, r0; bl f; vmov r0, s0; bl __gnu_f2h_ieee; uxth r0, r0; mov r1, #0; bl repro_show; pop {r11, pc}; .data;repro_input0:; .long 0x3fc00000;repro_input5:; .short 0x3e00;repro_input11:; .short 0x7c01;
