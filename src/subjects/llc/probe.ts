import { amdgcnIntrinsicsOf } from '../../../fuzz/generator/amdgcn/intrinsics.ts';
import type { GeneratorOptions } from '../../../fuzz/generator/draft/options.ts';
import { exchangeIntrinsics } from '../../../fuzz/generator/nvptx/exchanges.ts';
import { intrinsicsOf } from '../../../fuzz/generator/nvptx/intrinsics.ts';
import type { Feature } from '../../../interp/ir/needs.ts';
import {
  isFloatOperation,
  llvmName,
  type OperationName,
  operations,
  type Slot,
} from '../../../interp/ir/operations.ts';
import { intrinsicName, mangle } from '../../../interp/ir/signatures.ts';
import {
  bfloatType,
  floatType,
  halfType,
  i1,
  i16,
  i32,
  i64,
  metadataType,
  structType,
  type Type,
  vectorType,
} from '../../../interp/ir/types.ts';
import type { NvvmIntrinsic } from '../../../interp/nvvm/intrinsics.ts';
import { cached } from '../../system/cache.ts';
import { ToolFailure } from '../../system/errors.ts';
import { filesNamedBy } from '../../system/named-files.ts';
import { shellQuote } from '../../system/shell.ts';
import { failedBatch, splitOnFailure } from '../../system/split-batch.ts';
import { hashesOf } from '../common/watched-files.ts';
import type { Llc } from './llc.ts';

interface Probe {
  readonly name: string;
  readonly text: string;
  readonly feature?: Feature;
  readonly operation?: OperationName;
  readonly constrained?: string;
  /** Some of the target's own. */
  readonly intrinsics?: readonly string[];
}

const featureTypes = { bfloat: 'bfloat', double: 'double', vectors: '<4 x half>' } as const;

const featureProbes: readonly Probe[] = Object.entries(featureTypes).map(([feature, type]) => ({
  name: feature,
  feature: feature as Feature,
  text: `define ${type} @${feature}(${type} %a, ${type} %b) {\n  %r = fadd ${type} %a, %b\n  ret ${type} %r\n}\n`,
}));

const unpassedVectors: Probe = {
  name: 'unpassed',
  text: `define <4 x i16> @unpassed(<4 x i16> %bits) {
  %a = bitcast <4 x i16> %bits to <4 x half>
  %sum = fadd <4 x half> %a, %a
  %r = bitcast <4 x half> %sum to <4 x i16>
  ret <4 x i16> %r
}
`,
};

function constrainedProbe(constrained: string, op: string, type: Type, mode = ''): Probe {
  const [name, { text }] = [`constrained.${constrained}`, type];
  const callee = `${text} @llvm.experimental.constrained.${op}.${mangle(type)}`;
  return {
    name,
    constrained,
    text: `declare ${callee}(${text}, ${text}, ${mode && 'metadata, '}metadata)
define ${text} @${name}(${text} %a, ${text} %b) strictfp {
  %r = call ${callee}(${text} %a, ${text} %b, ${mode && `metadata !"${mode}", `}metadata !"fpexcept.strict") strictfp
  ret ${text} %r
}
`,
  };
}

/** Most back ends compile no constrained arithmetic at all on a type that they promote. */
const constrainedProbes: readonly Probe[] = [
  ...[halfType, bfloatType].map((type) => constrainedProbe(type.text, 'fadd', type, 'round.dynamic')),
  constrainedProbe('minimum', 'minimum', floatType),
  constrainedProbe('frem', 'frem', halfType, 'round.dynamic'),
];

const immediates: Partial<Record<Slot, string>> = { '#i1': 'false', '#i32': '3', '#rounding': '!"round.upward"' };

