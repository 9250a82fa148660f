	.file	"<stdin>"
	.text
	.globl	f                               // -- Begin function f
	.p2align	2
	.type	f,@function
f:                                      // @f
	.cfi_startproc
// %bb.0:                               // %entry
                                        // kill: def $h1 killed $h1 def $d1
                                        // kill: def $h0 killed $h0 def $d0
	mov	w8, #32767                      // =0x7fff
	shll	v1.4s, v1.4h, #16
	shll	v0.4s, v0.4h, #16
	fmul	s0, s0, s1
	fmov	w9, s0
	fcmp	s0, s0
	ubfx	w10, w9, #16, #1
	add	w8, w9, w8
	orr	w9, w9, #0x400000
	add	w8, w10, w8
	csel	w8, w9, w8, vs
	lsr	w8, w8, #16
	fmov	s0, w8
                                        // kill: def $h0 killed $h0 killed $s0
	ret
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.cfi_endproc
                                        // -- End function
	.section	".note.GNU-stack","",@progbits
