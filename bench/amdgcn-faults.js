// Plants 300 faults, one at a time, in what llc-22 makes of generated programs on four AMD processors, and counts
// those that are caught: with the effort of `fuzz`, and failing that with the effort of `compare`. A fault that is
// not caught counts against us unless support/harmless-faults.js says why the code is still right.
// SEED chooses other programs and faults. SHOW=1 prints the code of each survivor that the list lacks.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { generateProgram } from '../dist/fuzz/generator/program.js';
import { pick, randomFor } from '../dist/fuzz/random.js';
import { isHint } from '../dist/interp/amdgcn/instructions.js';
import { parseAmdgcn } from '../dist/interp/amdgcn/parser.js';
import { programOf } from '../dist/interp/ir/module.js';
import { readModule } from '../dist/interp/ir/parse/parser.js';
import { printModule } from '../dist/interp/ir/printer.js';
import { extract, mergeModules } from '../dist/interp/ir/reach.js';
import { judgeCompiled } from '../dist/src/check/check.js';
import { judgeOptionsOf } from '../dist/src/check/options.js';
import { amdgcnModelOf } from '../dist/src/subjects/common/amdgcn-model.js';
import { findExecutable } from '../dist/src/system/executables.js';
import { faultKinds, faultyForms } from './support/assembly-faults.js';
import { harmless } from './support/harmless-faults.js';
import { measure } from './support/measure.js';

const { SEED = '1', SHOW } = process.env;
const processors = ['gfx900', 'gfx942', 'gfx1030', 'gfx1100'];
const faults = 300;
const triple = 'amdgcn-amd-amdhsa';
/** Every survivor has to be read. */
const mostInstructions = 60;
const programsAtOnce = 25;
/** Fixed, so that the programs do not depend on a probe of llc. */
const accepts = {
  llvmVersion: 22,
  triple,
  portable: true,
  withoutOperations: ['modf', 'tan', 'asin', 'acos', 'atan', 'atan2', 'sinh', 'cosh', 'tanh'],
};

