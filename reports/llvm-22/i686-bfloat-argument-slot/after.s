	.file	"<stdin>"
	.text
	.globl	f                               # -- Begin function f
	.p2align	4
	.type	f,@function
f:                                      # @f
	.cfi_startproc
# %bb.0:                                # %entry
	pushl	%eax
	.cfi_def_cfa_offset 8
	movl	8(%esp), %eax
	shll	$16, %eax
	movl	%eax, (%esp)
	flds	(%esp)
	popl	%eax
	.cfi_def_cfa_offset 4
	retl
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.cfi_endproc
                                        # -- End function
	.section	".note.GNU-stack","",@progbits
