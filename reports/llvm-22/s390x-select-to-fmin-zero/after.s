	.file	"<stdin>"
	.text
	.globl	f                               # -- Begin function f
	.p2align	4
	.type	f,@function
f:                                      # @f
	.cfi_startproc
# %bb.0:                                # %entry
	lzer	%f1
	lcdfr	%f1, %f1
	wfminsb	%f0, %f0, %f1, 4
	br	%r14
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.cfi_endproc
                                        # -- End function
	.section	".note.GNU-stack","",@progbits
