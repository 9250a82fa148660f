	.attribute	4, 16
	.attribute	5, "rv64i2p1_m2p0_a2p1_f2p2_d2p2_c2p0_v1p0_zicsr2p0_zmmul1p0_zaamo1p0_zalrsc1p0_zca1p0_zcd1p0_zve32f1p0_zve32x1p0_zve64d1p0_zve64f1p0_zve64x1p0_zvl128b1p0_zvl32b1p0_zvl64b1p0"
	.file	"<stdin>"
	.text
	.globl	f                               # -- Begin function f
	.p2align	1
	.type	f,@function
	.variant_cc	f
f:                                      # @f
	.cfi_startproc
# %bb.0:                                # %entry
	vsetivli	zero, 1, e32, m1, ta, ma
	vfmv.f.s	fa5, v8
	fmul.s	fa0, fa0, fa5
	ret
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.cfi_endproc
                                        # -- End function
	.section	".note.GNU-stack","",@progbits