/** One call of the intrinsic on halves: alone if `lanes` is 1, and else in a vector. */
function intrinsicProbe(operation: OperationName, lanes: number): Probe {
  const { operands, result, family, step = '' } = operations[operation];
  const shaped = (type: Type): Type => (lanes > 1 ? vectorType(lanes, type) : type);
  const element = isFloatOperation(step) ? halfType : i32;
  const types: Partial<Record<Slot, Type>> = {
    F: shaped([...operands, ...result].includes('i16') ? floatType : halfType),
    G: shaped(floatType),
    I: shaped(family === 'integer' ? i16 : operation === 'llround' || operation === 'llrint' ? i64 : i32),
    J: shaped(i32),
    bool: shaped(i1),
    V: shaped(element),
    element,
    i16,
    '#i1': i1,
    '#rounding': metadataType,
  };
  const [given, results] = [operands, result].map((slots) => slots.map((slot) => types[slot] ?? i32));
  const returned = results.length > 1 ? structType(results) : results[0];
  const callee = `${returned.text} @${intrinsicName(operation, returned, given)}`;
  const values = given.map(({ text }, at) => `${text} ${immediates[operands[at]] ?? `%a${at}`}`);
  const name = `${operation}.${lanes}`;
  const text = `declare ${callee}(${given.map(({ text }) => text).join(', ')})
define ${returned.text} @${name}(${values.filter((value) => value.includes('%')).join(', ')}) {
  %r = call ${callee}(${values.join(', ')})
  ret ${returned.text} %r
}
`;
  return { name, operation, text };
}

function intrinsicProbes(llvmVersion: number): Probe[] {
  return (Object.keys(operations) as OperationName[]).flatMap((operation) => {
    const { syntax, since = 0, family, scalarOnly, operands } = operations[operation];
    if (syntax !== 'intrinsic' || operands.includes('#format') || since > llvmVersion) return [];

    const shapes = family === 'reduction' ? [4] : scalarOnly ? [1] : [1, 4];
    return shapes.map((lanes) => intrinsicProbe(operation, lanes));
  });
}

type Intrinsic = Pick<NvvmIntrinsic, 'name' | 'result' | 'operands'> & {
  readonly since?: number;
  readonly hasImmediate?: boolean;
};

function callerOf({ name, result, operands, hasImmediate }: Intrinsic): string {
  const values = operands.map(({ text }, at) => `${text} %a${at}`);
  return `declare ${result.text} @${name}(${values.join(', ')})
define ${result.text} @${name.replaceAll('.', '_')}(${values.join(', ')}) {
  %r = call ${result.text} @${name}(${(hasImmediate ? values.with(-1, 'i1 false') : values).join(', ')})
  ret ${result.text} %r
}
`;
}

const amdgcnProbes = (llvmVersion: number): Probe[] =>
  amdgcnIntrinsicsOf(llvmVersion).map((each) => ({ name: each.name, intrinsics: [each.name], text: callerOf(each) }));

/** Those that came with one processor or version of PTX have the same words in their names. */
const generationOf = ({ name, since }: Intrinsic): string =>
  `${since} ${name.match(/b?f16|tf32|e\dm\d|xorsign|satfinite|ex2|tanh|fma|(?<=fma.*)relu|nan(?!.xor)/g)}`;

/** An old processor lacks hundreds, and llc stops at the first, so a probe stands for a whole generation. */
function nvptxProbes(llvmVersion: number): Probe[] {
  const generations = new Map<string, Intrinsic[]>();
  for (const each of [...intrinsicsOf(llvmVersion), ...exchangeIntrinsics()])
    generations.set(generationOf(each), [...(generations.get(generationOf(each)) ?? []), each]);
  return Array.from(generations, ([name, members]) => ({
    name,
    intrinsics: members.map((each) => each.name),
    text: members.map(callerOf).join(''),
  }));
}

type Gaps = Required<
  Pick<
    GeneratorOptions,
    'without' | 'withoutOperations' | 'withoutIntrinsics' | 'withoutConstrained' | 'passesNoHalfVectors'
  >
>;

const isOnVectors = ({ name, operation }: Probe): boolean => operation !== undefined && !name.endsWith('.1');

