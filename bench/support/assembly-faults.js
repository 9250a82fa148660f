// Faults to plant in one line of AMDGPU assembly. Some are no valid instruction, and the assembler weeds those out.

/** In an opcode, a word of one row may become any other. */
const kin = [
  'add sub mul',
  'sub subrev',
  'addc subb',
  'min max',
  'min3 max3 med3',
  'minmax maxmin',
  'and or xor',
  'and andn2',
  'or orn2',
  'add3 or3 xad',
  'lshl lshr',
  'lshlrev lshrrev',
  'mov not',
  'fma mad',
  'fmac mac',
  'mixlo mixhi',
  'trunc floor ceil rndne',
  'rcp rsq sqrt',
  'exp log',
  'lt le gt',
  'gt ge',
  'ge le',
  'eq ne lg neq',
  'nlt nle ngt nge',
  'nlg eq',
  'o u',
  'i16 u16',
  'i32 u32',
  'i64 u64',
  'lo hi',
  'ubyte0 ubyte1',
  'ubyte sbyte ushort',
  'short byte',
  'scc0 scc1',
  'vccz vccnz',
  'execz execnz',
].map((row) => row.split(' '));

const parsed = (line) => {
  const [, opcode, operands = '', modifiers = ''] = /^(\w+)(?: ((?:\S+, )*\S+))?(?: (.*))?$/.exec(line);
  return { opcode, operands: operands.split(', '), modifiers: modifiers.split(' ').filter(Boolean) };
};
const printed = ({ opcode, operands, modifiers }) => [opcode, operands.join(', '), ...modifiers].join(' ').trimEnd();

/** Only the long encoding has modifiers. */
const long = (one) => ({ ...one, opcode: one.opcode.replace(/_e32$/, '_e64') });

const onOperands = (one, edit) =>
  one.operands.flatMap((operand, at) =>
    edit(operand, at).map((made) => ({ ...one, operands: one.operands.with(at, made) })),
  );

const onModifiers = (one, edit) =>
  one.modifiers.flatMap((modifier, at) =>
    edit(modifier).map((made) => ({ ...one, modifiers: one.modifiers.with(at, made) })),
  );

function otherOpcodes(one) {
  const words = one.opcode.split('_');
  const shifts = [one.opcode.replace(/ashr(rev)?_i/, 'lshr$1_b'), one.opcode.replace(/lshr(rev)?_b/, 'ashr$1_i')];
  return words
    .flatMap((word, at) =>
      kin.flatMap((row) => (row.includes(word) ? row.map((other) => words.with(at, other).join('_')) : [])),
    )
    .concat(shifts)
    .map((opcode) => ({ ...one, opcode }));
}

