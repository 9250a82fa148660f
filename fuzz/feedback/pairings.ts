import { type Instruction, isTerminator } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import { elementOf, type Type } from '../../interp/ir/types.ts';

/** In a longer function, an operation would mostly be paired with the code of the others. */
const mostOperations = 3;

const operationsOf = (fn: IrFunction): Instruction[] => instructionsOf(fn).filter((one) => !isTerminator(one));

export const showsPairings = (fn: IrFunction): boolean => operationsOf(fn).length <= mostOperations;

/** Moves, loads, stores and returns, which mostly serve the calling convention. */
const plumbing =
  /^(?:v?mov|fmov|fmv|mv$|c\.|ld|st[rup.]|f?[ls][bhwd]u?$|push|pop|ret|adrp|lui|auipc|lea|local\.|end_|blr$|vzeroupper)/;
const calls = /^(?:call[ql]?|jmp|bl?|tail|jal)$/;

/** The mnemonics, and the callees, between each of these labels and the end of its function. */
export function mnemonicsIn(assembly: string, names: readonly string[]): Map<string, string[]> {
  const wanted = new Set(names);
  const found = new Map<string, Set<string>>();
  let current: Set<string> | undefined;
  for (const line of assembly.split('\n')) {
    const label = /^(?:_?([\w$.]+):|\.(?:visible |weak )?\.?(?:func|entry)\s+(?:\(.*?\)\s*)?([\w$]+))/.exec(line);
    const name = label?.[1] ?? label?.[2];
    if (name !== undefined && wanted.has(name)) {
      current = new Set();
      found.set(name, current);
    } else if (/-- End function|^\.Lfunc_end/.test(line)) current = undefined;
    const [, mnemonic, target] = /^\s+(?:@\S+\s+)?([a-z][\w.]*)(?:\s+([a-z_]\w+)(?:@\w+)?(?:\s|$))?/.exec(line) ?? [];
    if (mnemonic && !plumbing.test(mnemonic)) current?.add(target && calls.test(mnemonic) ? target : mnemonic);
  }
  return new Map([...found].map(([name, mnemonics]) => [name, [...mnemonics].sort()]));
}

function kindOf(type: Type): string {
  const element = elementOf(type);
  const isOdd = element.kind === 'int' && ![1, 8, 16, 32, 64].includes(element.widthBits);
  const word = isOdd ? 'iN' : element.kind === 'struct' || element.kind === 'array' ? 'aggregate' : element.text;
  return type.kind === 'vector' ? `<${word}>` : word;
}

/** A lone operation is paired, at its types, with all its code; one of several with each machine instruction. */
export function pairingsOf(fn: IrFunction, mnemonics: readonly string[]): string[] {
  const all = operationsOf(fn);
  if (all.length === 1) {
    const [{ op, type, operands }] = all;
    const kinds = new Set([...operands.map((operand) => operand.type), type].map(kindOf));
    return [`${op} ${[...kinds].join(' ')} => ${mnemonics.join(' ') || 'nothing'}`];
  }
  const ops = [...new Set(all.map(({ op }) => op))].sort();
  return ops.flatMap((op) => mnemonics.map((mnemonic) => `${op} with ${mnemonic}`));
}
