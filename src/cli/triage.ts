import { tryVersions } from '../api/stored-runs.ts';
import { summaryOf } from '../campaign/summary.ts';
import type { Group } from '../campaign/tally.ts';
import { describeRun } from '../report/run.ts';
import { readRun } from '../report/run-folder.ts';
import type { VersionResult } from '../triage/versions.ts';
import { type Command, command, exitCodes } from './command.ts';
import { jsonOption } from './judge-options.ts';
import { texts } from './option-values.ts';
import { listener, print, printJson, showProgress } from './output.ts';

export const triage: Command = command(
  (parser) =>
    parser
      .positional('run', { type: 'string', demandOption: true, describe: 'A run folder' })
      .options({ versions: texts('Other builds of opt or llc to try each finding on: opt-16,opt-19'), ...jsonOption })
      .example('$0 triage night --versions opt-16,opt-19,opt-22', 'Which versions get each one wrong?'),
  async (args) => {
    const run = readRun(args.run);

    const tools = args.versions?.flatMap((list) => list.split(',').map((tool) => tool.trim())).filter(Boolean) ?? [];
    const byVersion = await tryVersions(run, tools, listener);
    showProgress('');
    const toolsThatAre = (id: string, outcome: VersionResult): string[] =>
      tools.filter((tool) => byVersion.get(id)?.[tool] === outcome);
    const more = ({ id, explanation }: Group): string[] => [
      ...(explanation ? [`cause     ${explanation.cause}`] : []),
      ...(['wrong', 'right', 'unknown'] as const).flatMap((outcome) => {
        const names = toolsThatAre(id, outcome);
        return names.length > 0 ? [`${outcome.padEnd(10)}${names.join(', ')}`] : [];
      }),
    ];
    const summary = summaryOf(run);
    const findings = summary.findings.map((finding) => ({
      ...finding,
      ...(tools.length > 0 && { versions: byVersion.get(finding.id), wrongIn: toolsThatAre(finding.id, 'wrong') }),
    }));
    if (args.json) printJson({ ...summary, findings });
    else print(describeRun(args.run, run, more));
    return exitCodes.ok;
  },
);
