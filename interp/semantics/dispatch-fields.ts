// AMDGPU has no intrinsic for the size of a block or a grid. HIP's `blockDim` and `gridDim` are loads from what the
// run-time fills in.

/** `query` is a work-item query, such as `local_size.x`. Without one the field is zero. */
export interface DispatchField {
  readonly offsetBytes: number;
  readonly sizeBytes: number;
  readonly query: string | undefined;
}

const alongAxes = (firstBytes: number, sizeBytes: number, query?: string): DispatchField[] =>
  [...'xyz'].map((axis, at) => ({
    offsetBytes: firstBytes + at * sizeBytes,
    sizeBytes,
    query: query && `${query}.${axis}`,
  }));

export const dispatchPacket: readonly DispatchField[] = [
  ...alongAxes(4, 2, 'local_size'),
  // Reserved. llc reads it with the size before it.
  { offsetBytes: 10, sizeBytes: 2, query: undefined },
  ...alongAxes(12, 4, 'global_size'),
];

/** From version 5 of the code object. The zeros are the sizes of a partial last block, and the grid's offsets. */
export const hiddenArguments: readonly DispatchField[] = [
  ...alongAxes(0, 4, 'num_groups'),
  ...alongAxes(12, 2, 'local_size'),
  ...alongAxes(18, 2),
  ...alongAxes(40, 8),
];
