/** Answers LLVM's choices for one run: from a script, and past its end by a policy. */
export class Chooser {
  /** The number of options at each choice so far, and where it arose. */
  readonly trail: { readonly count: number; readonly site: object }[] = [];
  /** As a script, these repeat the run. */
  readonly answers: number[] = [];
  private readonly script: readonly number[];
  private readonly takesSecond: ((site: object) => boolean) | undefined;

  constructor(script: readonly number[] = [], takesSecond?: (site: object) => boolean) {
    this.script = script;
    this.takesSecond = takesSecond;
  }

  /** For a run that starts again. */
  rewind(): void {
    this.trail.length = 0;
    this.answers.length = 0;
  }

  choose(count: number, site: object): number {
    const position = this.trail.push({ count, site }) - 1;
    const wanted = this.script[position] ?? (this.takesSecond?.(site) ? 1 : 0);
    // A computed NaN may have one option only, and a run that starts again meets other choices than its script was made for.
    this.answers.push(wanted < count ? wanted : 0);
    return this.answers[position];
  }
}

/** Past this many instructions with choices, their combinations are not tried one by one. */
const sitesCombined = 4;

/** Lists the runs of a program on one input, those with the fewest departures from the first options first. */
export class Exploration<Result> {
  /** False once some run has been left out. */
  complete = true;
  private readonly results: Result[] = [];
  private readonly remaining: Iterator<Result>;

  /** `limit` gives the number of runs allowed, from the first run's result. */
  constructor(run: (chooser: Chooser) => Result, limit: (first: Result) => number) {
    this.remaining = this.explore(run, limit);
  }

  *[Symbol.iterator](): Iterator<Result> {
    for (let index = 0; ; index++) {
      if (index === this.results.length) {
        const next = this.remaining.next();
        if (next.done) return;
        this.results.push(next.value);
      }
      yield this.results[index];
    }
  }

  private *explore(run: (chooser: Chooser) => Result, limit: (first: Result) => number): Generator<Result> {
    const scripts: number[][] = [[]];
    let allowed = 1;
    for (const script of scripts) {
      const chooser = new Chooser(script);
      const result = run(chooser);
      yield result;
      if (script.length === 0) {
        allowed = limit(result);
        for (const policy of uniformPolicies(chooser)) yield run(new Chooser([], policy));
      }
      for (let position = script.length; position < chooser.trail.length && this.complete; position++) {
        for (let option = 1; option < chooser.trail[position].count && this.complete; option++) {
          if (scripts.length >= allowed) this.complete = false;
          else scripts.push([...script, ...new Array<number>(position - script.length).fill(0), option]);
        }
      }
    }
  }
}

/** A compiler decides once for an instruction, however often it runs, so such runs are the likeliest to match. */
function uniformPolicies({ trail }: Chooser): ((site: object) => boolean)[] {
  if (trail.length <= 2) return [];
  const sites = [...new Set(trail.map((choice) => choice.site))];
  if (sites.length > sitesCombined) return [() => true];
  const subsets = Array.from({ length: 2 ** sites.length - 2 }, (_, index) => index + 1);
  return [() => true, ...subsets.map((subset) => (site: object) => ((subset >> sites.indexOf(site)) & 1) === 1)];
}
