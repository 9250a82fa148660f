/** What a transform makes of these functions: each stage's pass and program, and how it failed. */
export async function stagesOf(subject, module, names, detail = 'each-pass') {
  return (await subject.compile(module, names, { detail })).map(({ stages, failure }) => ({
    steps: stages.map(({ pass, code }) => ({ pass, program: code.program })),
    crash: failure?.kind === 'crash' ? { pass: failure.pass, message: failure.reason } : undefined,
    unsupported: failure && failure.kind !== 'crash' ? failure.reason : undefined,
  }));
}
