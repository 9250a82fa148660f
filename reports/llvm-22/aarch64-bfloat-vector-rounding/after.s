	.file	"<stdin>"
	.text
	.globl	f                               // -- Begin function f
	.p2align	2
	.type	f,@function
f:                                      // @f
	.cfi_startproc
// %bb.0:                               // %entry
	movi	v1.16b, #128
	movi	v2.4s, #1
	ushr	v3.4s, v0.4s, #16
	shll2	v4.4s, v0.8h, #16
	shll	v0.4s, v0.4h, #16
	movi	v6.4s, #127, msl #8
	shll2	v5.4s, v1.8h, #16
	shll	v1.4s, v1.4h, #16
	and	v2.16b, v3.16b, v2.16b
	fadd	v3.4s, v4.4s, v5.4s
	fadd	v0.4s, v0.4s, v1.4s
	add	v1.4s, v2.4s, v6.4s
	fcmeq	v4.4s, v3.4s, v3.4s
	fcmeq	v5.4s, v0.4s, v0.4s
	add	v2.4s, v3.4s, v1.4s
	orr	v3.4s, #64, lsl #16
	add	v1.4s, v0.4s, v1.4s
	orr	v0.4s, #64, lsl #16
	bif	v2.16b, v3.16b, v4.16b
	bit	v0.16b, v1.16b, v5.16b
	uzp2	v0.8h, v0.8h, v2.8h
	ret
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.cfi_endproc
                                        // -- End function
	.section	".note.GNU-stack","",@progbits
