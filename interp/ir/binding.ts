import type { GlobalVariable, IrFunction } from './module.ts';

const bindingWords =
  /^(?:internal|private|available_externally|linkonce|weak|common|hidden|protected|dllexport|thread_local)/;

/** The words that tell whether, and how, other modules can link to a symbol. Empty for a plain external one. */
export const bindingOf = ({ linkage }: IrFunction | GlobalVariable): string =>
  linkage.filter((word) => bindingWords.test(word)).join(' ');
