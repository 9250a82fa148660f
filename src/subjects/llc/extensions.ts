import { ToolFailure } from '../../system/errors.ts';
import { valuesOf, vectorBitsIn } from '../common/flags.ts';
import type { Llc } from './llc.ts';

/** An extension that qemu must be asked for, with the properties by which its versions know it. */
interface Extension {
  readonly name: string;
  readonly spellings: readonly string[];
  /** Without it, its instructions are not illegal but mean something else. */
  readonly reusesEncodings?: boolean;
}

/** What llc's flags ask of the processor. */
export interface Demands {
  readonly extensions: readonly Extension[];
  /** Set if its vector registers may have several lengths. */
  readonly vectors?: {
    readonly leastBits: number;
    readonly mostBits: number;
    readonly property: (bits: number) => string;
  };
}

export const processorIn = (flags: readonly string[]): string | undefined => valuesOf(flags, 'mcpu').at(-1);

/** The features that the flags turn on by name, and leave on. */
export function featuresIn(flags: readonly string[]): string[] {
  const words = valuesOf(flags, 'mattr').flatMap((list) => list.split(','));
  const isOn = new Map(words.map((word) => [word.replace(/^[+-]/, ''), !word.startsWith('-')]));
  return [...isOn].flatMap(([name, on]) => (on && name) || []);
}

function vectorBounds(flags: readonly string[], prefix: string): { leastBits: number; mostBits: number } {
  const [least, mostBits] = vectorBitsIn(flags, prefix);
  return { leastBits: Math.max(128, least), mostBits };
}

/** qemu's most able processor has all that it knows of Arm. */
export const aarch64Demands = async ({ options }: Llc): Promise<Demands> => ({
  extensions: [],
  vectors: {
    ...vectorBounds(options.flags, 'aarch64-sve'),
    property: (bits) => `sve-default-vector-length=${bits / 8}`,
  },
});

/** Parts of every `rv64`, and names that bring no instruction that llc picks. */
const needsNoSwitch =
  /^(?:[imafdcbh]|s.*|zicsr|zifencei|zmmul|zaamo|zalrsc|zc[ad]|zic[cn].*|zic64b|zihpm|za\d+rs|zama16b|zv?kt|zvl\d+b)$/;

/** llc writes all that the processor and the features imply into an attribute. */
export async function riscvDemands(llc: Llc): Promise<Demands> {
  const text = await llc.patient.compile('define void @probe() {\n  ret void\n}\n', 'asm');
  const listed =
    (text instanceof ToolFailure
      ? undefined
      : text
          .toString()
          .match(/"rv64(\w+)"/)?.[1]
          .split('_')) ?? [];
  // A part of V runs on the whole.
  const names = new Set(listed.map((each) => each.replace(/\d+p\d+$/, '').replace(/^zve\d.*/, 'v')));
  const extensions = [...names]
    .filter((name) => !needsNoSwitch.test(name))
    .map((name): Extension => {
      if (name === 'v' && listed.some((each) => each.startsWith('v0p')))
        return { name: 'a draft of v', spellings: [], reusesEncodings: true };
      const spellings = [name, name[0].toUpperCase() + name.slice(1), `x-${name}`].map((each) => `${each}=true`);
      return { name, spellings, reusesEncodings: /^zcm[pt]$/.test(name) };
    });
  if (!names.has('v')) return { extensions };
  const { leastBits, mostBits } = vectorBounds(llc.options.flags, 'riscv-v');
  const promised = [...names].map((name) => Number(name.match(/^zvl(\d+)b$/)?.[1] ?? 0));
  const property = (bits: number): string => `vext_spec=v1.0,vlen=${bits}`;
  return { extensions, vectors: { leastBits: Math.max(leastBits, ...promised), mostBits, property } };
}

/** No processor of qemu has these beside the old NaNs of Debian's libraries, and it skips an instruction of MSA. */
export async function mipsDemands({ options: { flags } }: Llc): Promise<Demands> {
  const named = [...featuresIn(flags), processorIn(flags) ?? ''];
  const absent = named.filter((name) => /^(?:msa|micromips|mips16|cnmipsp?|octeon\+?|p5600)$/.test(name));
  return { extensions: absent.map((name) => ({ name, spellings: [], reusesEncodings: true })) };
}
