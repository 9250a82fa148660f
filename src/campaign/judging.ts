import { type JudgeSettings, judgeOptionsOf } from '../check/options.ts';
import type { MismatchClass } from '../triage/cause.ts';
import { ignoring } from '../triage/ignoring.ts';

export interface Judging extends JudgeSettings {
  readonly ignore?: readonly MismatchClass[];
}

export const judgingOf = (settings: Judging): ReturnType<typeof judgeOptionsOf> => ({
  ...judgeOptionsOf(settings),
  ignored: ignoring(settings.ignore),
});
