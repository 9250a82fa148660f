import { runCampaign, type Schedule } from '../campaign/campaign.ts';
import type { Run } from '../campaign/run.ts';
import { stageGroups } from '../campaign/stages.ts';
import type { Summary } from '../campaign/summary.ts';
import { RunFolder } from '../report/run-folder.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { SetupError } from '../system/errors.ts';
import { describeSystemError } from '../system/text.ts';

/** Saving takes about this share of the time, with a gap between these limits. */
const saving = { share: 0.02, leastGapMs: 250, mostGapMs: 30_000 } as const;

/** Runs a campaign, and keeps its folder up to date however it ends. */
export async function runIntoFolder(path: string, run: Run, subject: Subject, schedule: Schedule): Promise<Summary> {
  const folder = new RunFolder(path, run, schedule.onWarning);
  let nextSave = 0;
  const save = (final: boolean): Summary => {
    const start = performance.now();
    try {
      return folder.save(final);
    } catch (error) {
      const cause = describeSystemError(error);
      throw cause
        ? new SetupError(
            `cannot write ${(error as NodeJS.ErrnoException).path ?? path}: ${cause}; once that is mended, go on with --resume`,
          )
        : error;
    } finally {
      const gapMs = Math.max(saving.leastGapMs, (performance.now() - start) / saving.share);
      nextSave = performance.now() + Math.min(saving.mostGapMs, gapMs);
    }
  };
  save(false);
  const unwritable = new AbortController();
  // On a timer, so that a result reaches the disk even if the next one never comes.
  let pending: NodeJS.Timeout | undefined;
  const saveMeanwhile = (): void => {
    pending = undefined;
    try {
      save(false);
    } catch (error) {
      unwritable.abort(error);
    }
  };
  const onProgress = (): void => {
    pending ??= setTimeout(saveMeanwhile, Math.max(0, nextSave - performance.now()));
    schedule.onProgress();
  };
  const signal = AbortSignal.any([unwritable.signal, ...(schedule.signal ? [schedule.signal] : [])]);
  try {
    await runCampaign(run, subject, { ...schedule, signal, onProgress }).finally(() => clearTimeout(pending));
    unwritable.signal.throwIfAborted();
    save(false);
    await stageGroups(run.tally, schedule);
  } catch (error) {
    save(true);
    throw error;
  }
  return save(true);
}
