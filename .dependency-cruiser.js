// The order of layers. A folder imports only from the rows before its own; those in one row do not import each other.
const layers = [
  ['interp/base/'],
  ['interp/float/'],
  ['interp/ir/'],
  ['interp/semantics/'],
  ['interp/signature/'],
  ['interp/reference/', 'interp/batch/'],
  ['interp/refinement/'],
  ['interp/ptx/'],
  ['interp/nvvm/'],
  ['interp/amdgcn/'],
  ['interp/target-calls/'],
  ['fuzz/'],
  ['src/system/'],
  ['src/builtins/', 'src/passes/'],
  ['src/subjects/native/'],
  ['src/subjects/common/'],
  ['src/subjects/in-process/', 'src/subjects/opt/', 'src/subjects/llc/', 'src/subjects/command/'],
  ['src/subjects/[^/]+$'],
  ['src/sources/'],
  ['src/lit/'],
  ['src/check/'],
  ['src/repro/'],
  ['src/triage/'],
  ['src/campaign/'],
  ['src/report/'],
  ['src/sweep/'],
  ['src/api/'],
  ['src/cli/'],
  ['src/index.ts'],
].map((row) => row.map((path) => `^${path}`));

const source = '^(?:interp|fuzz|src)/';

export default {
  forbidden: [
    ...layers.flatMap((row, index) =>
      row.map((path) => ({
        name: 'against-the-layers',
        from: { path },
        to: { pathNot: [path, ...layers.slice(0, index).flat()], dependencyTypes: ['local'] },
      })),
    ),
    { name: 'in-no-layer', from: { path: source, pathNot: layers.flat() }, to: {} },
    { name: 'cycle-of-folders', scope: 'folder', from: { path: source }, to: { circular: true } },
  ].map((rule) => ({ ...rule, severity: 'error' })),
  options: {
    // TypeScript 7 has no API to parse with. swc sees type-only imports too.
    parser: 'swc',
    doNotFollow: 'node_modules',
  },
};
