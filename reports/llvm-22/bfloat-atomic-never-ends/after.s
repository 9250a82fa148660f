	.file	"<stdin>"
	.text
	.globl	f                               # -- Begin function f
	.p2align	4
	.type	f,@function
f:                                      # @f
	.cfi_startproc
# %bb.0:                                # %entry
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%rbx
	.cfi_def_cfa_offset 24
	subq	$24, %rsp
	.cfi_def_cfa_offset 48
	.cfi_offset %rbx, -24
	.cfi_offset %rbp, -16
	movq	%rdi, %rbx
	pextrw	$0, %xmm0, %eax
	shll	$16, %eax
	movl	%eax, 12(%rsp)                  # 4-byte Spill
	movzwl	(%rdi), %eax
	shll	$16, %eax
	movd	%eax, %xmm0
	.p2align	4
.LBB0_1:                                # %atomicrmw.start
                                        # =>This Inner Loop Header: Depth=1
	movd	%xmm0, 16(%rsp)                 # 4-byte Folded Spill
	movd	12(%rsp), %xmm0                 # 4-byte Folded Reload
                                        # xmm0 = mem[0],zero,zero,zero
	callq	__truncsfbf2@PLT
	pextrw	$0, %xmm0, %eax
	shll	$16, %eax
	movl	%eax, 20(%rsp)                  # 4-byte Spill
	movd	16(%rsp), %xmm0                 # 4-byte Folded Reload
                                        # xmm0 = mem[0],zero,zero,zero
	callq	__truncsfbf2@PLT
	pextrw	$0, %xmm0, %ebp
	movl	%ebp, %eax
	shll	$16, %eax
	movd	%eax, %xmm0
	subss	20(%rsp), %xmm0                 # 4-byte Folded Reload
	callq	__truncsfbf2@PLT
	pextrw	$0, %xmm0, %ecx
	movl	%ebp, %eax
	lock		cmpxchgw	%cx, (%rbx)
                                        # kill: def $ax killed $ax def $eax
	setne	%cl
	shll	$16, %eax
	movd	%eax, %xmm0
	testb	%cl, %cl
	jne	.LBB0_1
# %bb.2:                                # %atomicrmw.end
	callq	__truncsfbf2@PLT
	addq	$24, %rsp
	.cfi_def_cfa_offset 24
	popq	%rbx
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.cfi_endproc
                                        # -- End function
	.section	".note.GNU-stack","",@progbits
