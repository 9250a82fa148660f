// An out-of-tree LLVM pass that does arithmetic in half when its operands were widened from half and its result is
// narrowed back to half.
//
//   narrow-half        fadd, fsub, fmul and fdiv, for which that changes no result
//   narrow-half<fma>   llvm.fma too, which is a fault: the wide fma rounds twice, and the narrow one once

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

namespace {

struct NarrowHalf : PassInfoMixin<NarrowHalf> {
  bool NarrowsFma;

  explicit NarrowHalf(bool NarrowsFma) : NarrowsFma(NarrowsFma) {}

  static StringRef name() { return "narrow-half"; }

  // The value of Trunc, computed in half; null if that cannot be done.
  Value *narrowed(FPTruncInst &Trunc) const {
    auto *Wide = dyn_cast<Instruction>(Trunc.getOperand(0));
    Type *Half = Trunc.getType();
    if (!Wide || !Half->getScalarType()->isHalfTy())
      return nullptr;

    auto *Call = dyn_cast<IntrinsicInst>(Wide);
    bool IsFma = NarrowsFma && Call && Call->getIntrinsicID() == Intrinsic::fma;
    if (!IsFma && !is_contained({Instruction::FAdd, Instruction::FSub, Instruction::FMul, Instruction::FDiv},
                                Wide->getOpcode()))
      return nullptr;

    SmallVector<Value *, 3> Operands;
    for (Value *Operand : IsFma ? Call->args() : Wide->operands()) {
      auto *Ext = dyn_cast<FPExtInst>(Operand);
      if (!Ext || Ext->getSrcTy() != Half)
        return nullptr;
      Operands.push_back(Ext->getOperand(0));
    }

    // Fast-math flags are dropped: a result that is finite in float may overflow in half.
    IRBuilder<> Builder(&Trunc);
    return IsFma ? Builder.CreateIntrinsic(Intrinsic::fma, {Half}, Operands)
                 : Builder.CreateNAryOp(Wide->getOpcode(), Operands);
  }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    bool Changed = false;
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      auto *Trunc = dyn_cast<FPTruncInst>(&I);
      if (Value *Narrow = Trunc ? narrowed(*Trunc) : nullptr) {
        Trunc->replaceAllUsesWith(Narrow);
        Trunc->eraseFromParent();
        Changed = true;
      }
    }
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};

bool addPass(StringRef Name, FunctionPassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
  if (Name != "narrow-half" && Name != "narrow-half<fma>")
    return false;
  Passes.addPass(NarrowHalf(Name.ends_with("<fma>")));
  return true;
}

} // namespace

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "NarrowHalf", "1",
          [](PassBuilder &Builder) { Builder.registerPipelineParsingCallback(addPass); }};
}
