	.file	"<stdin>"
	.text
	.globl	f                               # -- Begin function f
	.p2align	4
	.type	f,@function
f:                                      # @f
	.cfi_startproc
# %bb.0:                                # %entry
	testl	%edi, %edi
	je	.LBB0_1
# %bb.2:                                # %entry
	cmpl	$1, %edi
	jne	.LBB0_3
# %bb.4:                                # %bb3
	pextrw	$0, %xmm1, %eax
	jmp	.LBB0_5
.LBB0_1:
	pextrw	$0, %xmm2, %eax
	jmp	.LBB0_5
.LBB0_3:
	pextrw	$0, %xmm0, %eax
.LBB0_5:                                # %bb4
	shll	$16, %eax
	movd	%eax, %xmm0
	pushq	%rax
	.cfi_def_cfa_offset 16
	callq	__truncsfbf2@PLT
	popq	%rax
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.cfi_endproc
                                        # -- End function
	.section	".note.GNU-stack","",@progbits
