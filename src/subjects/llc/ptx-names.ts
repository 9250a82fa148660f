import type { Module } from '../../../interp/ir/module.ts';

const isUnspellable = (name: string): boolean =>
  /^(?:function_name|inlined_at)$/.test(name) || (/^[a-z_$][\w$]*\.[\w$.]*$/i.test(name) && !name.startsWith('llvm.'));

/**
 * llc must keep the name of an external symbol, also one that PTX cannot spell, such as `f.table`. That is the
 * program's limit and no fault of llc's, so ptxas gets another name.
 */
export function withSpellableNames(ptx: string, { functions, globals, aliases }: Module): string {
  const external = [...functions.values(), ...globals.values()].filter(
    ({ name, linkage }) => !name.includes('.') || !linkage.some((word) => word === 'internal' || word === 'private'),
  );
  const names = new Set([...external.map(({ name }) => name), ...aliases.keys()].filter(isUnspellable));
  if (names.size === 0) return ptx;
  // What may follow a symbol never follows an opcode that has a modifier and operands.
  return ptx.replace(/(?<![\w$.%])[\w$.]+(?=[,;()[\]+}]| =|$)/gm, (word) =>
    names.has(word) || names.has(word.replace(/_(?:param_\d+|vararg)$/, '')) ? `$_${word.replaceAll('.', '$')}` : word,
  );
}
