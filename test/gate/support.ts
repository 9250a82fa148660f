import { readFileSync } from 'node:fs';
import { runFuzzer } from '../../src/api/fuzz.ts';
import { gateModules } from '../../src/api/gate.ts';
import { summaryOf } from '../../src/campaign/summary.ts';
import { parse } from '../../src/index.ts';
import { halfcheck, halfcheckJson } from '../support/cli.ts';

/** The tests may themselves run on GitHub Actions. */
const elsewhere = (options) => ({ ...options, env: { GITHUB_ACTIONS: '', ...options?.env } });

export const gate = (words, options) => halfcheck(['gate', ...words], elsewhere(options));
export const gateJson = (words, options) => halfcheckJson(['gate', ...words], elsewhere(options));

/** The options for only these functions, and no generated ones. */
export const only = (...names) => ['--programs', '0', ...names.flatMap((name) => ['--function', name])];

export const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
export const fmaViaFloat = ['--passes', 'legalize-f16:fma-via-float'];

const quiet = { onWarning() {} };

/** The gate on this module alone. */
export function gateWith(text, subject, settings = {}) {
  return gateModules([parse(text, 'own.ll')], subject, { skipCorpus: true, programs: 0, jobs: 1, ...settings }, quiet);
}

export const isRed = ({ groups, changed, shortfalls }) =>
  groups.some(({ status }) => status === 'new') || changed.length + shortfalls.length > 0;

/** A short campaign, and the ids of the groups that its baseline does not excuse. */
export async function fuzzWith(subject, settings) {
  const { run, comparison } = await runFuzzer(subject, { seed: 1, programs: 300, jobs: 1, ...settings }, quiet);
  return { fresh: summaryOf(run).findings.filter(({ id }) => !comparison.known.has(id)) };
}
