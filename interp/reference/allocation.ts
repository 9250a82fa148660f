/** An object in memory. */
export interface Allocation {
  readonly kind: 'buffer' | 'global' | 'stack' | 'heap' | 'function';
  /** The same in both programs: `%p`, `@table`. */
  readonly name: string;
  readonly base: bigint;
  readonly sizeBytes: number;
  readonly constant: boolean;
  /** Whether the caller can see it, so that its final bytes and its identity are results. */
  readonly visible: boolean;
}
