// Faults to plant in the text of one function that clang has optimised, each at one instruction.

const formats = {
  half: { bits: 16, name: 'f16', leastNormal: '0xH0400' },
  bfloat: { bits: 16, name: 'bf16', leastNormal: '0xR0080' },
  float: { bits: 32, name: 'f32', leastNormal: '0x3810000000000000' },
};
const typePattern = '(?:<\\d+ x )?(?:half|bfloat|float)>?';
const operandPattern = '(?:splat \\([^)]*\\)|<[^>]*>|[^ ,()]+)';
const typed = (name) => `(?<${name}Type>${typePattern}) (?<${name}>${operandPattern})`;
const patterns = [
  `(?<op>fadd|fsub|fmul|fdiv) (?<type>${typePattern}) (?<a>${operandPattern}), (?<b>${operandPattern})`,
  `(?<op>fptrunc|fpext) ${typed('a')} to (?<type>${typePattern})`,
  `tail call (?<type>${typePattern}) @llvm\\.(?<op>fmuladd)\\.\\w+\\(${typed('a')}, ${typed('b')}, ${typed('c')}\\)`,
].map((pattern) => new RegExp(`^  (?<name>%[\\w.]+) = (?<text>${pattern})$`));

const lanesOf = (type) => Number(/^<(\d+)/.exec(type)?.[1] ?? 0);
const elementOf = (type) => /half|bfloat|float/.exec(type)[0];
const like = (type, element) => (lanesOf(type) ? `<${lanesOf(type)} x ${element}>` : element);
const splat = (type, element, value) => (lanesOf(type) ? `splat (${element} ${value})` : value);
const suffixOf = (type) => `${lanesOf(type) ? `v${lanesOf(type)}` : ''}${formats[elementOf(type)].name}`;
const isNarrow = (type) => elementOf(type) !== 'float';
const maskOf = (lanes, test) => `<${Array.from({ length: lanes }, (_, lane) => `i1 ${test(lane)}`).join(', ')}>`;

/** Collects the instructions that take the place of one. */
class Patch {
  lines = [];

  add(text) {
    const name = `%fault.${this.lines.length}`;
    this.lines.push(`  ${name} = ${text}`);
    return name;
  }

  call(name, type, ...operands) {
    return this.add(
      `call ${type} @llvm.${name}.${suffixOf(type)}(${operands.map((each) => `${type} ${each}`).join(', ')})`,
    );
  }

  select(type, condition, chosen, other) {
    return this.add(`select ${like(type, 'i1')} ${condition}, ${type} ${chosen}, ${type} ${other}`);
  }

  /** A NaN stays as it is, or its bits would give the fault away. */
  withBits(type, value, ...steps) {
    const element = `i${formats[elementOf(type)].bits}`;
    const integer = like(type, element);
    let bits = this.add(`bitcast ${type} ${value} to ${integer}`);
    for (const [op, constant] of steps) bits = this.add(`${op} ${integer} ${bits}, ${splat(type, element, constant)}`);
    const changed = this.add(`bitcast ${integer} ${bits} to ${type}`);
    return this.select(type, this.add(`fcmp uno ${type} ${value}, ${value}`), value, changed);
  }

  flushed(type, value) {
    const element = elementOf(type);
    const least = splat(type, element, formats[element].leastNormal);
    const isSmall = this.add(`fcmp olt ${type} ${this.call('fabs', type, value)}, ${least}`);
    return this.select(type, isSmall, this.call('copysign', type, 'zeroinitializer', value), value);
  }

  widened(type, value) {
    return this.add(`fpext ${type} ${value} to ${like(type, 'float')}`);
  }

  /** What an instruction of a narrow type gives before it rounds. */
  unrounded({ op, type, a, b }) {
    return op === 'fptrunc'
      ? a
      : this.add(`${op} ${like(type, 'float')} ${this.widened(type, a)}, ${this.widened(type, b)}`);
  }

  /** First to 17 significant bits, which is wrong only beside a tie of the narrow type. */
  roundedTwice(site) {
    const wide = like(site.type, 'float');
    const once = this.withBits(wide, this.unrounded(site), ['add', 64], ['and', -128]);
    return this.add(`fptrunc ${wide} ${once} to ${site.type}`);
  }
}

const rounds = (site) => site !== undefined && site.op !== 'fpext' && site.op !== 'fmuladd' && isNarrow(site.type);
const swaps = { fadd: 'fsub', fsub: 'fadd', fmul: 'fadd', fdiv: 'fmul' };

