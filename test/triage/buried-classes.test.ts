import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { compare } from '../../src/index.ts';
import { fixturePath } from '../support/environment.ts';

const range = (count) => Array.from({ length: count }, (_, index) => index);
const classOf = (before, after, options) => compare(before, after, options).results[0].class;
const fixture = (name) => readFileSync(fixturePath(`buried/${name}.ll`), 'utf8');

test('one lane that is rounded twice', () => {
  expect(classOf(fixture('one-lane-rounds-twice'))).toBe('double-rounding');
});

test('a twice-rounded fma with computed operands', () => {
  // Found by comparing C's fmaf with long double arithmetic.
  const args = '0x5147, 0x3ff0, 0x0d8d';
  expect(classOf(fixture('fma-with-computed-operands'), undefined, { args })).toBe('double-rounding');
});

/** Writes code whose values are numbered, as clang's are, so that no name tells which two belong together. */
class Code {
  lines = [];
  count = 0;

  /** On halves or vectors of them, as `x` is. `$h` and `$f` are that type and its like in float; `$0` is `x`. */
  run(steps, ...operands) {
    const [{ lanes }] = operands;
    const typeOf = (element) => (lanes ? `<${lanes} x ${element}>` : element);
    const names = operands.map(({ name }) => name);
    for (const step of steps) {
      const text = step
        .replaceAll('$h', typeOf('half'))
        .replaceAll('$f', typeOf('float'))
        .replaceAll('$b', typeOf('i1'))
        .replaceAll('$v', lanes ? `v${lanes}` : '')
        .replace(/\$(\d)/g, (_, at) => names[at]);
      names.push(this.emit(text));
    }
    return { name: names.at(-1), lanes };
  }

  emit(text) {
    this.lines.push(`%${this.count} = ${text}`);
    return `%${this.count++}`;
  }
}

const declarations = ['', 'v4'].flatMap((vector) =>
  [
    ['half', 'f16'],
    ['float', 'f32'],
  ].flatMap(([element, suffix]) => {
    const type = vector ? `<4 x ${element}>` : element;
    return [
      `declare ${type} @llvm.fma.${vector}${suffix}(${type}, ${type}, ${type})`,
      `declare ${type} @llvm.roundeven.${vector}${suffix}(${type})`,
      `declare ${type} @llvm.fabs.${vector}${suffix}(${type})`,
      `declare ${vector ? '<4 x i1>' : 'i1'} @llvm.is.fpclass.${vector}${suffix}(${type}, i32)`,
    ];
  }),
);
const define = (head, { lines }) => `${declarations.join('\n')}\ndefine ${head} {\nentry:\n${lines.join('\n')}\n}\n`;

const widen = ['fpext $h $0 to $f', 'fpext $h $1 to $f', 'fpext $h $2 to $f'];
const fma = ['call $h @llvm.fma.$vf16($h $0, $h $1, $h $2)'];

/** For each class: right code on three operands, wrong code, and operands on which they differ. */
const faults = {
  contraction: [['fmul $h $0, $1', 'fadd $h $3, $2'], fma, ['0x3c01', '0x3c01', '0xbc02']],
  'double-rounding': [
    fma,
    [...widen, 'call $f @llvm.fma.$vf32($f $3, $f $4, $f $5)', 'fptrunc $f $6 to $h'],
    ['0x520b', '0x00e9', '0x2ff6'],
  ],
  'excess-precision': [
    ['fadd $h $0, $1', 'fadd $h $3, $2'],
    [...widen, 'fadd $f $3, $4', 'fadd $f $6, $5', 'fptrunc $f $7 to $h'],
    ['2048', '1', '1'],
  ],
  remainder: [
    ['frem $h $0, $1'],
    ['fdiv $h $0, $1', 'call $h @llvm.roundeven.$vf16($h $3)', 'fmul $h $4, $1', 'fsub $h $0, $5'],
    ['5', '3', '0'],
  ],
  subnormal: [
    ['fmul $h $0, $1'],
    [
      'fmul $h $0, $1',
      'call $b @llvm.is.fpclass.$vf16($h $3, i32 144)',
      'fmul $h $3, zeroinitializer',
      'select $b $4, $h $5, $h $3',
    ],
    ['0x0401', '0.5', '0'],
  ],
  value: [
    ['fmul $h $0, $1', 'fadd $h $3, $2'],
    ['fmul $h $0, $1', 'fsub $h $3, $2'],
    ['0x3c01', '0x3c01', '0x1400'],
  ],
};

const scalars = ['%a', '%b', '%c'].map((name) => ({ name }));
const vectors = scalars.map(({ name }) => ({ name, lanes: 4 }));
const list = (value, count) => `[${range(count).map(() => value)}]`;

