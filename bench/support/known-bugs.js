// How to tell that a reduced finding is one of the known miscompiles. The rules are model-labelled, from each case's
// faulty rewrite, and only this benchmark knows them. `before` and `after` are the finding's instructions as text.

const has = (text, ...patterns) => patterns.every((pattern) => pattern.test(text));
const count = (text, pattern) => text.match(new RegExp(pattern, 'g'))?.length ?? 0;
const isConstant = (text) => !/%[a-u]\b/.test(text);
const only = (text, pattern) => text.split('\n').length === 2 && pattern.test(text);

/** One group holds both formats. Its `forms` are the types at which programs were seen to fail. */
const twiceRoundedFma = (type) => (f) =>
  f.class === 'double-rounding' && [f.operation, ...f.forms].includes(`fma ${type}`);
const excess = (f) => f.class === 'excess-precision';
const spoilsNan = (pattern) => (f) => f.class === 'nan-bits' && only(f.before, pattern) && !/bfloat/.test(f.before);
const nszOnCompare = (predicates) => (f) =>
  f.class === 'signed-zero' && has(f.before, new RegExp(`fcmp [a-z ]*nsz [ou](?:${predicates}) `), /select i1/);

export const recognisers = {
  'llc-aarch64-O0-fma-via-float': twiceRoundedFma('half'),
  'llc-aarch64-fabs-quiets-nan': spoilsNan(/fabs/),
  'llc-aarch64-select-to-fmax-zero': (f) => f.class === 'signed-zero' && has(f.before, /fcmp [ou][lg]/, /select i1/),
  'llc-armv7-excess-precision': excess,
  'llc-nvptx-frem-inexact': (f) => only(f.before, /frem half/) && f.class !== 'signed-zero',
  'llc-ppc64le-pass-quiets-nan': (f) => f.class === 'nan-bits' && /^ret half %a$/.test(f.before),
  'llc-riscv64-fma-via-float': twiceRoundedFma('half'),
  'llc-riscv64-zfhmin-fabs-loses-nan': spoilsNan(/fabs/),
  'llc-wasm32-excess-precision': excess,
  'llc-x86_64-bfloat-fma-via-float': twiceRoundedFma('bfloat'),
  'llc-x86_64-fma-via-float': twiceRoundedFma('half'),
  'llc-x86_64-fneg-quiets-nan': spoilsNan(/fneg/),
  'llc-x86_64-itofp-fptosi-roundtrip': (f) => /^.*itofp .* to half\n.*fpto[su]i half .*\nret/.test(f.before),

  'opt-apfloat-tiny-to-half': (f) => only(f.before, /fptrunc \w+ 0x/) && /^ret half 0xH[08]001$/.test(f.after),
  'opt-bitcast-fpext-half-bfloat': (f) =>
    has(f.before, /bitcast (?:half .* to bfloat|bfloat .* to half)/, /fpext|fptrunc|itofp|fpto/),
  'opt-clamp-nsz-on-compare': nszOnCompare('[lg][te]'),
  'opt-copysign-chain-keeps-nnan': (f) => f.class === 'poison' && count(f.before, 'copysign') === 2,
  'opt-fdiv-by-negative-zero-sign': (f) => has(f.before, /fdiv/, /fcmp/) && /^ret i1 (?:true|false)$/.test(f.after),
  'opt-fma-fold-subnormal': (f) => only(f.before, /llvm\.fma/) && isConstant(f.before),
  'opt-fneg-into-fdiv-keeps-ninf': (f) =>
    f.class === 'poison' && /f(?:div|mul) (?!ninf).*\n.*fneg [a-z ]*ninf/.test(f.before),
  'opt-frexp-of-frexp': (f) => count(f.before, 'frexp') === 2,
  'opt-indvars-half-counter': (f) => f.pass === 'indvars' && /phi (?:half|bfloat|float)/.test(f.before),
  'opt-logical-and-fcmp-leaks-poison': (f) =>
    f.class === 'poison' && has(f.before, /fcmp (?:ord|uno)/, /copysign/, /select i1 .*i1 (?:false|true)/),
  'opt-narrow-binop-keeps-ninf': (f) =>
    f.class === 'poison' && /fpext[\s\S]*f(?:add|sub|mul|div) [a-z ]*ninf.*\n.*fptrunc/.test(f.before),
  'opt-range-check-keeps-ninf': (f) =>
    f.class === 'poison' &&
    count(f.before, 'fcmp') === 2 &&
    /select i1/.test(f.before) &&
    /fabs/.test(f.after) &&
    !/fabs/.test(f.before),
  'opt-select-equal-nsz-on-compare': nszOnCompare('eq|ne'),
  'opt-select-fpext-negative-zero': (f) =>
    f.class === 'signed-zero' && has(f.before, /= fp(?:ext|trunc) \w+ %a/, /fcmp [ou][lg][te] \w+ %a/, /select i1/),
  'opt-select-into-fmul-keeps-ninf': (f) =>
    f.class === 'poison' &&
    /f(?:add|sub|mul|div) [a-z ]*ninf[\s\S]*select/.test(f.before) &&
    /select[\s\S]*= f(?:add|sub|mul|div) [a-z ]*ninf/.test(f.after),
  'opt-select-to-copysign-keeps-nnan': (f) =>
    f.class === 'poison' && has(f.before, /bitcast/, /icmp/, /select n/) && /call n.*copysign/.test(f.after),
  'opt-select-to-maxnum-keeps-ninf': (f) =>
    f.class === 'poison' &&
    /select n/.test(f.before) &&
    /call n.*m(?:in|ax)num/.test(f.after) &&
    !/m(?:in|ax)num/.test(f.before),
  'opt-slp-itofp-narrowed': (f) =>
    f.pass === 'slp-vectorizer' && /itofp/.test(f.before) && /trunc|ext/.test(f.after) && f.class === 'value',
  'opt-vector-combine-swaps-compares': (f) => f.pass === 'vector-combine' && count(f.before, 'cmp') === 2,
};
