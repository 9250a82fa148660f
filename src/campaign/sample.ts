import { createHash } from 'node:crypto';
import { fingerprint } from '../../interp/ir/fingerprint.ts';
import type { CheckResult } from '../check/verdict.ts';
import type { Compiled, Subject } from '../subjects/common/subject.ts';

/** What a subject made of one chunk: `size` programs of a shard, from program `first` on. */
export interface Sample {
  readonly first: number;
  readonly size: number;
  readonly digest: string;
}

/** Sums up a subject's output. Its text will not do, as that may hold temporary paths. */
export class OutputDigest {
  /** The subject, with all that it compiles going into the digest. */
  readonly subject: Subject;
  private readonly hash = createHash('sha256');

  constructor(subject: Subject) {
    const compile: Subject['compile'] = async (...request) => {
      const all = await subject.compile(...request);
      for (const compiled of all) this.add(compiled);
      return all;
    };
    this.subject = { ...subject, compile };
  }

  /** Machine code is known only by its verdicts. Undefined after a timeout, which may be the machine's doing. */
  sampleOf(indices: readonly number[], results: readonly CheckResult[]): Sample | undefined {
    if (results.some((result) => result.verdict === 'crash' && /timed out|time limit/.test(result.reason)))
      return undefined;
    const digest = this.hash.update(results.map(({ verdict }) => verdict).join()).digest('hex');
    return { first: indices[0], size: indices.length, digest };
  }

  private add({ stages }: Compiled): void {
    const code = stages.at(-1)?.code;
    this.hash.update(`${code && code.kind !== 'native' ? fingerprint(code.program) : ''}\0`);
  }
}
