	.file	"<stdin>"
	.functype	__extendhfsf2 (i32) -> (f32)
	.functype	__truncsfhf2 (f32) -> (i32)
	.functype	f (i32, i32, i32) -> (i32)
	.section	.text.f,"",@
	.globl	f                               # -- Begin function f
	.type	f,@function
f:                                      # @f
	.functype	f (i32, i32, i32) -> (i32)
# %bb.0:                                # %entry
	local.get	1
	local.get	2
	local.get	0
	i32.const	1
	i32.and 
	i32.select
	call	__extendhfsf2
	call	__truncsfhf2
                                        # fallthrough-return
	end_function
                                        # -- End function
	.section	.custom_section.target_features,"",@
	.int8	8
	.int8	43
	.int8	11
	.ascii	"bulk-memory"
	.int8	43
	.int8	15
	.ascii	"bulk-memory-opt"
	.int8	43
	.int8	22
	.ascii	"call-indirect-overlong"
	.int8	43
	.int8	10
	.ascii	"multivalue"
	.int8	43
	.int8	15
	.ascii	"mutable-globals"
	.int8	43
	.int8	19
	.ascii	"nontrapping-fptoint"
	.int8	43
	.int8	15
	.ascii	"reference-types"
	.int8	43
	.int8	8
	.ascii	"sign-ext"
	.section	.text.f,"",@
