import { closeSync, existsSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { ToolFailure } from '../../system/errors.ts';
import type { ToolResult } from '../../system/tool.ts';
import { describeFailure, succeeded } from '../../system/tool-failure.ts';
import { type Executable, hang, outputSize, type RowBlock, type Stop, trap } from './machine.ts';

export interface BlockPaths {
  readonly inputs: string;
  readonly out: string;
}

/** A runner that has written all the rows before the one that failed exits with this plus the signal's number. */
const stoppedBySignal = 200;

/** qemu's abort reaches the program as a signal. runtime/rvv.c avoids the one assertion that is known. */
const emulatorAssertion = /^qemu-\S+: .*?(\w+): Assertion /m;

function stopOf({ status, stderr }: ToolResult, lack: string | undefined): Stop | undefined {
  const [, failedIn] = emulatorAssertion.exec(stderr.toString()) ?? [];
  if (failedIn)
    return {
      reason: `an instruction on which qemu fails an assertion, in ${failedIn}`,
      blamesCode: false,
      isUnsupported: true,
    };
  const [signal] = Object.entries(constants.signals).find(([, number]) => status === stoppedBySignal + number) ?? [];
  if (signal === 'SIGILL' && lack) return { reason: lack, blamesCode: false, isUnsupported: true };
  if (signal === 'SIGILL')
    return { reason: 'the compiled code has an instruction that this processor may lack', blamesCode: false };
  return signal === 'SIGVTALRM' ? hang : signal === undefined ? undefined : trap(signal);
}

function writeBlocks(path: string, blocks: readonly RowBlock[]): void {
  const file = openSync(path, 'w');
  try {
    for (const { index, rows, inputBytes, outputBytes, data } of blocks) {
      writeFileSync(file, Uint32Array.of(index, rows, inputBytes, outputBytes));
      writeFileSync(file, data);
    }
  } finally {
    closeSync(file);
  }
}

/** A program that reads its blocks from one file and writes the results to another. `lack` explains an illegal instruction. */
export function throughFiles(
  folder: string,
  timeoutMs: number,
  start: (paths: BlockPaths) => Promise<ToolResult>,
  lack?: string,
): Executable {
  const paths = { inputs: join(folder, 'inputs.bin'), out: join(folder, 'results.bin') };
  return async (blocks) => {
    writeBlocks(paths.inputs, blocks);
    rmSync(paths.out, { force: true });
    const result = await start(paths);
    const [size, due] = [existsSync(paths.out) ? statSync(paths.out).size : 0, outputSize(blocks)];
    const stop = stopOf(result, lack);
    if (stop ? size < due : succeeded(result) && size === due)
      return { output: size > 0 ? readFileSync(paths.out) : new Uint8Array(0), stop };
    const reason = size < due ? 'it wrote too few results' : 'it wrote too many results';
    return new ToolFailure('crash', succeeded(result) ? reason : describeFailure(result, timeoutMs));
  };
}
