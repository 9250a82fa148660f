import { byName, type IrFunction, isDefined, type Module } from '../module.ts';
import { verifyModule } from '../verify/verifier.ts';
import type { KnownBodies } from './known-bodies.ts';
import { IrReader } from './reader.ts';
import { readEntities } from './top-level.ts';

function readWhole(reader: IrReader): Module {
  const module = readEntities(reader);
  for (const [node, offset] of reader.attachedNodes) {
    if (!module.metadata.has(node)) reader.fail(`the metadata ${node} is not defined`, offset);
  }
  return module;
}

/** Reads textual LLVM IR without verifying it. Throws `SourceError`. */
export function parseModule(text: string, file = '<input>'): Module {
  return readWhole(new IrReader({ file, text }));
}

/** Parses and verifies one of many printings of a module, at the cost of only the bodies that are new. */
export function rereadModule(text: string, known: KnownBodies): Module {
  const reader = new IrReader({ file: 'output', text }, undefined, known);
  const module = { ...readWhole(reader), source: undefined };
  const inQuestion = [...module.functions.values()].filter(
    (fn) => !known.isVerified(fn) || reader.usedGlobals.has(fn.name),
  );
  verifyModule({ ...module, functions: byName(inQuestion) });
  known.noteVerified(inQuestion);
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
export function parseFunctionIn(text: string, context: Module, known?: KnownBodies): IrFunction {
  const reader = new IrReader({ file: '<function>', text }, context, known);
  const defined = [...readEntities(reader).functions.values()].filter(isDefined);
  return defined.length === 1 ? defined[0] : reader.fail(`expected one function, found ${defined.length}`, 0);
}
