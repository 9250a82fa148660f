	.file	"<stdin>"
	.section	.rodata.cst16,"aM",@progbits,16
	.p2align	4, 0x0                          # -- Begin function f
.LCPI0_0:
	.short	0x7fff                          # half NaN
	.short	0x7fff                          # half NaN
	.short	0x7fff                          # half NaN
	.short	0x7fff                          # half NaN
	.short	0x7fff                          # half NaN
	.short	0x7fff                          # half NaN
	.short	0x7fff                          # half NaN
	.short	0x7fff                          # half NaN
	.text
	.globl	f
	.p2align	4
	.type	f,@function
f:                                      # @f
	.cfi_startproc
# %bb.0:                                # %entry
	andps	.LCPI0_0(%rip), %xmm0
	retq
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.cfi_endproc
                                        # -- End function
	.section	".note.GNU-stack","",@progbits
