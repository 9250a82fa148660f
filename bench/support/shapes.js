// Programs of one shape at any size. Each is a series of steps `x * c + y`, and just one step has an `fsub`, which is
// where planted-pass.js makes its change. The factors are near -1, so values stay finite and a difference is passed on.

const factors = ['0xHBC01', '0xHBBFE'];
const range = (count) => Array.from({ length: count }, (_, index) => index);

function step(at, faulty, x, y, type = 'half') {
  const factor = type === 'half' ? factors[at % 2] : `splat (half ${factors[at % 2]})`;
  return [
    `%p${at} = fmul ${type} ${x}, ${factor}`,
    `%v${at} = ${at === faulty ? 'fsub' : 'fadd'} ${type} %p${at}, ${y}`,
  ];
}

const previous = (at) => (at === 0 ? '%a' : `%v${at - 1}`);
const define = (head, lines) => `define ${head} {\nentry:\n${lines.flat(2).join('\n')}\n}\n`;
const scalar = 'half @f(half %a, half %b, half %c)';
const placeIn = (count, share) => Math.min(count - 1, Math.floor(count * share));

function chain(instructions, share) {
  const steps = instructions / 2;
  const lines = range(steps).map((at) => step(at, placeIn(steps, share), previous(at), '%b'));
  return define(scalar, [lines, `ret half ${previous(steps)}`]);
}

/** Independent leaves, whose bits are joined pairwise. */
function tree(instructions, share) {
  const leaves = instructions / 5;
  const lines = range(leaves).map((at) => [
    `%x${at} = fadd half %a, 0xH${(0x2000 + at).toString(16).toUpperCase()}`,
    ...step(at, placeIn(leaves, share), `%x${at}`, '%b'),
    `%n${at} = bitcast half %v${at} to i16`,
  ]);
  const joins = range(leaves - 1).map((at) => `%n${leaves + at} = add i16 %n${2 * at}, %n${2 * at + 1}`);
  return define('i16 @f(half %a, half %b, half %c)', [lines, joins, `ret i16 %n${2 * leaves - 2}`]);
}

/** As clang leaves it: a stack slot for each value. */
function slots(instructions, share) {
  const steps = instructions / 5;
  const lines = range(steps).map((at) => [
    `%l${at} = load half, ptr %s${at}, align 2`,
    ...step(at, placeIn(steps, share), `%l${at}`, '%b'),
    `store half %v${at}, ptr %s${at + 1}, align 2`,
  ]);
  const allocas = range(steps + 1).map((at) => `%s${at} = alloca half, align 2`);
  const end = [`%r = load half, ptr %s${steps}, align 2`, 'ret half %r'];
  return define(scalar, [allocas, 'store half %a, ptr %s0, align 2', lines, end]);
}

function stores(instructions, share) {
  const steps = instructions / 4;
  const lines = range(steps).map((at) => [
    ...step(at, placeIn(steps, share), previous(at), '%b'),
    `%q${at} = getelementptr inbounds half, ptr %out, i64 ${at}`,
    `store half %v${at}, ptr %q${at}, align 2`,
  ]);
  return define('void @f(ptr %out, half %a, half %b, half %c)', [lines, 'ret void']);
}

function diamonds(blocks, share) {
  const steps = Math.floor(blocks / 3);
  const joined = (at) => (at === 0 ? '%a' : `%j${at - 1}`);
  const lines = range(steps).map((at) => [
    `%t${at} = fcmp olt half ${joined(at)}, %c`,
    `br i1 %t${at}, label %then${at}, label %else${at}`,
    `then${at}:`,
    ...step(at, placeIn(steps, share), joined(at), '%b'),
    `br label %join${at}`,
    `else${at}:`,
    `%n${at} = fneg half ${joined(at)}`,
    `br label %join${at}`,
    `join${at}:`,
    `%j${at} = phi half [ %v${at}, %then${at} ], [ %n${at}, %else${at} ]`,
  ]);
  return define(scalar, [lines, `ret half ${joined(steps)}`]);
}

const phiOf = (count, from) => `%r = phi half ${range(count).map((at) => `[ %v${at}, %${from}${at} ]`)}`;

function exits(blocks, share) {
  const lines = range(blocks).map((at) => [
    `next${at}:`,
    ...step(at, placeIn(blocks, share), previous(at), '%b'),
    `%t${at} = fcmp oeq half %v${at}, %c`,
    at === blocks - 1 ? 'br label %exit' : `br i1 %t${at}, label %exit, label %next${at + 1}`,
  ]);
  return define(scalar, ['br label %next0', lines, 'exit:', phiOf(blocks, 'next'), 'ret half %r']);
}

function cases(blocks, share) {
  const lines = range(blocks).map((at) => [
    `case${at}:`,
    ...step(at, placeIn(blocks, share), '%a', '%b'),
    'br label %exit',
  ]);
  const choice = [
    `%k = urem i16 %n, ${blocks}`,
    `switch i16 %k, label %case0 [ ${range(blocks - 1)
      .map((at) => `i16 ${at + 1}, label %case${at + 1}`)
      .join(' ')} ]`,
  ];
  return define('half @f(half %a, half %b, i16 %n)', [choice, lines, 'exit:', phiOf(blocks, 'case'), 'ret half %r']);
}

function lanes(count, share) {
  const [steps, type] = [8, `<${count} x half>`];
  const lines = range(steps).map((at) => step(at, placeIn(steps, share), previous(at), '%b', type));
  return define(`${type} @f(${type} %a, ${type} %b)`, [lines, `ret ${type} ${previous(steps)}`]);
}

/** Each takes its size, and how far into the program the `fsub` is, from 0 to 1. */
export const shapes = {
  chain: { write: chain, sizes: [2000, 20_000] },
  tree: { write: tree, sizes: [2000, 20_000] },
  slots: { write: slots, sizes: [2000, 20_000] },
  stores: { write: stores, sizes: [2000, 20_000] },
  diamonds: { write: diamonds, sizes: [200, 2000] },
  exits: { write: exits, sizes: [200, 2000] },
  switch: { write: cases, sizes: [200, 2000] },
  lanes: { write: lanes, sizes: [102, 1024] },
};
