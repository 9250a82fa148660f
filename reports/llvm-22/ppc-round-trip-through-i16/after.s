	.abiversion 2
	.file	"<stdin>"
	.text
	.globl	f                               # -- Begin function f
	.p2align	4
	.type	f,@function
f:                                      # @f
.Lfunc_begin0:
	.cfi_startproc
# %bb.0:                                # %entry
	xscvdpsxds 0, 1
	xscvuxdsp 1, 0
	blr
	.long	0
	.quad	0
.Lfunc_end0:
	.size	f, .Lfunc_end0-.Lfunc_begin0
	.cfi_endproc
                                        # -- End function
	.section	".note.GNU-stack","",@progbits
