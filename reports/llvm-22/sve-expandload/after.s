	.file	"<stdin>"
	.text
	.globl	f                               // -- Begin function f
	.p2align	2
	.type	f,@function
	.variant_pcs	f
f:                                      // @f
	.cfi_startproc
// %bb.0:                               // %entry
	ld1h	{ z1.h }, p0/z, [x0]
	mov	z0.h, p0/m, z1.h
	ret
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.cfi_endproc
                                        // -- End function
	.section	".note.GNU-stack","",@progbits
