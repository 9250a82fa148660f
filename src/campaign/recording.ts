import { describeSystemError } from '../files/text.ts';
import { SetupError, type Subject } from '../subjects/subject.ts';
import { runCampaign, type Schedule } from './campaign.ts';
import type { Run } from './run.ts';
import { RunFolder } from './run-folder.ts';
import type { Summary } from './summary.ts';

/** Saving takes at most this share of the time, and happens at most this often. */
const saving = { share: 0.02, gapMs: 250 } as const;

/** Runs a campaign, and keeps its folder up to date however it ends. */
export async function runIntoFolder(path: string, run: Run, subject: Subject, schedule: Schedule): Promise<Summary> {
  const folder = new RunFolder(path, run);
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
      nextSave = performance.now() + Math.max(saving.gapMs, (performance.now() - start) / saving.share);
    }
  };
  save(false);
  const onProgress = (): void => {
    if (performance.now() >= nextSave) save(false);
    schedule.onProgress();
  };
  try {
    await runCampaign(run, subject, { ...schedule, onProgress });
  } catch (error) {
    save(true);
    throw error;
  }
  return save(true);
}
