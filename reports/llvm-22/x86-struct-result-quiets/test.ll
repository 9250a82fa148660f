; RUN: llc -mtriple=x86_64-linux-gnu < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = [0x0000 (0), 0x0000 (0), 0x0000 (0), 0x7f800001 (nan)]
; where     lane 3
; expected  [0x0000 (0), 0x0000 (0), 0x0000 (0), 0x7f800001 (nan)]
; actual    [0x0000 (0), 0x0000 (0), 0x0000 (0), 0x7fc00001 (nan)]

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-linux-gnu"

define { half, half, half, float } @f({ half, half, half, float } %a) {
entry:
  ret { half, half, half, float } %a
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
  %r11 = load volatile { half, half, half, float }, ptr @repro_input11
  %r12 = call { half, half, half, float } @f({ half, half, half, float } %r11)
  %r13 = extractvalue { half, half, half, float } %r12, 0
  %r14 = bitcast half %r13 to i16
  %r15 = zext i16 %r14 to i64
  call void @repro_show(i64 %r15)
  %r17 = extractvalue { half, half, half, float } %r12, 1
  %r18 = bitcast half %r17 to i16
  %r19 = zext i16 %r18 to i64
  call void @repro_show(i64 %r19)
  %r21 = extractvalue { half, half, half, float } %r12, 2
  %r22 = bitcast half %r21 to i16
  %r23 = zext i16 %r22 to i64
  call void @repro_show(i64 %r23)
  %r25 = extractvalue { half, half, half, float } %r12, 3
  %r26 = bitcast float %r25 to i32
  %r27 = zext i32 %r26 to i64
  call void @repro_show(i64 %r27)
  ret void
}

@repro_input0 = global float 1.5
declare void @repro_show(i64)
@repro_input5 = global half 1.5
@repro_input11 = global { half, half, half, float } { half 0xH0000, half 0xH0000, half 0xH0000, float 0x7FF0000020000000 }

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; movss %xmm3, -4(%rsp); flds -4(%rsp); retq;repro_main:; subq $56, %rsp; movq repro_input0@GOTPCREL(%rip), %rax; movd (%rax), %xmm0; callq __truncsfhf2@PLT; pextrw $0, %xmm0, %eax; movzwl %ax, %edi; callq repro_show@PLT; movq repro_input5@GOTPCREL(%rip), %rax; pinsrw $0, (%rax), %xmm0; callq __extendhfsf2@PLT; movd %xmm0, %edi; callq repro_show@PLT; movl $1, %edi; callq repro_show@PLT; movq repro_input11@GOTPCREL(%rip), %rax; pinsrw $0, 4(%rax), %xmm2; pinsrw $0, 2(%rax), %xmm1; pinsrw $0, (%rax), %xmm0; movss 8(%rax), %xmm3; callq f@PLT; movdqa %xmm1, 16(%rsp); movdqa %xmm2, 32(%rsp); fstps 12(%rsp); movss 12(%rsp), %xmm1; movss %xmm1, 8(%rsp); pextrw $0, %xmm0, %eax; movzwl %ax, %edi; callq repro_show@PLT; movdqa 16(%rsp), %xmm0; pextrw $0, %xmm0, %eax; movzwl %ax, %edi; callq repro_show@PLT; movdqa 32(%rsp), %xmm0; pextrw $0, %xmm0, %eax; movzwl %ax, %edi; callq repro_show@PLT; movd 8(%rsp), %xmm0; movd %xmm0, %edi; callq repro_show@PLT; addq $56, %rsp; retq; .data;repro_input0:; .long 0x3fc00000;repro_input5:; .short 0x3e00;repro_input11:; .short 0x0000; .short 0x0000; .short 0x0000; .zero 2; .long 0x7f800001;
