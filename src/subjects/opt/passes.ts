/** A name with its options; an adaptor such as `function(...)` is followed by a parenthesis. */
const pipelineElement = /([^\s,()<>]+)(?:<([^<>]*)>)?(\s*\()?/g;

const wholePipeline = /^(?:default|(?:thin|fat)?lto(?:-pre-link)?|O[0-3sz]|.*inliner-wrapper.*|scc-oz-module-inliner)$/;
const changesNothing = /^(?:require|invalidate|verify)$/;

/** The names in a pipeline that stand for passes or for whole pipelines. */
export function passesIn(pipeline: string): string[] {
  return [...pipeline.matchAll(pipelineElement)].flatMap(([, name, , opens]) => (opens ? [] : [name]));
}

/** The name of the pipeline's pass, if it has just one. */
export function onlyPassOf(pipeline: string): string | undefined {
  const [first, ...others] = passesIn(pipeline).filter((name) => !changesNothing.test(name));
  return others.length === 0 && !wholePipeline.test(first) ? first : undefined;
}

/** From LLVM 18 on, a bare `instcombine` aborts on valid input that it cannot finish in one round. */
export function withoutFixpointCheck(pipeline: string): string {
  return pipeline.replace(pipelineElement, (whole, name: string, options: string | undefined) => {
    if (name !== 'instcombine' || options?.includes('verify-fixpoint')) return whole;
    return `instcombine<${options ? `${options};` : ''}no-verify-fixpoint>`;
  });
}

/** The classes, less `Pass`, whose pipeline names are not the same letters with dashes. */
const irregularNames: ReadonlyMap<string, string> = new Map(
  Object.entries({
    AlwaysInliner: 'always-inline',
    AMDGPUSimplifyLibCalls: 'amdgpu-simplifylib',
    AMDGPUUseNativeCalls: 'amdgpu-usenative',
    ArgumentPromotion: 'argpromotion',
    BreakCriticalEdges: 'break-crit-edges',
    ConstantHoisting: 'consthoist',
    ConstantMerge: 'constmerge',
    ControlHeightReduction: 'chr',
    CorrelatedValuePropagation: 'correlated-propagation',
    DeadArgumentElimination: 'deadargelim',
    EliminateAvailableExternally: 'elim-avail-extern',
    EntryExitInstrumenter: 'ee-instrument',
    ForceFunctionAttrs: 'forceattrs',
    IndVarSimplify: 'indvars',
    InferFunctionAttrs: 'inferattrs',
    Inliner: 'inline',
    InstructionNamer: 'instnamer',
    LoopFullUnroll: 'loop-unroll-full',
    LoopIdiomRecognize: 'loop-idiom',
    LoopLoadElimination: 'loop-load-elim',
    LoopStrengthReduce: 'loop-reduce',
    LowerExpectIntrinsic: 'lower-expect',
    MemProfRemoveInfo: 'memprof-remove-attributes',
    MergedLoadStoreMotion: 'mldst-motion',
    MergeFunctions: 'mergefunc',
    ModuleInliner: 'module-inline',
    ModuleInlinerWrapper: 'inliner-wrapper',
    PGOIndirectCallPromotion: 'pgo-icall-prom',
    PostOrderFunctionAttrs: 'function-attrs',
    Promote: 'mem2reg',
    RegToMem: 'reg2mem',
    ReversePostOrderFunctionAttrs: 'rpo-function-attrs',
    SeparateConstOffsetFromGEP: 'separate-const-offset-from-gep',
    Sinking: 'sink',
    StraightLineStrengthReduce: 'slsr',
    UnifyFunctionExitNodes: 'mergereturn',
    Verifier: 'verify',
    WarnMissedTransformations: 'transform-warning',
  }),
);

export type PassNamer = (className: string) => string;

/** Maps the class names in dumps to these pipeline names. A class that fits none keeps its own name. */
export function passNamer(pipelineNames: readonly string[]): PassNamer {
  const letters = (name: string): string => name.toLowerCase().replace(/[-_]|pass$/g, '');
  const byLetters = new Map(pipelineNames.map((name) => [letters(name), name]));
  return (className) => {
    const bare = className.replace(/<.*/, '').replace(/^.*::/, '');
    return irregularNames.get(bare.replace(/Pass$/, '')) ?? byLetters.get(letters(bare)) ?? bare;
  };
}
