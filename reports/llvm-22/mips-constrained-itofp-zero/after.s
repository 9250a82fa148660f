	.abicalls
	.option	pic0
	.section	.mdebug.abi32,"",@progbits
	.nan	legacy
	.text
	.file	"<stdin>"
	.section	.rodata.cst8,"aM",@progbits,8
	.p2align	3, 0x0                          # -- Begin function f
$CPI0_0:
	.8byte	0x4330000000000000              # double 4503599627370496
	.text
	.globl	f
	.p2align	2
	.type	f,@function
	.set	nomicromips
	.set	nomips16
	.ent	f
f:                                      # @f
	.cfi_startproc
	.frame	$sp,8,$ra
	.mask 	0x00000000,0
	.fmask	0x00000000,0
	.set	noreorder
	.set	nomacro
	.set	noat
# %bb.0:                                # %entry
	addiu	$sp, $sp, -8
	.cfi_def_cfa_offset 8
	sw	$4, 4($sp)
	lui	$1, 17200
	sw	$1, 0($sp)
	lui	$1, %hi($CPI0_0)
	ldc1	$f0, %lo($CPI0_0)($1)
	ldc1	$f2, 0($sp)
	sub.d	$f0, $f2, $f0
	cvt.s.d	$f0, $f0
	jr	$ra
	addiu	$sp, $sp, 8
	.set	at
	.set	macro
	.set	reorder
	.end	f
$func_end0:
	.size	f, $func_end0-f
	.cfi_endproc
                                        # -- End function
	.section	".note.GNU-stack","",@progbits
	.text
