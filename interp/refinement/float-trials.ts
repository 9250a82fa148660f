import { remembering } from '../base/remembering.ts';
import { type DenormalModes, hasDenormalModes } from '../ir/float-environment.ts';
import type { Module, Program } from '../ir/module.ts';
import type { Device } from '../reference/bounds/approximate-instruction.ts';
import { Chooser } from '../reference/chooser.ts';
import type { RunSettings } from '../reference/machine.ts';
import { type Dispute, type Reading, readings } from '../reference/readings.ts';
import { judgeOnDevices } from './device-trials.ts';
import { type Fusions, judgeWithFusions } from './fusion-trials.ts';
import type { Judgement } from './judge.ts';

/** What may differ between the runs of one trial. */
export type RunChoices = Partial<Pick<RunSettings, 'chooser' | 'hints' | 'fuses' | 'followed' | 'steering' | 'tracer'>>;

const modes = ['ieee', 'preservesign', 'positivezero'] as const;
/** All that `dynamic` may stand for, with those that flush both ways alike first. */
const dynamicModes: readonly DenormalModes[] = modes
  .flatMap((output) => modes.map((input) => ({ output, input })))
  .sort((a, b) => Number(a.input !== a.output) - Number(b.input !== b.output));

const seriousness: readonly Judgement['kind'][] = ['vacuous', 'agree', 'open', 'gave-up', 'undecided', 'mismatch'];

function worse(a: Judgement, b: Judgement): Judgement {
  if (a.kind === 'agree' && b.kind === 'agree') return a.complete ? b : a;
  return seriousness.indexOf(b.kind) > seriousness.indexOf(a.kind) ? b : a;
}

const anyFlushes = remembering((module: Module) => [...module.functions.values()].some(hasDenormalModes));
const mayFlush = remembering(({ fn, module }: Program) => hasDenormalModes(fn) || anyFlushes(module));

/**
 * Judges one input as often as the floating-point rules call for: in each denormal mode that `dynamic` may stand for,
 * and for a proof under each version's reading. Most inputs meet neither, and are judged once.
 */
export class FloatTrials {
  /** Whether `complete` must be fit for a proof. */
  private readonly seeksProof: () => boolean;
  private readonly disputes = new Set<Dispute>();
  private reading: Reading | undefined;
  private dynamic: DenormalModes | undefined;
  private onTarget = false;
  private device: Device | undefined;
  private fusions: Fusions | undefined;
  private readonly ownNans: RunSettings['ownNans'];

  constructor(seeksProof: () => boolean, ownNans: RunSettings['ownNans']) {
    this.ownNans = ownNans;
    this.seeksProof = seeksProof;
  }

  /**
   * The settings for a run of the program in the trial that is under way. Every field is written out: spreading objects
   * costs as much as a short run, and gives them many hidden classes.
   */
  settingsFor(program: Program, side: RunSettings['side'], maxSteps: number, given: RunChoices): RunSettings {
    const { reading, disputes, dynamic, onTarget } = this;
    return {
      side,
      maxSteps,
      chooser: given.chooser ?? new Chooser(),
      hints: given.hints,
      fuses: given.fuses,
      ownNans: side === 'old' && this.ownNans,
      followed: given.followed,
      steering: given.steering,
      tracer: given.tracer,
      reading,
      disputes,
      device: this.device,
      fusion: this.fusions?.[side],
      denormals: mayFlush(program)
        ? { entry: program.fn, dynamic, onTarget, isSet: program.module.targetModes?.flushes }
        : undefined,
    };
  }

  /** The same for a model of a target's code. */
  modelSettings(maxSteps: number): Omit<RunSettings, 'chooser'> {
    const { device, fusions } = this;
    return { side: 'new', maxSteps, fuses: true, ownNans: true, modelled: true, device, fusion: fusions?.new };
  }

  /** For two programs that are read from PTX. */
  judgePtx(trial: () => Judgement, after: Program): Judgement {
    return judgeWithFusions(after, (fusions) => this.fusing(fusions, () => this.judge(trial, true)));
  }

  fusing(fusions: Fusions, judge: () => Judgement): Judgement {
    this.fusions = fusions;
    try {
      return judge();
    } finally {
      this.fusions = undefined;
    }
  }

  /** `onTarget` tells that the new program is a back end's, which runs in only one denormal mode. */
  judge(onOneDevice: () => Judgement, onTarget: boolean): Judgement {
    const trial = (): Judgement =>
      judgeOnDevices((device) => {
        this.device = device;
        return onOneDevice();
      });
    this.disputes.clear();
    this.onTarget = onTarget;
    try {
      if (onTarget) return this.inOneMode(trial);
      let judgement: Judgement = { kind: 'vacuous' };
      for (const mode of dynamicModes) {
        this.dynamic = mode;
        judgement = worse(judgement, this.inOneMode(trial));
        if (judgement.kind === 'mismatch' || !this.disputes.has('dynamic')) break;
      }
      return judgement;
    } finally {
      [this.reading, this.dynamic, this.device, this.onTarget] = [undefined, undefined, undefined, false];
    }
  }

  private inOneMode(trial: () => Judgement): Judgement {
    this.reading = undefined;
    const judgement = trial();
    const { disputes } = this;
    const isSettled = (found: Judgement): boolean =>
      found.kind === 'vacuous' || (found.kind === 'agree' && found.complete);
    if (disputes.size === 0 || !isSettled(judgement) || !this.seeksProof()) return judgement;
    const holds = (reading: Reading): boolean => {
      this.reading = reading;
      return isSettled(trial());
    };
    const holdsThroughout =
      holds(readings.of22) &&
      (!disputes.has('minnum') || holds(readings.upTo19)) &&
      (!disputes.has('nsz') || holds(readings.after22));
    return holdsThroughout ? judgement : { kind: 'agree', complete: false };
  }
}
