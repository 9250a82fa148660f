import { basename } from 'node:path';
import { InputError } from '../../interp/base/errors.ts';
import { summaryOf } from '../campaign/summary.ts';
import { type Group, groupsOf } from '../campaign/tally.ts';
import { describeRun } from '../report/run.ts';
import { readRun } from '../report/run-folder.ts';
import { SetupError } from '../system/errors.ts';
import { findExecutable } from '../system/executables.ts';
import { type Standing, standingOf } from '../triage/versions.ts';
import { type Command, command, exitCodes } from './command.ts';
import { jsonOption } from './judge-options.ts';
import { texts } from './option-values.ts';
import { print, printJson, showProgress } from './output.ts';

export const triage: Command = command(
  'triage <run>',
  "List a run's groups of findings, worst first",
  (parser) =>
    parser
      .positional('run', { type: 'string', demandOption: true, describe: 'A run folder' })
      .options({ versions: texts('Other builds of opt or llc to try each finding on: opt-16,opt-19'), ...jsonOption })
      .example('$0 triage night --versions opt-16,opt-19,opt-22', 'Which versions get each one wrong?'),
  async (args) => {
    const run = readRun(args.run);
    const { kind } = run.options.subject;
    const tools = args.versions?.flatMap((list) => list.split(',').map((tool) => tool.trim())).filter(Boolean) ?? [];
    for (const tool of tools) {
      if (!findExecutable(tool)) throw new SetupError(`cannot find ${tool}: install it, or give its full path`);
      const otherKind = basename(tool).startsWith(kind === 'opt' ? 'llc' : 'opt');
      if ((kind !== 'opt' && kind !== 'llc') || otherKind)
        throw new InputError(`${tool} cannot stand in for this run's subject, ${run.subject.description}`);
    }
    const standings = new Map<string, Record<string, Standing>>();
    for (const group of tools.length > 0 ? groupsOf(run.tally, run.options.ignore) : []) {
      showProgress(`trying group ${standings.size + 1}`);
      const entries: [string, Standing][] = [];
      for (const tool of tools) entries.push([tool, await standingOf(group, tool)]);
      standings.set(group.id, Object.fromEntries(entries));
    }
    showProgress('');
    const toolsThatAre = (id: string, standing: Standing): string[] =>
      tools.filter((tool) => standings.get(id)?.[tool] === standing);
    const more = ({ id, explanation }: Group): string[] => [
      ...(explanation ? [`cause     ${explanation.cause}`] : []),
      ...(['wrong', 'right', 'unknown'] as const).flatMap((standing) => {
        const names = toolsThatAre(id, standing);
        return names.length > 0 ? [`${standing.padEnd(10)}${names.join(', ')}`] : [];
      }),
    ];
    const summary = summaryOf(run);
    const findings = summary.findings.map((finding) => ({
      ...finding,
      ...(tools.length > 0 && { versions: standings.get(finding.id), wrongIn: toolsThatAre(finding.id, 'wrong') }),
    }));
    if (args.json) printJson({ ...summary, findings });
    else print(describeRun(args.run, run, more));
    return exitCodes.ok;
  },
);
