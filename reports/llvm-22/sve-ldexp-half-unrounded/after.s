	.file	"<stdin>"
	.text
	.globl	f                               // -- Begin function f
	.p2align	2
	.type	f,@function
f:                                      // @f
	.cfi_startproc
// %bb.0:                               // %entry
	fcvt	s0, h0
	fmov	s1, w0
	ptrue	p0.s
	fscale	z0.s, p0/m, z0.s, z1.s
                                        // kill: def $s0 killed $s0 killed $z0
	ret
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.cfi_endproc
                                        // -- End function
	.section	".note.GNU-stack","",@progbits
