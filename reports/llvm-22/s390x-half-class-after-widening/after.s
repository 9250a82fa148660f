	.file	"<stdin>"
	.text
	.globl	f                               # -- Begin function f
	.p2align	4
	.type	f,@function
f:                                      # @f
	.cfi_startproc
# %bb.0:                                # %entry
	stmg	%r14, %r15, 112(%r15)
	.cfi_offset %r14, -48
	.cfi_offset %r15, -40
	aghi	%r15, -160
	.cfi_def_cfa_offset 320
	brasl	%r14, __extendhfsf2@PLT
	tceb	%f0, 3264
	ipm	%r0
	risbg	%r2, %r0, 63, 191, 36
                                        # kill: def $r2l killed $r2l killed $r2d
	lmg	%r14, %r15, 272(%r15)
	br	%r14
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.cfi_endproc
                                        # -- End function
	.section	".note.GNU-stack","",@progbits
