const flags = '( (nnan|ninf|nsz|arcp|contract|afn|reassoc|fast))*';
const type = '(<[^>]*>|[a-z]+)';
const local = '(%[-[:alnum:]_.]+)';

const edit = (script) => `sed -E '${script}'`;
const operator = (from, to) => edit(`s/= ${from} /= ${to} /`);
const predicate = (from, to) => edit(`s/(= fcmp${flags}) ${from} /\\1 ${to} /`);
const constant = (from, to) => edit(`/^ /s/0xH${from}/0xH${to}/g`);
const swapped = (op) => edit(`s/(= ${op}${flags} ${type}) ${local}, ${local}/\\1 \\6, \\5/`);
const flagged = (op, flag) => edit(`/ ${flag} | fast /!s/= ${op} /= ${op} ${flag} /`);
/** The status of a process that a segmentation fault killed. It passes nothing on, so a pipe may follow. */
export const crash = (op) => edit(`:a;$!{N;ba};/= ${op} /Q139`);

/** Wrong compilers, each a line for `--cmd` that reads standard input. Two may be joined with ` | `. */
export const plantedFaults = [
  { name: 'fadd to fsub', kind: 'operator', command: operator('fadd', 'fsub') },
  { name: 'fadd to fdiv', kind: 'operator', command: operator('fadd', 'fdiv') },
  { name: 'fmul to fadd', kind: 'operator', command: operator('fmul', 'fadd') },
  { name: 'fdiv to fmul', kind: 'operator', command: operator('fdiv', 'fmul') },
  { name: 'sitofp to uitofp', kind: 'operator', command: operator('sitofp', 'uitofp') },
  { name: 'olt to ogt', kind: 'predicate', command: predicate('olt', 'ogt') },
  { name: 'olt to ole', kind: 'predicate', command: predicate('olt', 'ole') },
  { name: 'ueq to oeq', kind: 'predicate', command: predicate('ueq', 'oeq') },
  { name: 'ogt to ugt', kind: 'predicate', command: predicate('ogt', 'ugt') },
  { name: '1 to 2', kind: 'constant', command: constant('3C00', '4000') },
  { name: '1 to -1', kind: 'constant', command: constant('3C00', 'BC00') },
  { name: '2 to 3', kind: 'constant', command: constant('4000', '4200') },
  { name: 'fsub swapped', kind: 'operand order', command: swapped('fsub') },
  { name: 'fdiv swapped', kind: 'operand order', command: swapped('fdiv') },
  { name: 'frem swapped', kind: 'operand order', command: swapped('frem') },
  { name: 'nnan on fadd', kind: 'flag', command: flagged('fadd', 'nnan') },
  { name: 'ninf on fadd', kind: 'flag', command: flagged('fadd', 'ninf') },
  { name: 'ninf on fmul', kind: 'flag', command: flagged('fmul', 'ninf') },
  { name: 'crash on frem', kind: 'crash', op: 'frem', command: crash('frem') },
  { name: 'crash on fadd', kind: 'crash', op: 'fadd', command: crash('fadd') },
];
