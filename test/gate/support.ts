import { readFileSync } from 'node:fs';
import { halfcheck, halfcheckJson } from '../support/cli.ts';

/** The tests may themselves run on GitHub Actions. */
const elsewhere = (options) => ({ ...options, env: { GITHUB_ACTIONS: '', ...options?.env } });

export const gate = (words, options) => halfcheck(['gate', ...words], elsewhere(options));
export const gateJson = (words, options) => halfcheckJson(['gate', ...words], elsewhere(options));

/** The options for only these functions, and no generated ones. */
export const only = (...names) => ['--programs', '0', ...names.flatMap((name) => ['--function', name])];

export const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
export const fmaViaFloat = ['--passes', 'legalize-f16:fma-via-float'];
