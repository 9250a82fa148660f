	.abicalls
	.section	.mdebug.abi64,"",@progbits
	.nan	legacy
	.text
	.file	"<stdin>"
	.globl	f                               # -- Begin function f
	.p2align	3
	.type	f,@function
	.set	nomicromips
	.set	nomips16
	.ent	f
f:                                      # @f
	.cfi_startproc
	.frame	$sp,0,$ra
	.mask 	0x00000000,0
	.fmask	0x00000000,0
	.set	noreorder
	.set	nomacro
	.set	noat
# %bb.0:                                # %entry
	sll	$1, $5, 0
	daddiu	$2, $zero, -4
	and	$3, $4, $2
	andi	$2, $4, 3
	sll	$4, $2, 3
	ori	$2, $zero, 255
	sllv	$5, $2, $4
	nor	$6, $zero, $5
	sllv	$1, $1, $4
.LBB0_1:                                # %entry
                                        # =>This Inner Loop Header: Depth=1
	ll	$7, 0($3)
	srav	$9, $7, $4
	andi	$9, $9, 255
	or	$2, $zero, $9
	sllv	$9, $9, $4
	sltu	$10, $9, $1
	move	$8, $9
	movz	$8, $1, $10
	and	$8, $8, $5
	and	$9, $7, $6
	or	$9, $9, $8
	sc	$9, 0($3)
	beqz	$9, .LBB0_1
	nop
# %bb.2:                                # %entry
	.insn
# %bb.3:                                # %entry
	jr	$ra
	nop
	.set	at
	.set	macro
	.set	reorder
	.end	f
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.cfi_endproc
                                        # -- End function
	.section	".note.GNU-stack","",@progbits
	.text
