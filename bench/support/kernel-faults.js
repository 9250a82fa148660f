// Faults to plant in the text of one GPU kernel, which is IR with inline PTX, each on one line.

const halved = (_, before, number) => `${before}${number === '1' ? 2 : number / 2}`;
const inPtx = (from, to) => [new RegExp(`\\b${from}(?=(?:\\.\\w+)*\\.b?f(?:16|32))`), to];

/** For each kind, what to look for and what to put in its place. */
const edits = {
  operator: [
    [/= fadd /, '= fsub '],
    [/= fsub /, '= fadd '],
    [/= fmul /, '= fadd '],
    [/= fdiv /, '= fmul '],
    [/@llvm\.maxnum\./, '@llvm.minnum.'],
    [/@_Z20sub_group_reduce_add/, '@_Z20sub_group_reduce_max'],
    [/@_Z4fmod/, '@_Z4fmax'],
    inPtx('(?<![.@])add', 'sub'),
    inPtx('(?<![.@])sub', 'add'),
    inPtx('(?<![.@])mul', 'add'),
    inPtx('(?<![.@])max', 'min'),
  ],
  'rounding mode': [
    [/\bcvt\.rn(?=\.b?f16\.f32)/, 'cvt.rz'],
    [/\b(fma|add|mul)\.rn(?=\.f32)/, '$1.rz'],
    [/(@_Z\d+\w+_rt)z/, '$1e'],
    [/(@_Z\d+\w+_rt)e/, '$1z'],
    [/@_Z11vstore_half/, '@_Z15vstore_half_rtz'],
  ],
  'lane mask': [
    [/(@llvm\.nvvm\.shfl\.sync\.[\w.]+\(i32 )-1/, '$1 65535'],
    [/(@llvm\.nvvm\.shfl\.sync\..*, i32 )31\)/, '$1 15)'],
    [/(asm .*shfl\.sync.*, i32 )-1\)/, '$1 65535)'],
    [/(= and i32 %\d+, )(31|63)$/, (_, before, mask) => `${before}${mask >> 1}`],
  ],
  'shuffle distance': [
    [/(@llvm\.nvvm\.shfl\.sync\.[\w.]+\(i32 -1, \w+ %\d+, i32 )(\d+)/, halved],
    [/(asm .*shfl\.sync.*\(i32 %\d+, i32 (?:range\(.*?\) )?)(\d+)/, halved],
  ],
  'dropped barrier': [[/^.*call .*void @(?:llvm\.nvvm\.barrier|_Z7barrier).*$/, '']],
};

/** Each has its kind, the line as it was, and the kernel's text with the fault. */
export function faultsIn(text) {
  const lines = text.split('\n');
  return Object.entries(edits).flatMap(([kind, rows]) =>
    lines.flatMap((line, at) =>
      rows
        .filter(([pattern]) => pattern.test(line))
        .map(([pattern, replacement]) => ({
          kind,
          site: line.trim(),
          planted: lines.with(at, line.replace(pattern, replacement)).join('\n'),
        })),
    ),
  );
}
