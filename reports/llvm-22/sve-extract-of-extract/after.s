	.file	"<stdin>"
	.text
	.globl	f                               // -- Begin function f
	.p2align	2
	.type	f,@function
	.variant_pcs	f
f:                                      // @f
	.cfi_startproc
// %bb.0:                               // %entry
	ext	z0.b, z0.b, z0.b, #8
                                        // kill: def $d0 killed $d0 killed $z0
	ret
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.cfi_endproc
                                        // -- End function
	.section	".note.GNU-stack","",@progbits
