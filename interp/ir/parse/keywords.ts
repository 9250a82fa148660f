import { opcodes } from './operators.ts';

const wordSet = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

/** The instructions that the IR has no form for. */
export const unreadOpcodes = wordSet(`
  invoke callbr indirectbr resume landingpad catchswitch catchpad catchret cleanuppad cleanupret va_arg`);

/** The words with which a line of a function's body can start. */
export const statementWords = wordSet(`
  ret br switch unreachable phi extractvalue insertvalue alloca load store getelementptr call tail musttail notail
  fence cmpxchg atomicrmw uselistorder ${[...opcodes.keys(), ...unreadOpcodes].join(' ')}`);

export const topLevelWords = wordSet(
  'define declare attributes target source_filename module uselistorder uselistorder_bb',
);

/** Linkage, preemption, visibility and DLL storage. */
export const linkageWords = wordSet(`
  private internal available_externally linkonce linkonce_odr weak weak_odr common appending extern_weak external
  dso_local dso_preemptable default hidden protected dllimport dllexport`);

/** What may follow a function's attributes, in the order that LLVM wants. */
export const functionClauses = wordSet('section partition comdat align prefalign gc prefix prologue personality');
