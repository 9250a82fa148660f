import { isModelledProcessor } from '../../interp/amdgcn/processors.ts';
import { InputError } from '../../interp/base/errors.ts';
import { conventionOf, findAttribute } from '../../interp/ir/attributes.ts';
import type { IrFunction, Module } from '../../interp/ir/module.ts';
import { optionValues, usesGlobalIsel } from '../subjects/common/llvm-options.ts';
import { architectureOf, isModelled, tripleFor } from '../subjects/common/triples.ts';
import { hostTarget, targetFor } from '../subjects/llc/targets.ts';
import type { SubjectSpec } from '../subjects/open.ts';
import { type Flag, lastValue, safeFlags } from './flags.ts';
import type { LitTool } from './tool.ts';
import { Unusable } from './unusable.ts';

export type LlcSpec = Extract<SubjectSpec, { kind: 'llc' }>;

const architectures: ReadonlyMap<string, string> = new Map(
  Object.entries({ 'x86-64': 'x86_64', amd64: 'x86_64', x86: 'i386', ppc64le: 'powerpc64le', systemz: 's390x' }),
);

function tripleOf(flags: readonly Flag[], module: Module): string {
  const march = lastValue(flags, 'march');
  const given = lastValue(flags, 'mtriple') || module.triple || tripleFor(hostTarget().name);
  const [own, ...rest] = given.split('-');
  // `-march=arm` leaves the version of an ARM triple as it is.
  const chosen = march && !(/^(?:arm|thumb)$/.test(march) && own.startsWith(`${march}v`)) ? march : own;
  const architecture = architectures.get(chosen) ?? chosen;
  if (isModelled(architecture) && chosen !== own) return tripleFor(architecture);
  return [architecture, ...(rest.some(Boolean) ? rest : ['unknown', 'unknown'])].join('-');
}

function insistOnTarget(triple: string): void {
  try {
    if (!isModelled(triple)) targetFor(triple);
  } catch (error) {
    throw error instanceof InputError
      ? new Unusable(`code for ${triple} cannot be run; --compile-only looks for crashes`)
      : error;
  }
}

/** Without `-mcpu`, the test is of llc's oldest processor. */
function insistOnAmdProcessor(flags: readonly string[]): void {
  const processor = optionValues(flags, 'mcpu').at(-1) ?? "llc's default for amdgcn";
  if (!isModelledProcessor(processor))
    throw new Unusable(`there is no model of ${processor}; --compile-only looks for crashes`);
}

const softFloat = /^-float-abi=soft|^-mattr=(?:.*,)?(?:\+?soft-float|-(?:fp-armv8|fpregs|hard-float))(?:,|$)/;

/** By target, the flags that pass floats in another way than its C library takes them. */
const otherAbis: Readonly<Record<string, RegExp>> = {
  x86_64: /^-mattr=(?:.*,)?-sse2?(?:,|$)/,
  i686: /^-mattr=(?:.*,)?-x87(?:,|$)/,
  armel: /^-float-abi=hard/,
  mips: /^-mcpu=mips(?:64|[345]$)|^-mattr=.*single-float/,
  loongarch64: /^-mattr=(?:.*,)?-[df](?:,|$)/,
};

function insistOnAbi({ triple, flags }: LlcSpec): void {
  const { name } = targetFor(triple);
  const patterns = [
    /^-target-abi=(?:lp64[fes]?$|apcs|n32)/,
    ...(name === 'armel' ? [] : [softFloat]),
    ...[otherAbis[name.replace(/^mipsel$/, 'mips')] ?? []].flat(),
  ];
  const otherAbi = flags.find((flag) => patterns.some((pattern) => pattern.test(flag)));
  if (otherAbi !== undefined) throw new Unusable(`${otherAbi} asks for an ABI that cannot be run`);
  const hasDoubles = flags.some((flag) =>
    /^-(?:mcpu|target-abi)=|^-mattr=(?:.*,)?\+?(?:[dv]|zve64d)(?:,|$)/.test(flag),
  );
  if (architectureOf(triple) === 'riscv64' && !triple.includes('linux') && !hasDoubles)
    throw new Unusable('riscv64 code without the D extension has an ABI that cannot be run');
}

/** The line's `llc`, with the flags that it has for the whole file. */
export function llcSubject(given: readonly Flag[], module: Module, tool: LitTool): LlcSpec {
  const partial = given.find(({ name }) => /^(?:(?:start|stop)-(?:before|after)|run-pass|passes)$/.test(name));
  if (partial) throw new Unusable(`-${partial.name} runs only a part of llc`);
  const triple = tripleOf(given, module);
  const { compileOnly } = tool;
  if (!compileOnly) insistOnTarget(triple);
  const others = given.filter(({ name }) => name !== 'mtriple' && name !== 'march');
  const flags = [...safeFlags(others, tool), ...tool.flags];
  if (!compileOnly && architectureOf(triple) === 'amdgcn') insistOnAmdProcessor(flags);
  return {
    kind: 'llc',
    tool: tool.command,
    triple,
    flags,
    onlyUserModules: true,
    ...(compileOnly && { compileOnly }),
    timeoutMs: tool.timeoutMs,
  };
}

function attributeOf({ attributes }: IrFunction, key: string): string | undefined {
  const value = findAttribute(attributes, `"${key}"`)?.argument || undefined;
  if (value === undefined || /^[\w+,.-]+$/.test(value)) return value;
  throw new Unusable(`the ${key} of a function cannot be read`);
}

/** The code that calls a function is not the test's, so a selector that cannot compile it must fall back. */
function withFallback(flags: readonly string[]): string[] {
  const kept = flags.filter((flag) => !/^-(?:fast|global)-isel-abort\b/.test(flag));
  return usesGlobalIsel(kept) ? [...kept, '-global-isel-abort=0'] : kept;
}

/**
 * The subject that compiles one function of the line. Its own processor and features become flags, so that its caller
 * passes arguments as it expects them, and the smoke test tells whether they can be run. As in llc, its `target-cpu`
 * overrides `-mcpu`, and `-mattr` overrides its `target-features`.
 */
export function subjectOfFunction(spec: LlcSpec, fn: IrFunction): LlcSpec {
  // Only under HSA does the assembly say how a kernel is started.
  const isAmdKernel = conventionOf(fn.resultAttributes) === 'amdgpu_kernel' && architectureOf(spec.triple) === 'amdgcn';
  if (isAmdKernel && !spec.compileOnly && !spec.triple.includes('amdhsa'))
    return { ...spec, triple: tripleFor('amdgcn') };
  // A GPU's code, and code that is not run, is compiled from the module as it is.
  if (spec.compileOnly || isModelled(spec.triple)) return spec;
  const [cpu, features] = [attributeOf(fn, 'target-cpu'), attributeOf(fn, 'target-features')];
  const flags = [
    ...(cpu === undefined ? [] : [`-mcpu=${cpu}`]),
    ...(features === undefined ? [] : [`-mattr=${features}`]),
    ...withFallback(spec.flags).filter((flag) => cpu === undefined || !flag.startsWith('-mcpu=')),
  ];
  insistOnAbi({ ...spec, flags });
  return { ...spec, flags };
}
