// Plain JavaScript, so that the benchmarks can import it too.

const floats = {
  half: { bits: 'i16', constants: ['0xH4000', '0xH3800', '0xH3C00', '0xHBC00', '0xH3E00', '0xH3955'] },
  bfloat: { bits: 'i16', constants: ['0xR4000', '0xR3F00', '0xR3F80', '0xRBF80', '0xR3FC0', '0xR3F2B'] },
  float: { bits: 'i32', constants: ['2.0', '0.5', '1.0', '-1.0', '1.5', '0.625'] },
};

const elementOf = (type) => /(\w+)>?$/.exec(type)[1];
const isVector = (type) => type.startsWith('<');
const withElement = (type, element) => type.replace(/\w+(?=>?$)/, element);

/** Writes steps, each of which makes one value from another of the same type. */
class Writer {
  lines = [];
  /** The stack slots, which go first. */
  slots = [];
  /** For each type, the parameter that was added and the values made since. */
  pools = new Map();
  count = 0;

  constructor(seed) {
    this.state = seed;
  }

  pick(items) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return items[Math.floor((this.state / 2 ** 32) * items.length)];
  }

  emit(text, lines = this.lines) {
    const name = `%w${this.count++}`;
    lines.push(/^(?:store|br) /.test(text) ? `  ${text}` : `  ${name} = ${text}`);
    return name;
  }

  pool(type) {
    if (!this.pools.has(type)) this.pools.set(type, [`%side${this.pools.size}`]);
    return this.pools.get(type);
  }

  constant(type) {
    const element = elementOf(type);
    const one = () => this.pick(floats[element]?.constants ?? (element === 'i1' ? ['true'] : ['1', '3', '5', '77']));
    if (!isVector(type)) return one();
    return `<${Array.from({ length: Number.parseInt(type.slice(1), 10) }, () => `${element} ${one()}`).join(', ')}>`;
  }

  arithmetic(type, value, other = this.constant(type)) {
    const ops = floats[elementOf(type)] ? ['fmul', 'fmul', 'fadd', 'fsub'] : ['add', 'xor', 'sub'];
    return this.emit(`${this.pick(ops)} ${type} ${value}, ${other}`);
  }

  /** Loses no bit, so that a wrong zero or NaN still shows. */
  reversible(type, value) {
    const float = floats[elementOf(type)];
    if (!float) return this.arithmetic(type, value, this.pick([this.constant(type), this.pool(type)[0]]));
    if (this.pick([true, false])) return this.emit(`fneg ${type} ${value}`);
    const bits = withElement(type, float.bits);
    const mixed = this.reversible(bits, this.emit(`bitcast ${type} ${value} to ${bits}`));
    return this.emit(`bitcast ${bits} ${mixed} to ${type}`);
  }

  /** Merges in a side chain, which shares its operands with earlier ones. */
  merged(type, value) {
    const pool = this.pool(type);
    const side = this.arithmetic(type, this.pick(pool), this.pick([this.constant(type), this.pick(pool)]));
    pool.push(side);
    if (this.pick([true, false])) return this.arithmetic(type, value, side);
    const compare = floats[elementOf(type)] ? 'fcmp une' : 'icmp ne';
    const condition = this.emit(`${compare} ${type} ${side}, ${this.constant(type)}`);
    pool.push(value);
    return this.emit(`select ${withElement(type, 'i1')} ${condition}, ${type} ${value}, ${type} ${pool[0]}`);
  }

  stored(type, value) {
    const slot = this.emit(`alloca ${type}`, this.slots);
    this.emit(`store ${type} ${value}, ${type}* ${slot}`);
    return this.emit(`load ${type}, ${type}* ${slot}`);
  }

  inVector(type, value) {
    if (isVector(type)) return this.reversible(type, value);
    const vector = `<2 x ${type}>`;
    const filled = this.emit(`insertelement ${vector} ${this.pool(vector)[0]}, ${type} ${value}, i32 0`);
    const changed = this.reversible(vector, filled);
    const swapped = this.emit(`shufflevector ${vector} ${changed}, ${vector} poison, <2 x i32> <i32 1, i32 0>`);
    return this.emit(`extractelement ${vector} ${swapped}, i32 1`);
  }

  branched(type, value) {
    const [left, right, join] = ['left', 'right', 'join'].map((word) => `${word}${this.count}`);
    const condition = this.emit(`icmp ult i32 ${this.pool('i32')[0]}, ${this.count * 99_991}`);
    this.emit(`br i1 ${condition}, label %${left}, label %${right}`);
    const edges = [left, right].map((label) => {
      this.lines.push(`${label}:`);
      const result = this.reversible(type, value);
      this.emit(`br label %${join}`);
      return `[ ${result}, %${label} ]`;
    });
    this.lines.push(`${join}:`);
    return this.emit(`phi ${type} ${edges.join(', ')}`);
  }
}

const stepsOf = {
  arithmetic: ['arithmetic'],
  bits: ['reversible'],
  dag: ['merged', 'merged', 'reversible'],
  control: ['stored', 'inVector', 'branched', 'reversible'],
};

export const styles = Object.keys(stepsOf);

/** Adds at least `size` instructions to the module's one function. It depends on some, and the rest depend on it. */
export function bury(text, style, seed, size = 200) {
  const [whole, resultType, name, list, body, result] =
    /^define (.+?) (@\w+)\((.*)\) \{\n([\s\S]*?) *ret .* (\S+)\n\}/m.exec(text);
  const writer = new Writer(seed);
  const chain = (type, start, until) => {
    let value = start;
    while (writer.count < until) value = writer[writer.pick(stepsOf[style])](type, value);
    return value;
  };
  const parameters = [...list.matchAll(/ *([^,]+) (%\w+)/g)].map(([, type, old]) => ({ type, old }));
  let core = /^\w+:/.test(body) ? body : `core:\n${body}`;
  let last = result;
  for (const [index, { type, old }] of parameters.entries()) {
    const value = chain(type, old, ((index + 1) * size) / 2 / parameters.length);
    core = core.replace(new RegExp(`${old}\\b`, 'g'), value);
    if (last === old) last = value;
  }
  const label = /^\w+/.exec(core)[0];
  writer.lines.push(
    ...(body.startsWith(`${label}:`) ? [`  br label %${label}`, core] : [core.slice(label.length + 2)]),
  );
  const returned = chain(resultType, last, size);
  const all = [list, ...[...writer.pools].map(([type, [side]]) => `${type} ${side}`)].filter(Boolean);
  const lines = [...writer.slots, ...writer.lines, `  ret ${resultType} ${returned}`];
  return text.replace(whole, () => `define ${resultType} ${name}(${all.join(', ')}) {\n${lines.join('\n')}\n}`);
}
