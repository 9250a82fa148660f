	.file	"<stdin>"
	.text
	.globl	f                               # -- Begin function f
	.p2align	4
	.type	f,@function
f:                                      # @f
	.cfi_startproc
# %bb.0:                                # %entry
	stmg	%r13, %r15, 104(%r15)
	.cfi_offset %r13, -56
	.cfi_offset %r14, -48
	.cfi_offset %r15, -40
	aghi	%r15, -176
	.cfi_def_cfa_offset 336
	std	%f8, 168(%r15)                  # 8-byte Spill
	std	%f9, 160(%r15)                  # 8-byte Spill
	.cfi_offset %f8, -168
	.cfi_offset %f9, -176
	ler	%f9, %f0
	lr	%r13, %r2
	ler	%f0, %f2
	brasl	%r14, __extendhfsf2@PLT
	ler	%f8, %f0
	ler	%f0, %f9
	brasl	%r14, __extendhfsf2@PLT
	tmll	%r13, 1
	jne	.LBB0_2
# %bb.1:                                # %entry
	ler	%f0, %f8
.LBB0_2:                                # %entry
	brasl	%r14, __truncsfhf2@PLT
	ld	%f8, 168(%r15)                  # 8-byte Reload
	ld	%f9, 160(%r15)                  # 8-byte Reload
	lmg	%r13, %r15, 280(%r15)
	br	%r14
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.cfi_endproc
                                        # -- End function
	.section	".note.GNU-stack","",@progbits
