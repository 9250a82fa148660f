import { type Diagnosis, surveyTools, targetPackages } from '../api/doctor.ts';
import { type Command, command, exitCodes } from './command.ts';
import { jsonOption } from './judge-options.ts';
import { print, printJson, showProgress } from './output.ts';

function describeTool(tool: string, diagnoses: readonly Diagnosis[]): string[] {
  const working = diagnoses.filter(({ works }) => works);
  const version = working[0]?.version?.replace(/^.*version /, 'LLVM ').replace(/^ptxas/, 'CUDA') ?? '';
  const names = working.flatMap(({ target }) => target ?? []).join(', ');
  const status = working.length === 0 ? 'does not work' : names ? `works for ${names}` : 'works';
  const problems = diagnoses.flatMap(({ target, problem }) =>
    problem ? `  ${target ? `${target}: ` : ''}${problem}` : [],
  );
  return [`${tool.padEnd(8)}${version.padEnd(14)}${status}`, ...problems];
}

export const doctor: Command = command(
  (parser) => parser.options(jsonOption),
  async (args) => {
    const tools: Diagnosis[] = [];
    for await (const diagnosis of surveyTools()) {
      tools.push(diagnosis);
      showProgress(`tried ${diagnosis.tool}`);
    }
    showProgress('');
    const names = [...new Set(tools.map(({ tool }) => tool))];
    const lines = names.flatMap((name) =>
      describeTool(
        name,
        tools.filter(({ tool }) => tool === name),
      ),
    );
    const packages = [
      'Debian packages for each target, beside llvm-22, clang-22 and lld-22:',
      ...Object.entries(targetPackages).map(([target, needed]) => `  ${target.padEnd(13)}${needed.join(' ')}`),
    ];
    if (args.json) printJson({ tools, packages: targetPackages });
    else print([...lines, ...packages, 'The built-in passes, run, compare and sweep need no other tool.'].join('\n'));
    return exitCodes.ok;
  },
);