/** Each gives the value that takes the place of the site's, or undefined if it does not apply there. */
const valueFaults = {
  'swapped operator': (patch, { op, type, a, b, c }) => {
    if (op === 'fmuladd') return patch.call('fmuladd', type, a, b, patch.add(`fneg ${type} ${c}`));
    return swaps[op] && patch.add(`${swaps[op]} ${type} ${a}, ${b}`);
  },
  'rounding skipped': (patch, { op, type, a, b }, sites) => {
    if (op === 'fpext') return rounds(sites.get(a)) && patch.unrounded(sites.get(a));
    if (!swaps[op] || ![a, b].some((operand) => rounds(sites.get(operand)))) return undefined;
    const [x, y] = [a, b].map((each) =>
      rounds(sites.get(each)) ? patch.unrounded(sites.get(each)) : patch.widened(type, each),
    );
    const wide = like(type, 'float');
    return patch.add(`fptrunc ${wide} ${patch.add(`${op} ${wide} ${x}, ${y}`)} to ${type}`);
  },
  'rounding doubled': (patch, site) => rounds(site) && patch.roundedTwice(site),
  fusion: (patch, { op, type, a, b }, sites) => {
    const product = sites.get(a)?.op === 'fmul' ? a : b;
    if ((op !== 'fadd' && op !== 'fsub') || sites.get(product)?.op !== 'fmul') return undefined;
    const { a: x, b: y } = sites.get(product);
    const signed = (value, isSubtracted) =>
      op === 'fsub' && isSubtracted ? patch.add(`fneg ${type} ${value}`) : value;
    return patch.call('fma', type, signed(x, product === b), y, signed(product === a ? b : a, product === a));
  },
  flush: (patch, { op, type, text }) => op !== 'fpext' && patch.flushed(type, patch.add(text)),
  'one lane': (patch, site, _, turn) => {
    const { op, type, text } = site;
    if (lanesOf(type) === 0 || op === 'fpext') return undefined;
    const right = patch.add(text);
    const wrong = rounds(site) && turn % 2 === 0 ? patch.roundedTwice(site) : patch.flushed(type, right);
    return patch.select(
      type,
      maskOf(lanesOf(type), (lane) => lane === (7 * turn) % lanesOf(type)),
      wrong,
      right,
    );
  },
};

const storePattern = new RegExp(`^  store ${typed('value')}, ptr (?<address>%[\\w.]+), align (?<align>\\d+)`);

/** The last lane of a block's last store, in the last round if the block is a loop. It is skipped, off by an ulp, or flushed. */
function lastElementFaults(lines, { label, end }) {
  let at = end - 1;
  while (lines[at].startsWith('  ') && !/^ {2}store | = load /.test(lines[at])) at--;
  const store = storePattern.exec(lines[at])?.groups;
  const [, condition, ...targets] = /br i1 (%[\w.]+), label %([\w.]+), label %([\w.]+)/.exec(lines[end]) ?? [];
  if (!store) return [];
  const { valueType: type, value, address, align } = store;
  const lanes = lanesOf(type) || 1;
  const [vector, mask] = [elementOf(type), 'i1'].map((element) => `<${lanes} x ${element}>`);
  return ['skipped', 'off by an ulp', 'flushed'].map((how) => {
    const patch = new Patch();
    const goesOn = targets.includes(label) ? patch.add(`xor i1 ${condition}, ${targets[1] === label}`) : 'false';
    const isRight = patch.add(`insertelement ${mask} splat (i1 true), i1 ${goesOn}, i64 ${lanes - 1}`);
    if (how === 'skipped') {
      const stored = patch.add(`bitcast ${type} ${value} to ${vector}`);
      const operands = `${vector} ${stored}, ptr align ${align} ${address}, ${mask} ${isRight}`;
      patch.lines.push(`  call void @llvm.masked.store.${suffixOf(vector)}.p0(${operands})`);
    } else {
      const wrong = how === 'flushed' ? patch.flushed(type, value) : patch.withBits(type, value, ['xor', 1]);
      const stored = patch.select(type, lanesOf(type) ? isRight : goesOn, value, wrong);
      patch.lines.push(`  store ${type} ${stored}, ptr ${address}, align ${align}`);
    }
    const planted = () =>
      lines
        .toSpliced(end, 0, ...patch.lines)
        .toSpliced(at, 1)
        .join('\n');
    return { kind: 'last element', block: label, site: `${how} in ${lines[at].trim().split(', align')[0]}`, planted };
  });
}

/** Every fault that fits the function: its `kind`, `block` and `site`, and `planted()`, the function's text with it. */
export function faultsIn(definition) {
  const lines = definition.split('\n');
  const sites = new Map();
  const blocks = [{ label: 'entry' }];
  for (const [at, line] of lines.entries()) {
    const label = /^([\w.]+):/.exec(line)?.[1];
    if (label) blocks.push({ label });
    if (/^ {2}(?:br|ret) /.test(line)) blocks.at(-1).end = at;
    const site = patterns.map((pattern) => pattern.exec(line)).find(Boolean)?.groups;
    if (site) sites.set(site.name, { ...site, at, block: blocks.at(-1).label });
  }
  const inValues = [...sites.values()].flatMap((site, turn) =>
    Object.entries(valueFaults).flatMap(([kind, plant]) => {
      const patch = new Patch();
      const wrong = plant(patch, site, sites, turn);
      if (!wrong) return [];
      const result = `  ${site.name} = bitcast ${site.type} ${wrong} to ${site.type}`;
      const planted = () => lines.toSpliced(site.at, 1, ...patch.lines, result).join('\n');
      return [{ kind, block: site.block, site: `${site.name} = ${site.op} ${site.type}`, planted }];
    }),
  );
  return [...inValues, ...blocks.flatMap((block) => (block.end ? lastElementFaults(lines, block) : []))];
}
