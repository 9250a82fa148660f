import { extname } from 'node:path';

export type Language = 'c' | 'c++' | 'cl' | 'cuda' | 'rust';

const byExtension: ReadonlyMap<string, Language> = new Map([
  ['.c', 'c'],
  ['.C', 'c++'],
  ['.cc', 'c++'],
  ['.cpp', 'c++'],
  ['.cxx', 'c++'],
  ['.cl', 'cl'],
  ['.cu', 'cuda'],
  ['.rs', 'rust'],
]);

/** Undefined for a file that is taken to be IR. */
export const languageOf = (path: string): Language | undefined =>
  byExtension.get(extname(path)) ?? byExtension.get(extname(path).toLowerCase());
