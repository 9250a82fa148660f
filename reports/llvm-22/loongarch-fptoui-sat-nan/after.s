	.file	"<stdin>"
	.text
	.globl	f                               # -- Begin function f
	.p2align	5
	.type	f,@function
f:                                      # @f
	.cfi_startproc
# %bb.0:                                # %entry
	movfr2gr.s	$a0, $fa0
	slli.d	$a0, $a0, 16
	movgr2fr.w	$fa0, $a0
	movgr2fr.w	$fa1, $zero
	fmax.s	$fa0, $fa0, $fa1
	lu12i.w	$a0, 260096
	movgr2fr.w	$fa1, $a0
	fmin.s	$fa0, $fa0, $fa1
	lu12i.w	$a0, 389120
	movgr2fr.w	$fa1, $a0
	fcmp.clt.s	$fcc0, $fa0, $fa1
	ftintrz.l.s	$fa2, $fa0
	movfr2gr.d	$a0, $fa2
	movcf2gr	$a1, $fcc0
	maskeqz	$a0, $a0, $a1
	fsub.s	$fa0, $fa0, $fa1
	ftintrz.l.s	$fa0, $fa0
	movfr2gr.d	$a2, $fa0
	lu52i.d	$a3, $zero, -2048
	xor	$a2, $a2, $a3
	masknez	$a1, $a2, $a1
	or	$a0, $a0, $a1
	ret
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.cfi_endproc
                                        # -- End function
	.section	".note.GNU-stack","",@progbits