/** A kernel that stores the function's result. Its operands are by turns an element of a buffer and an argument. */
function inKernel({ module, fn }) {
  const types = [fn.resultType, ...fn.parameters.map(({ type }) => type)].map(({ text }) => text);
  const isPlain = types.every((type) => /^(?:<[24] x )?(?:half|bfloat|float|double|i(?:8|16|32|64))>?$/.test(type));
  if (!isPlain || fn.attributes.length > 0) return module;
  const element = (type, at) => `  %p${at} = getelementptr ${type}, ptr addrspace(1) %a${at}, i32 %id`;
  const isLoaded = (at) => at % 2 === 1;
  const text = `${printModule(module).replace(new RegExp(`^define (.*)@${fn.name}(\\(.*\\)) {`, 'm'), `define internal $1@${fn.name}.body$2 alwaysinline {`)}
define amdgpu_kernel void @${fn.name}(${types.map((type, at) => (at === 0 || isLoaded(at) ? `ptr addrspace(1) noalias %a${at}` : `${type} %x${at}`))}) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
${types.flatMap((type, at) => (isLoaded(at) ? [element(type, at), `  %x${at} = load ${type}, ptr addrspace(1) %p${at}`] : [])).join('\n')}
  %r = call ${types[0]} @${fn.name}.body(${types.map((type, at) => `${type} %x${at}`).slice(1)})
${element(types[0], 0)}
  store ${types[0]} %r, ptr addrspace(1) %p0
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()`;
  return readModule(text, 'kernel.ll');
}

const runOn = (tool, words, input) => spawnSync(tool, words, { input, encoding: 'utf8', maxBuffer: 2 ** 28 });

/** Each has its IR, the assembly of its batch, and the instructions in which a fault can lie. */
function* compiledPrograms(processor, seed) {
  for (let first = 0; ; first += programsAtOnce) {
    const indices = Array.from({ length: programsAtOnce }, (_, at) => first + at);
    const module = mergeModules(
      indices.map((index) => {
        const program = generateProgram(randomFor(seed, index), `f${index}`, accepts);
        return index % 4 === 3 ? inKernel(program) : program.module;
      }),
    );
    const { status, stdout: text } = runOn('llc-22', [`-mtriple=${triple}`, `-mcpu=${processor}`], printModule(module));
    const { functions } = parseAmdgcn(status === 0 ? text : '', 'after.s');
    for (const name of indices.map((index) => `f${index}`).filter((each) => functions.has(each))) {
      const sites = functions
        .get(name)
        .body()
        .statements.filter((each) => !isHint(each))
        .map(({ offset }) => ({ offset, line: /[^;\n]*/.exec(text.slice(offset))[0].trimEnd() }));
      if (sites.length <= mostInstructions)
        yield {
          program: programOf(module, name),
          text,
          sites,
          random: randomFor(seed, 2 ** 20 + Number(name.slice(1))),
        };
    }
  }
}

/** First a way is drawn, so that the rare ones get their share, then a place, then a form that assembles. */
function drawFault({ sites, random }, ways, processor) {
  const tried = ways.flatMap((way) =>
    sites.flatMap((site) => faultyForms(site.line, way).map((planted) => ({ way, site, planted }))),
  );
  if (tried.length === 0) return undefined;
  const features = processor === 'gfx1100' ? ['-mattr=+real-true16'] : [];
  const { stderr } = runOn(
    'llvm-mc-22',
    [`-triple=${triple}`, `-mcpu=${processor}`, ...features],
    tried.map(({ planted }) => planted).join('\n'),
  );
  let valid = tried.filter((_, at) => !new RegExp(`^<stdin>:${at + 1}:\\d+: error`, 'm').test(stderr));
  for (const key of valid.length > 0 ? ['way', 'site', 'planted'] : []) {
    const chosen = pick(random, [...new Set(valid.map((each) => each[key]))]);
    valid = valid.filter((each) => each[key] === chosen);
  }
  return valid[0];
}

function judged(program, text, effort) {
  const options = judgeOptionsOf({ effort });
  const model = amdgcnModelOf(program, parseAmdgcn(text, 'after.s'), { link: options.link });
  return judgeCompiled(program, model, undefined, options);
}

const agrees = ({ verdict }) => verdict === 'passed' || verdict === 'proved';

/** Undefined if llc's own code is wrong or cannot be decided, since a fault in it would show nothing. */
function outcomeOf({ program, text }, { site: { offset, line }, planted }) {
  if (!agrees(judged(program, text, 'quick'))) return undefined;
  const wrong = text.slice(0, offset) + planted + text.slice(offset + line.length);
  if (judged(program, wrong, 'quick').verdict === 'mismatch') return { verdict: 'mismatch', isQuick: true };
  const result = judged(program, wrong, 'thorough');
  return result.verdict === 'mismatch' && !agrees(judged(program, text, 'thorough')) ? undefined : result;
}

function* outcomesOn(processor, index) {
  const seed = Number(SEED) * processors.length + index;
  const kinds = Object.keys(faultKinds);
  const wanted = Array.from({ length: faults / processors.length }, (_, at) => kinds[(at + index) % kinds.length]);
  for (const compiled of compiledPrograms(processor, seed)) {
    // Few programs have packed instructions, so each that has gets an op_sel fault.
    const kind =
      wanted.includes('op_sel') && compiled.sites.some(({ line }) => /v_pk_|_mix/.test(line)) ? 'op_sel' : wanted[0];
    const fault = drawFault(compiled, faultKinds[kind], processor);
    const outcome = fault && outcomeOf(compiled, fault);
    if (!outcome) continue;
    const { program, text, sites } = compiled;
    const ir = printModule(extract(program.module, [program.fn.name]));
    const code = sites.map((site) => (site === fault.site ? `${fault.planted}   ; was ${site.line}` : site.line));
    const id = createHash('sha256')
      .update([processor, ir, ...code].join('\n'))
      .digest('hex')
      .slice(0, 8);
    yield { ...outcome, kind, processor, id, ir, code, fault, isKernel: text.includes(`_kernel ${program.fn.name}\n`) };
    wanted.splice(wanted.indexOf(kind), 1);
    if (wanted.length === 0) return;
  }
}

const reasons = new Map(
  Object.entries(harmless).flatMap(([reason, ids]) => ids.match(/\w+/g).map((id) => [id, reason])),
);

function standingOf({ verdict, id }) {
  if (verdict === 'mismatch') return reasons.has(id) ? 'false alarm' : 'caught';
  if (reasons.has(id)) return 'harmless';
  return agrees({ verdict }) ? 'missed' : 'not decided';
}

function report(outcomes) {
  const count = (some, standing) => some.filter((each) => standingOf(each) === standing).length;
  for (const each of outcomes.filter((one) => !['caught', 'harmless'].includes(standingOf(one)))) {
    const { id, processor, verdict, reason, fault, ir, code } = each;
    console.log(
      `  ${id} ${processor} ${standingOf(each)} (${reason ?? verdict}): ${fault.site.line} -> ${fault.planted}`,
    );
    if (SHOW) console.log(`${ir}${code.join('\n')}\n`);
  }
  const rows = [...Object.keys(faultKinds), ...processors, 'kernels', 'all'].map((name) => {
    const own = outcomes.filter(({ kind, processor, isKernel }) =>
      [kind, processor, isKernel && 'kernels', 'all'].includes(name),
    );
    const counts = ['harmless', 'caught', 'not decided', 'missed'].map((standing) => [standing, count(own, standing)]);
    return [
      name,
      {
        planted: own.length,
        ...Object.fromEntries(counts),
        'caught quickly': own.filter(({ isQuick }) => isQuick).length,
      },
    ];
  });
  console.table(Object.fromEntries(rows));
  const [caught, matter] = [count(outcomes, 'caught'), outcomes.length - count(outcomes, 'harmless')];
  const blamed = outcomes.filter((each) => standingOf(each) === 'not decided' && each.blamesSubject).length;
  console.log(`${blamed} of those not decided still fail the run`);
  console.log(`${caught} of the ${matter} that matter were caught (${((100 * caught) / matter).toFixed(1)}%)`);
}

export async function run() {
  if (!['llc-22', 'llvm-mc-22'].every(findExecutable))
    return console.log('amdgcn-faults: skipped, as it needs LLVM 22');
  const { value: outcomes, cpu } = await measure(() =>
    processors.flatMap((processor, index) => [...outcomesOn(processor, index)]),
  );
  report(outcomes);
  console.log(`${cpu.toFixed(0)} s of CPU`);
}
