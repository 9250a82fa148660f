const memoryIntrinsics = [
  'memcpy',
  'memmove',
  'memset',
  'lifetime.start',
  'lifetime.end',
  'masked.load',
  'masked.store',
  'masked.gather',
  'masked.scatter',
] as const;
export type MemoryIntrinsic = (typeof memoryIntrinsics)[number];

const stems = memoryIntrinsics.map((name) => [`llvm.${name}.`, name] as const);

/** Which of these a callee names, whatever its suffixes. The atomic forms take other arguments, and are none. */
export function memoryIntrinsic(callee: string | undefined): MemoryIntrinsic | undefined {
  if (!callee?.startsWith('llvm.') || callee.includes('.atomic')) return undefined;
  const dotted = `${callee}.`;
  return stems.find(([stem]) => dotted.startsWith(stem))?.[1];
}
