import { type IrFunction, isDefined, type Module } from './module.ts';
import { Reader } from './parse/reader.ts';
import { readEntities } from './parse/top-level.ts';
import { verifyModule } from './verifier.ts';

/** Reads textual LLVM IR without verifying it. Throws `SourceError`. */
export function parseModule(text: string, file = '<input>'): Module {
  const reader = new Reader({ file, text });
  const module = readEntities(reader);
  for (const [node, offset] of reader.attachedNodes) {
    if (!module.metadata.has(node)) reader.fail(`the metadata ${node} is not defined`, offset);
  }
  return module;
}

/** Parses and verifies. */
export function readModule(text: string, file?: string): Module {
  const module = parseModule(text, file);
  verifyModule(module);
  return module;
}

/**
 * Reads one function that was printed without its module, as `opt -print-changed` does. Named types come from
 * `context`; attribute groups are empty; globals and metadata need not be defined. The result has no offsets.
 */
export function parseFunctionIn(text: string, context: Module): IrFunction {
  const reader = new Reader({ file: '<function>', text }, context);
  const defined = [...readEntities(reader).functions.values()].filter(isDefined);
  return defined.length === 1 ? defined[0] : reader.fail(`expected one function, found ${defined.length}`, 0);
}
