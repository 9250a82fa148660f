import { basename } from 'node:path';
import { installedVersions } from '../../system/executables.ts';
import { runTool } from '../../system/tool.ts';
import { refusalIn, succeeded } from '../../system/tool-failure.ts';

const verifierTimeoutMs = 60_000;

/** Asks the newest LLVM that is installed. With none, our own parser's word stands. */
export async function isValidForLlvm(text: string): Promise<boolean> {
  const [assembler] = installedVersions('llvm-as');
  if (assembler === undefined) return false;
  return succeeded(await runTool(assembler, ['-disable-output'], { input: text, timeoutMs: verifierTimeoutMs }));
}

/** Whether the command is one program, and that program made the complaint, so that nothing else can have fed it. */
function isOwnComplaint(command: string, complaint: string): boolean {
  const [program] = command.trim().split(/\s+/);
  return !/[|;&`\n]|[$<]\(/.test(command) && basename(complaint.split(': ')[0]) === basename(program);
}

const withoutSpeaker = (complaint: string): string => complaint.replace(/^\S+: (?:<stdin>|\S*\.ll)(?=:)/, '');

/**
 * Whether a complaint is about the text that the command was given. Every tool of a pipe calls its input `<stdin>`, so
 * the complaint may as well be about what an earlier one printed. It counts if an installed LLVM says the same of the text.
 */
export async function isAboutText(command: string, complaint: string, text: string): Promise<boolean> {
  if (isOwnComplaint(command, complaint)) return true;
  for (const tool of installedVersions('opt')) {
    const result = await runTool(tool, ['-passes=verify', '-disable-output'], {
      input: text,
      timeoutMs: verifierTimeoutMs,
    });
    const own = refusalIn(result, '<stdin>');
    if (own !== undefined && withoutSpeaker(own) === withoutSpeaker(complaint)) return true;
  }
  return false;
}