/** Toggles `neg` or `abs` of each source that is a vector or scalar register. */
const signs = (toggle) => (one) =>
  onOperands(long(one), (operand, at) => {
    const isMask = at === 1 && one.opcode.startsWith('v_div_scale');
    const [, neg, bar, register] = /^(-?)(\|?)([vs][\d[][^|]*)\|?$/.exec(operand) ?? [];
    return at > 0 && register && !isMask && one.opcode.startsWith('v_') ? [toggle(neg, bar, register)] : [];
  });

/** The manuals give `clamp` a meaning for a float result, and for an integer sum or product. */
function clamps(one) {
  const givesFloat = /_f\d/.test(one.opcode) && !/^v_(?:cmp|pack|frexp_exp|cvt_(?:pk_)?[iu])/.test(one.opcode);
  if (!givesFloat && !/^v_(?:pk_)?(?:add|sub|mul|mad)/.test(one.opcode)) return [];
  const others = one.modifiers.filter((each) => each !== 'clamp');
  const place = one.opcode.endsWith('_sdwa') ? 0 : others.length;
  return [
    { ...long(one), modifiers: others.length < one.modifiers.length ? others : others.toSpliced(place, 0, 'clamp') },
  ];
}

const selections = (one) =>
  onModifiers(one, (modifier) => {
    const [name] = modifier.split(':');
    if (name === 'dst_unused') return ['PAD', 'SEXT', 'PRESERVE'].map((each) => `${name}:UNUSED_${each}`);
    return /^(?:src\d|dst)_sel$/.test(name)
      ? ['BYTE_0', 'BYTE_1', 'WORD_0', 'WORD_1', 'DWORD'].map((each) => `${name}:${each}`)
      : [];
  });

const listOrder = ['op_sel', 'op_sel_hi', 'neg_lo', 'neg_hi', 'clamp'];

/** Flips each bit of a list such as `op_sel:[0,1]`, which may have been left at its default. */
function flips(one, name) {
  const isPacked = one.opcode.startsWith('v_pk_');
  const isMixed = one.opcode.includes('_mix');
  const namesHalves = one.operands.some((operand) => /\.[lh]/.test(operand));
  if (!isPacked && !isMixed && (name !== 'op_sel' || !/^v_.*16$/.test(one.opcode) || namesHalves)) return [];
  const given = one.modifiers.find((each) => each.startsWith(`${name}:`));
  const length = one.operands.length - Number(isPacked || isMixed);
  const bits = given
    ? JSON.parse(given.split(':')[1])
    : new Array(length).fill(Number(isPacked && name === 'op_sel_hi'));
  const rank = (modifier) => listOrder.indexOf(modifier.split(':')[0]);
  // The manuals give no meaning to the bit of an operand of 32 bits.
  const isHalf = JSON.parse(/op_sel_hi:(\S+)/.exec(one.modifiers.join(' '))?.[1] ?? '[]');
  const counts = (at) => (isMixed ? name !== 'op_sel' || isHalf[at] : at < 2 || !one.opcode.includes('_b32_'));
  return [...bits.entries()]
    .filter(([at]) => counts(at))
    .map(([at, bit]) => ({
      ...one,
      modifiers: [...one.modifiers.filter((each) => each !== given), `${name}:[${bits.with(at, 1 - bit)}]`].sort(
        (a, b) => rank(a) - rank(b),
      ),
    }));
}

/** gfx11 spells a bit of `op_sel` as `.l` or `.h`. */
const halves = (one) =>
  onOperands(one, (operand) => [operand.replace(/\.[lh]\b/, (half) => (half === '.l' ? '.h' : '.l'))]);

function otherConstants(text) {
  if (/^-?\d+\.\d+$/.test(text)) return [-text, 2 * text, text / 2].map((value) => value.toFixed(1));
  if (/^-?\d+$/.test(text)) return [-1, 1].map((step) => `${Number(text) + step}`);
  if (!/^0x[\da-f]+$/.test(text)) return [];
  const bits = BigInt(text);
  return [...bits.toString(2)].map((_, at) => `0x${(bits ^ (1n << BigInt(at))).toString(16)}`);
}

const offsets = (one) =>
  onModifiers(one, (modifier) => {
    const [, bytes] = /^offset:(-?\d+)$/.exec(modifier) ?? [];
    return bytes ? [-2, 2].map((step) => `offset:${Number(bytes) + step}`) : [];
  });

/** For each kind, the ways to make it. */
export const faultKinds = {
  op_sel: [(one) => flips(one, 'op_sel'), (one) => flips(one, 'op_sel_hi'), halves],
  modifier: [
    signs((neg, bar, register) => `${neg ? '' : '-'}${bar}${register}${bar}`),
    signs((neg, bar, register) => (bar ? neg + register : `${neg}|${register}|`)),
    clamps,
    selections,
    (one) => [...flips(one, 'neg_lo'), ...flips(one, 'neg_hi')],
  ],
  constant: [(one) => [...onOperands(one, otherConstants), ...offsets(one)]],
  opcode: [otherOpcodes],
};

/** The lines that one way makes of an instruction. Either half of a dual one may change. */
export function faultyForms(line, way) {
  const parts = line.split(' :: ');
  const forms = parts.flatMap((part, at) =>
    way(parsed(part)).map((made) => parts.with(at, printed(made)).join(' :: ')),
  );
  const short = (text) => text.replace('_e64', '_e32');
  return [...new Set(forms)].filter((form) => short(form) !== short(line));
}
