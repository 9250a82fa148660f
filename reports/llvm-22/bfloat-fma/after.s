	.file	"<stdin>"
	.text
	.globl	f                               # -- Begin function f
	.p2align	4
	.type	f,@function
f:                                      # @f
	.cfi_startproc
# %bb.0:                                # %entry
	pushq	%rax
	.cfi_def_cfa_offset 16
	pextrw	$0, %xmm2, %eax
	pextrw	$0, %xmm0, %ecx
	pextrw	$0, %xmm1, %edx
	shll	$16, %edx
	movd	%edx, %xmm0
	shll	$16, %ecx
	movd	%ecx, %xmm1
	shll	$16, %eax
	movd	%eax, %xmm2
	callq	fmaf@PLT
	callq	__truncsfbf2@PLT
	popq	%rax
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.cfi_endproc
                                        # -- End function
	.section	".note.GNU-stack","",@progbits