/** All four lanes are right, and then lane 2 is computed again by `odd`. */
function withOneLane(code, right, odd, operands) {
  const all = code.run(right, ...operands);
  const lanes = operands.map(({ name }) => ({ name: code.emit(`extractelement <4 x half> ${name}, i32 2`) }));
  const lane = code.run(odd, ...lanes);
  return { name: code.emit(`insertelement <4 x half> ${all.name}, half ${lane.name}, i32 2`), lanes: 4 };
}

/** One copy of the operation after another, all on the same operands, with a hash of their results. */
function copies(stepsAt) {
  const code = new Code();
  const hash = range(120).reduce((total, at) => {
    const bits = code.emit(`bitcast half ${code.run(stepsAt(at), ...scalars).name} to i16`);
    return code.emit(`add i16 ${code.emit(`mul i16 ${total}, 31`)}, ${bits}`);
  }, '1');
  code.lines.push(`ret i16 ${hash}`);
  return define('i16 @f(half %a, half %b, half %c)', code);
}

/** Loops over 11 elements of three buffers. Each is `[lanes, end, body]`, and starts where the one before it ended. */
function loops(...parts) {
  const code = new Code();
  code.lines.push('br label %loop0');
  for (const [at, [lanes, end, body]] of parts.entries()) {
    const [type, from] = [lanes ? `<${lanes} x half>` : 'half', at === 0 ? 'entry' : `loop${at - 1}`];
    code.lines.push(
      `loop${at}:`,
      `%i${at} = phi i64 [ ${parts[at - 1]?.[1] ?? 0}, %${from} ], [ %n${at}, %loop${at} ]`,
    );
    const addresses = scalars.map(({ name }) => code.emit(`getelementptr half, ptr ${name}, i64 %i${at}`));
    const operands = addresses.map((address) => ({ name: code.emit(`load ${type}, ptr ${address}, align 2`), lanes }));
    code.lines.push(
      `store ${type} ${body(code, operands).name}, ptr ${addresses[0]}, align 2`,
      `%n${at} = add i64 %i${at}, ${lanes ?? 1}`,
      `%more${at} = icmp ult i64 %n${at}, ${end}`,
      `br i1 %more${at}, label %loop${at}, label %loop${at + 1}`,
    );
  }
  code.lines.push(`loop${parts.length}:`, 'ret void');
  return define('void @f(ptr %a, ptr %b, ptr %c)', code);
}

// Every lane, copy and element gets the same operands, so the change would show in each if it were made there.
describe.for(Object.keys(faults))('%s keeps its class', (kind) => {
  const [right, wrong, operands] = faults[kind];
  const plainly = (steps) => (code, values) => code.run(steps, ...values);

  test('alone', () => {
    const [before, after] = [right, wrong].map((steps) => {
      const code = new Code();
      code.lines.push(`ret half ${code.run(steps, ...scalars).name}`);
      return define('half @f(half %a, half %b, half %c)', code);
    });
    expect(classOf(before, after, { args: operands.join() })).toBe(kind);
  });

  test('in one lane', () => {
    const bodies = [plainly(right), (code, values) => withOneLane(code, right, wrong, values)];
    const [before, after] = bodies.map((body) => {
      const code = new Code();
      code.lines.push(`ret <4 x half> ${body(code, vectors).name}`);
      return define('<4 x half> @f(<4 x half> %a, <4 x half> %b, <4 x half> %c)', code);
    });
    expect(classOf(before, after, { args: operands.map((value) => list(value, 4)).join() })).toBe(kind);
  });

  test.for([[3], [70], [119], [20, 90]].map((places) => ({ places })))('in copies $places of 120', ({ places }) => {
    const after = copies((at) => (places.includes(at) ? wrong : right));
    expect(
      classOf(
        copies(() => right),
        after,
        { args: operands.join() },
      ),
    ).toBe(kind);
  });

  test.for([
    ['the vector body', plainly(wrong), plainly(right)],
    ['one lane of the vector body', (code, values) => withOneLane(code, right, wrong, values), plainly(right)],
    ['the remainder loop', plainly(right), plainly(wrong)],
  ])('in %s', ([, body, rest]) => {
    const [before, after] = [loops([undefined, 11, plainly(right)]), loops([4, 8, body], [undefined, 11, rest])];
    expect(classOf(before, after, { args: operands.map((value) => list(value, 11)).join() })).toBe(kind);
  });
});

test('a fault of no class is not dropped with an ignored one beside it', () => {
  const [right, fused, operands] = faults.contraction;
  const after = copies((at) => (at === 30 ? fused : at === 90 ? faults.value[1] : right));
  const options = { args: operands.join(), ignore: ['contraction'] };
  expect(
    classOf(
      copies(() => right),
      after,
      options,
    ),
  ).toBe('value');
});
