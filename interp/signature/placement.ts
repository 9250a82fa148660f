/** Hosts from this number on are global variables. */
const firstGlobal = 2 ** 11;
/** Below those, hosts from this number on are buffers that a pointer in memory leads to. */
const firstLoaded = 2 ** 10;

/**
 * The values of a `placement` slot. A host is a parameter's position, a global's among the shape's `pointees`, or that
 * of a buffer behind another among the shape's `objects`.
 */
export const placement = {
  own: 0n,
  null: 0xffff_ffffn,
  inside: (host: number, offsetBytes: number): bigint => BigInt(1 + host + 2 ** 12 * offsetBytes),
  insideGlobal: (host: number, offsetBytes: number): bigint => placement.inside(firstGlobal + host, offsetBytes),
  loadedHost: (object: number): number => firstLoaded + object,
  hostOf: (value: bigint): number => (Number(value) % 2 ** 12) - 1,
  /** Negative if the host is no global. */
  globalOf: (value: bigint): number => placement.hostOf(value) - firstGlobal,
  offsetOf: (value: bigint): number => Number(value >> 12n),
} as const;

/** The owner of the buffer that a placement lies in; undefined if it is the pointer's own, null, or in a global. */
export function hostOwner(
  objects: readonly { readonly owner: number | string }[],
  value: bigint,
): number | string | undefined {
  if (value === placement.own || value === placement.null || placement.globalOf(value) >= 0) return undefined;
  const host = placement.hostOf(value);
  return host < firstLoaded ? host : objects[host - firstLoaded]?.owner;
}

export const maxPlacementOffset = 2 ** 19;
