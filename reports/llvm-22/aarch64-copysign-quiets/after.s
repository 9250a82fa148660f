	.file	"<stdin>"
	.text
	.globl	f                               // -- Begin function f
	.p2align	2
	.type	f,@function
f:                                      // @f
	.cfi_startproc
// %bb.0:                               // %entry
	fcvt	s1, h1
	fcvt	s0, h0
	mvni	v2.4s, #128, lsl #24
	bif	v0.16b, v1.16b, v2.16b
	fcvt	h0, s0
	ret
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.cfi_endproc
                                        // -- End function
	.section	".note.GNU-stack","",@progbits
