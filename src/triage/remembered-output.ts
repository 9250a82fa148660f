import { BoundedMemo } from '../../interp/base/bounded-memo.ts';
import { remembering } from '../../interp/base/remembering.ts';
import { extract } from '../../interp/ir/extract.ts';
import { printModule } from '../../interp/ir/printer.ts';
import type { Compiled, Subject } from '../subjects/common/subject.ts';

const keptBytes = 2 ** 24;
/** About what the IR that was read from a tool takes, for each character that the tool was given. */
const bytesPerCharacter = 20;

interface Output {
  readonly all: Compiled[];
  readonly characters: number;
}

/**
 * The subject, but it is not started again for a module that it has compiled. The failures of one bug are reduced
 * through the same few programs, and starting the tool is most of what a step costs.
 */
export const withOutputRemembered = remembering((subject: Subject): Subject => {
  // Machine code lasts only as long as its folder.
  if (subject.kind !== 'transform' || !subject.sharesRuns) return subject;
  const outputs = new BoundedMemo<Output>(keptBytes, ({ characters }) => bytesPerCharacter * characters);
  const compile: Subject['compile'] = async (module, names, request) => {
    // A user's file may go to the tool as it is written.
    if (module.source) return subject.compile(module, names, request);
    const key = JSON.stringify([request.detail, names, printModule(extract(module, names))]);
    const all = outputs.peek(key)?.all ?? (await subject.compile(module, names, request));
    // A time-out may be the machine's doing.
    if (all.some(({ failure }) => failure?.reason.startsWith('timed out'))) return all;
    return outputs.get(key, () => ({ all, characters: key.length })).all;
  };
  return { ...subject, compile };
});
