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
	xxlxor 0, 0, 0
	xxmrghd	1, 0, 1
	xxspltd	0, 0, 0
	xvcvdpsp 34, 1
	xvcvdpsp 35, 0
	vmrgew 2, 3, 2
	blr
	.long	0
	.quad	0
.Lfunc_end0:
	.size	f, .Lfunc_end0-.Lfunc_begin0
	.cfi_endproc
                                        # -- End function
	.section	".note.GNU-stack","",@progbits
