import { digestOf, type OutputKind } from '../system/outputs.ts';

const signature = '; Reduced by halfcheck, checksum ';

/** IR that someone wrote or edited looks like any other, so what `reduce` writes ends in a comment that tells them apart. */
export const signedAsReduced = (ir: string): string => `${ir}${signature}${digestOf(ir)}\n`;

export const reducedKind: OutputKind = {
  name: 'an unedited output of reduce',
  recognises: (text) => text === signedAsReduced(text.slice(0, text.lastIndexOf(signature))),
};
