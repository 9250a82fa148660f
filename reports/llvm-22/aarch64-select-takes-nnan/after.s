	.file	"<stdin>"
	.text
	.globl	f                               // -- Begin function f
	.p2align	2
	.type	f,@function
f:                                      // @f
	.cfi_startproc
// %bb.0:                               // %entry
	fcmp	h1, h3
	fminnm	h1, h4, h4
	fcsel	h0, h0, h2, ne
	fminnm	h0, h0, h1
	ret
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.cfi_endproc
                                        // -- End function
	.section	".note.GNU-stack","",@progbits
