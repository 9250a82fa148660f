import { accessSync, constants, mkdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { runCampaign } from '../campaign/campaign.ts';
import type { CampaignOptions } from '../campaign/options.ts';
import { type Summary, writeRunFolder } from '../campaign/run-folder.ts';
import { describeTotals, headline, plural } from '../report/terminal.ts';
import { openSubject } from '../subjects/open.ts';
import { type Command, command } from './command.ts';
import { generatorOptions, randomSeed } from './generator-options.ts';
import { endToEndOption, findingOptions, jsonOption } from './judge-options.ts';
import { duration, text, wholeNumber } from './option-values.ts';
import { exitCodeFor, note, print, printJson, showProgress, warn } from './output.ts';
import { subjectOptions, subjectSpec, tripleOf } from './subject-options.ts';

const defaultPrograms = 2000;

function describeRun(folder: string, { findings, totals, unchecked, options }: Summary): string {
  const groups = findings.map((finding) =>
    [
      `${headline(finding)}: ${finding.operation ?? finding.reason} (${plural(finding.count, 'program')})`,
      ...[...(finding.lines ?? []), `files     ${join(folder, finding.dir)}`].map((line) => `  ${line}`),
      '',
    ].join('\n'),
  );
  return [
    ...groups,
    describeTotals(totals, 'program') + (options.detail === 'end-to-end' ? ' (end to end, not pass by pass)' : ''),
    ...Object.entries(unchecked).map(([reason, count]) => `  ${count} ${reason}`),
    `${plural(findings.length, 'group')} of findings; the run folder is ${folder}`,
  ].join('\n');
}

export const fuzz: Command = command(
  'fuzz',
  'Generate programs, and run each before and after every pass',
  (parser) =>
    parser
      .options({
        ...subjectOptions,
        ...generatorOptions,
        programs: wholeNumber(
          'programs',
          1,
          `How many programs [default: ${defaultPrograms}, or with --time no limit]`,
        ),
        time: duration('time', 'How long to run: 90s, 10m, 8h'),
        jobs: wholeNumber('jobs', 1, 'How many workers [default: one a core]'),
        out: text('The run folder [default: a new one under reports/runs]'),
        ...endToEndOption,
        ...findingOptions,
        ...jsonOption,
      })
      .example('$0 fuzz', 'Native f16 against f32 that is rounded back')
      .example("$0 fuzz --opt opt-22 --passes 'default<O2>' --time 8h", 'Every pass of -O2, for a night'),
  async (args) => {
    const { seed = randomSeed(), time, jobs = availableParallelism() } = args;
    const options: CampaignOptions = {
      seed,
      subject: subjectSpec(args, false),
      detail: args['end-to-end'] ? 'end-to-end' : 'each-pass',
      triple: tripleOf(args),
      without: args.without ?? [],
      ignore: args.ignore ?? [],
    };
    const subject = await openSubject(options.subject, warn);
    const folder =
      args.out ?? join('reports', 'runs', `${new Date().toISOString().slice(0, 19).replaceAll(':', '')}-${seed}`);
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
    note(`fuzzing ${subject.description} with seed ${seed}`);
    const tally = await runCampaign(options, {
      programs: args.programs ?? (time === undefined ? defaultPrograms : Number.POSITIVE_INFINITY),
      timeMs: time ?? Number.POSITIVE_INFINITY,
      jobs,
      onProgress: ({ totals, groups }) =>
        showProgress(`${plural(groups.size, 'group')}; ${describeTotals(totals, 'program')}`),
      onWarning: warn,
    });
    showProgress('');
    const summary = writeRunFolder(folder, options, subject, tally);
    if (args.json) printJson(summary);
    else print(describeRun(folder, summary));
    if (args.json) note(`the run folder is ${folder}`);
    return exitCodeFor(summary.totals, args['exit-zero'] ?? false);
  },
);
