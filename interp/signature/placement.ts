/** Hosts from this number on are global variables. */
const firstGlobal = 2 ** 11;

/** The values of a `placement` slot. A host is a parameter's position, or a global's among the shape's `pointees`. */
export const placement = {
  own: 0n,
  null: 0xffff_ffffn,
  inside: (host: number, offsetBytes: number): bigint => BigInt(1 + host + 2 ** 12 * offsetBytes),
  insideGlobal: (host: number, offsetBytes: number): bigint => placement.inside(firstGlobal + host, offsetBytes),
  hostOf: (value: bigint): number => (Number(value) % 2 ** 12) - 1,
  /** Negative if the host is no global. */
  globalOf: (value: bigint): number => placement.hostOf(value) - firstGlobal,
  offsetOf: (value: bigint): number => Number(value >> 12n),
} as const;

export const maxPlacementOffset = 2 ** 19;
