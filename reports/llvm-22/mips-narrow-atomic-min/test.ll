; RUN: llc -mtriple=mips64el-linux-gnuabi64 -relocation-model=pic < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = [0xff (-1)], %b = 0x80 (-128)
; where     %a, at byte offset 0
; expected  0x80 (-128)
; actual    0xff (-1)

target triple = "mips64el-linux-gnuabi64"

define i8 @f(ptr %a, i8 %b) {
entry:
  %v1 = atomicrmw umin ptr %a, i8 %b monotonic, align 1
  ret i8 %v1
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}:  .abicalls; .nan legacy; .set nomicromips; .set nomips16; .ent f;f:; .frame $sp,0,$ra; .mask 0x00000000,0; .fmask 0x00000000,0; .set noreorder; .set nomacro; .set noat; sll $1, $5, 0; daddiu $2, $zero, -4; and $3, $4, $2; andi $2, $4, 3; sll $4, $2, 3; ori $2, $zero, 255; sllv $5, $2, $4; nor $6, $zero, $5; sllv $1, $1, $4;.LBB0_1:; ll $7, 0($3); srav $9, $7, $4; andi $9, $9, 255; or $2, $zero, $9; sllv $9, $9, $4; sltu $10, $9, $1; move $8, $9; movz $8, $1, $10; and $8, $8, $5; and $9, $7, $6; or $9, $9, $8; sc $9, 0($3); beqz $9, .LBB0_1; nop; .insn; jr $ra; nop; .set at; .set macro; .set reorder; .end f;
