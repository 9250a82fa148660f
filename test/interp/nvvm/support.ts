import { compare } from '../../../src/api/library.ts';

export const nvptx = 'target triple = "nvptx64-nvidia-cuda"\n';

/** A module for NVPTX with one function, which returns `%r`. */
export function moduleOf(signature, body, rest = '') {
  const [, result, parameters] = /^(.*?) (\(.*)$/.exec(signature);
  const exit = result === 'void' ? 'ret void' : `ret ${result} %r`;
  return `${nvptx}define ${result} @f${parameters} {\n${body}\n${exit}\n}\n${rest}`;
}

export const judged = (before, after) => compare(before, after, { effort: 'quick' }).results[0];

export const outcomeOf = ({ verdict }) => (verdict === 'passed' || verdict === 'proved' ? 'agrees' : verdict);
