import { shellQuote } from '../system/shell.ts';

/** What to take out of a compiler's output. The patterns mean the same to JavaScript and to `sed -E`. */
export interface Noise {
  readonly comment: string;
  readonly lines: string;
  /** The line from which on nothing counts. */
  readonly end?: string;
}

const irNoise = (hasAttributes: boolean): Noise => ({
  comment: ' ?;.*',
  lines: `^(source_filename|target |declare |!${hasAttributes ? '' : '|attributes '}|$)`,
});

const directives =
  'file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end';

/** Of a kernel's descriptor, what says how its code starts and rounds is kept. */
const amdgcnNoise: Noise = {
  comment: ' ?;.*',
  lines: `^ ?([.](${directives}|set |protected|fill [0-9]+. 4. 32|amdhsa_(code|exception|next|reserve|accum|tg_|uses|workgroup_pro|memory|forward|shared|inst))|$)`,
  end: '^ ?[.]amdgpu_(pal_)?metadata',
};

function assemblyNoise(triple: string): Noise {
  if (triple.startsWith('amdgcn')) return amdgcnNoise;
  const marker = /^(?:aarch64|arm64|nvptx)/.test(triple) ? '//' : /^(?:arm|thumb)/.test(triple) ? '@' : '#';
  // WebAssembly lists its features in a section of bytes.
  const features = triple.startsWith('wasm') ? '|[.]int8 [0-9]+$|[.]ascii "[a-z0-9-]+"$' : '';
  return { comment: ` ?${marker}.*`, lines: `^ ?([.](${directives})${features}|$)` };
}

/** `triple` is that of a back end; without one, the output is IR. */
export const noiseIn = (output: string, triple: string | undefined): Noise =>
  triple === undefined ? irNoise(/^define .* #\d/m.test(output)) : assemblyNoise(triple);

/** The instructions, labels and data. Each keeps its indent, as one space. */
export function listingOf(output: string, { comment, lines, end }: Noise): string[] {
  const all = output.split('\n').map((line) =>
    line
      .replace(/[\t ]+/g, ' ')
      .replace(new RegExp(comment), '')
      .replace(/ $/, ''),
  );
  const last = end === undefined ? -1 : all.findIndex((line) => new RegExp(end).test(line));
  return all.slice(0, last < 0 ? undefined : last).filter((line) => !new RegExp(lines).test(line));
}

/** `listingOf` as a pipeline for the shell. */
export const listingFilter = ({ comment, lines, end }: Noise): string =>
  `tr -s '\\t ' '  ' | sed -E ${shellQuote(`s,${comment},,; s/ $//; ${end === undefined ? '' : `/${end}/,$d; `}/${lines}/d`)}`;
