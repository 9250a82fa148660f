const probeWith = (parameter: string, instruction = ''): string =>
  `define half @probe(half %x, ${parameter}) {\n  ${instruction}\n  ret half %x\n}\n`;

/** A module that each version of LLVM is the first to read, the newest first. */
const probes: readonly (readonly [version: number, text: string])[] = [
  [22, probeWith('ptr %p', '%r = ptrtoaddr ptr %p to i64')],
  [21, probeWith('ptr captures(none) %p')],
  [20, probeWith('i8 %n', '%r = icmp samesign ult i8 %n, 1')],
  [19, probeWith('ptr %p', '%r = getelementptr nusw i8, ptr %p, i64 1')],
  [18, probeWith('i8 %n', '%r = zext nneg i8 %n to i16')],
  [17, probeWith('half nofpclass(nan) %y')],
  [16, probeWith('ptr %p', '%r = atomicrmw uinc_wrap ptr %p, i32 1 monotonic')],
  [15, probeWith('ptr %p')],
];
const oldest = 13;

/** The version of LLVM whose syntax a command reads, if it refuses that of the newest. It has no `--version` to ask. */
export async function olderVersionOf(refuses: (text: string) => Promise<boolean>): Promise<number | undefined> {
  for (const [at, [version, text]] of probes.entries()) if (!(await refuses(text))) return at > 0 ? version : undefined;
  return oldest;
}