async function failuresAmong(llc: Llc, probes: readonly Probe[]): Promise<Probe[]> {
  const alone = new Map<Probe, Buffer | ToolFailure>();
  let lastFailed = false;
  const compileAlone = async (probe: Probe): Promise<Buffer | ToolFailure> => {
    const output = alone.get(probe) ?? (await llc.compile(probe.text, 'asm'));
    alone.set(probe, output);
    lastFailed = output instanceof ToolFailure;
    return output;
  };
  const outputs = await splitOnFailure<Probe, unknown>(probes, async (some) => {
    if (some.length === 1) return [await compileAlone(some[0])];
    // What a back end lacks comes in runs, such as the trigonometric functions. This finds each with one crash, not two.
    if (lastFailed && (await compileAlone(some[0])) instanceof ToolFailure) return { culprit: 0, timedOut: false };
    const output = await llc.compile(some.map(({ text }) => text).join(''), 'asm');
    if (!(output instanceof ToolFailure)) return some;
    return failedBatch(some, output, ({ text }, symbol) => text.includes(`@${symbol}(`));
  });
  return probes.filter((_, at) => outputs[at] instanceof ToolFailure);
}

/** An operation that fails on a scalar is left out in any case, so it is not tried on a vector. */
async function scalarsFirst(llc: Llc, probes: readonly Probe[]): Promise<Probe[]> {
  const vectors = probes.filter(isOnVectors);
  const failures = await failuresAmong(
    llc,
    probes.filter((probe) => !isOnVectors(probe)),
  );
  const open = vectors.filter((probe) => !failures.some(({ operation }) => operation === probe.operation));
  failures.push(...(await failuresAmong(llc, open)));
  return probes.filter((probe) => failures.includes(probe));
}

async function findGaps(llc: Llc, probes: readonly Probe[]): Promise<Gaps> {
  const lacking = (await failuresAmong(llc, featureProbes)).flatMap(({ feature }) => feature ?? []);
  const lacksVectors = lacking.includes('vectors');
  const passesNoHalfVectors = lacksVectors && (await failuresAmong(llc, [unpassedVectors])).length === 0;
  const without = lacking.filter((feature) => feature !== 'vectors' || !passesNoHalfVectors);
  // Each would crash for its signature alone.
  const counts = (probe: Probe): boolean => !lacksVectors || !isOnVectors(probe);
  const failures = await scalarsFirst(llc, probes.filter(counts));
  const failed = failures.flatMap(({ operation }) => operation ?? []);
  const withoutIntrinsics = failures.flatMap(({ intrinsics }) => intrinsics ?? []);
  const withoutConstrained = failures.flatMap(({ constrained }) => constrained ?? []);
  return {
    without,
    withoutOperations: [...new Set(failed)],
    withoutIntrinsics,
    withoutConstrained,
    passesNoHalfVectors,
  };
}

/** Finds the types and intrinsics whose plainest use this llc cannot compile, so that programs do without them. */
export async function probeCapabilities(llc: Llc): Promise<GeneratorOptions> {
  const { llvmVersion, description } = llc.identity;
  const isAmdgcn = llc.options.triple.startsWith('amdgcn');
  const base = { llvmVersion, triple: llc.options.triple, ...(isAmdgcn && { isBackEnd: true }) };
  if (llc.options.onlyUserModules) return base;
  const own = base.triple.startsWith('nvptx') ? nvptxProbes(llvmVersion ?? 22) : constrainedProbes;
  const probes = [
    ...featureProbes,
    unpassedVectors,
    ...intrinsicProbes(llvmVersion ?? Number.POSITIVE_INFINITY),
    ...own,
    ...(isAmdgcn ? amdgcnProbes(llvmVersion ?? 22) : []),
  ];
  const find = async (): Promise<Buffer> => Buffer.from(JSON.stringify(await findGaps(llc.patient, probes)));
  const files = await hashesOf(await filesNamedBy([llc.options.tool, ...llc.options.flags].map(shellQuote).join(' ')));
  const gaps: Gaps = JSON.parse((await cached([llc.identity, files, featureProbes, probes], find)).toString());
  const missing = [...gaps.without, ...gaps.withoutOperations.map((operation) => `llvm.${llvmName(operation)}`)];
  if (gaps.passesNoHalfVectors) missing.push('vectors of half as arguments or results');
  if (missing.length > 0)
    llc.options.onWarning?.(`${description} cannot compile ${missing.join(', ')}; generated programs do without`);
  return { ...base, ...gaps };
}
