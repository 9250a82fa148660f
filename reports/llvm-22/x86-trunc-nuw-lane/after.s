	.file	"<stdin>"
	.section	.rodata.cst16,"aM",@progbits,16
	.p2align	4, 0x0                          # -- Begin function f
.LCPI0_0:
	.byte	0                               # 0x0
	.byte	11                              # 0xb
	.byte	10                              # 0xa
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.text
	.globl	f
	.p2align	4
	.type	f,@function
f:                                      # @f
	.cfi_startproc
# %bb.0:                                # %entry
	movzbl	%sil, %eax
	shll	$8, %eax
	orl	%ecx, %eax
	movzbl	%dl, %ecx
	shll	$16, %ecx
	orl	%eax, %ecx
	movd	%ecx, %xmm0
	pand	.LCPI0_0(%rip), %xmm0
	movd	%xmm0, %ecx
	movl	%ecx, %edx
	shrl	$8, %edx
	shrl	$16, %ecx
	xorl	%eax, %eax
                                        # kill: def $dl killed $dl killed $edx
                                        # kill: def $cl killed $cl killed $ecx
	retq
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.cfi_endproc
                                        # -- End function
	.section	".note.GNU-stack","",@progbits
