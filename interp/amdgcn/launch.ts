import { hasAttribute } from '../ir/attributes.ts';
import { plainCallSite } from '../ir/instructions.ts';
import { alignUp, DataLayout } from '../ir/layout.ts';
import type { IrFunction } from '../ir/module.ts';
import { i32, intType, pointerType, type Type } from '../ir/types.ts';
import { globalAddress, type Value } from '../ir/values.ts';
import { UnsupportedSignature } from '../ptx/abi.ts';
import { concat, junk, literalWord, overwrite, slice, type Word, widthOf, wordOf } from '../ptx/words.ts';
import { primitivePrefix } from '../semantics/callees.ts';
import { type DispatchField, dispatchPacket, hiddenArguments } from '../semantics/dispatch-fields.ts';
import { scalarsOf } from './calling-convention.ts';
import { settingIn } from './statements.ts';
import type { KernelDescriptor } from './syntax.ts';
import type { Wave } from './wave.ts';

/** What llc uses, whatever a module says. */
export const amdgcnDataLayout =
  'e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1';
const layout: DataLayout = new DataLayout(amdgcnDataLayout);

/** Made-up addresses of what the run-time fills in. As they are constants, a load from one is known where it is translated. */
const regions = { arguments: 0x7e10_0000_0000n, packet: 0x7e20_0000_0000n, symbols: 0x7e30_0000_0000n } as const;
const regionBytes = 1n << 32n;

/** The optional registers of a kernel in their order, each with its width. */
const userRegisters = [
  ['private_segment_buffer', 128],
  ['dispatch_ptr', 64],
  ['queue_ptr', 64],
  ['kernarg_segment_ptr', 64],
  ['dispatch_id', 64],
  ['flat_scratch_init', 64],
  ['private_segment_size', 32],
] as const;

const scalarNames = (first: number, widthBits: number): string[] =>
  Array.from({ length: widthBits / 32 }, (_, at) => `s${first + at}`);

/** Where each scalar of a type lies, in bits. */
function placesIn(type: Type): number[] {
  if (type.kind === 'vector')
    return Array.from({ length: type.length }, (_, lane) => lane * layout.laneBits(type.element));
  if (type.kind === 'array')
    return Array.from({ length: type.length }, (_, at) => at).flatMap((at) =>
      placesIn(type.element).map((place) => place + 8 * at * layout.allocSize(type.element)),
    );
  if (type.kind !== 'struct') return [0];
  return type.fields.flatMap((field, at) => placesIn(field).map((place) => place + 8 * layout.fieldOffset(type, at)));
}

/** What the hardware and the run-time give a wave: its ids, the kernel's arguments, and the addresses of symbols. */
export class Launch {
  private readonly wave: Wave;
  private explicitArguments: Word = [];
  private readonly symbolTable: Value[] = [];

  constructor(wave: Wave) {
    this.wave = wave;
  }

  /** The registers that every function may count on. */
  startFunction(): void {
    const { registers } = this.wave;
    registers.setAll(scalarNames(4, 64), literalWord(64, regions.packet));
    registers.setAll(scalarNames(8, 64), literalWord(64, regions.arguments));
    registers.setAll(scalarNames(12, 96), concat([...'xyz'].map((axis) => this.query(`group_id.${axis}`))));
    registers.setAll(['v31'], this.packedIds(3));
  }

  startKernel(fn: IrFunction, values: readonly Value[], descriptor: KernelDescriptor): void {
    const { registers, processor } = this.wave;
    const setting = (name: string): number =>
      settingIn(descriptor, name) ?? Number(name === 'system_sgpr_workgroup_id_x');
    this.wave.isOfKernel = true;
    this.layOut(fn, values);
    let next = 0;
    const give = (word: Word): void => {
      registers.setAll(scalarNames(next, widthOf(word)), word);
      next += widthOf(word) / 32;
    };
    for (const [name, widthBits] of userRegisters.filter(([each]) => setting(`user_sgpr_${each}`))) {
      const address = name === 'dispatch_ptr' ? regions.packet : name === 'kernarg_segment_ptr' && regions.arguments;
      give(address ? literalWord(64, address) : junk(widthBits));
    }
    const preloaded = regions.arguments + 4n * BigInt(setting('user_sgpr_kernarg_preload_offset'));
    give(this.read(preloaded, 32 * setting('user_sgpr_kernarg_preload_length')) as Word);
    next = Math.max(next, setting('user_sgpr_count'));
    for (const axis of 'xyz') if (setting(`system_sgpr_workgroup_id_${axis}`)) give(this.query(`group_id.${axis}`));
    const axes = setting('system_vgpr_workitem_id') + 1;
    if (processor.packsIds) registers.setAll(['v0'], this.packedIds(axes));
    else
      for (const [at, axis] of [...'xyz'.slice(0, axes)].entries())
        registers.setAll([`v${at}`], this.query(`local_id.${axis}`));
  }

  /** The entry of the global offset table that holds this address. */
  entryFor(address: Value): Word {
    if (!this.symbolTable.includes(address)) this.symbolTable.push(address);
    return literalWord(64, regions.symbols + 8n * BigInt(this.symbolTable.indexOf(address)));
  }

  /** Undefined if the address is none of ours. */
  read(address: bigint, widthBits: number): Word | undefined {
    const start = 8 * Number(address % regionBytes);
    const region = address - (address % regionBytes);
    const filled = (known: Word, fields: readonly DispatchField[], firstBit: number): Word => {
      const placed = fields.reduce((word, { offsetBytes, sizeBytes, query }) => {
        const value = query ? this.query(query, 8 * sizeBytes) : literalWord(8 * sizeBytes, 0n);
        return overwrite(word, firstBit + 8 * offsetBytes, value);
      }, known);
      return concat([slice(placed, start, widthBits), junk(widthBits - widthOf(slice(placed, start, widthBits)))]);
    };
    const hiddenStart = alignUp(widthOf(this.explicitArguments), 64);
    if (region === regions.symbols) return filled(this.symbolTable.flatMap(wordOf), [], 0);
    if (region === regions.packet) return filled([], dispatchPacket, 0);
    if (region !== regions.arguments) return undefined;
    return filled(this.explicitArguments, start + widthBits > hiddenStart ? hiddenArguments : [], hiddenStart);
  }

  private layOut({ parameters }: IrFunction, values: readonly Value[]): void {
    const { emitter } = this.wave;
    for (const [index, { type, attributes }] of parameters.entries()) {
      if (hasAttribute(attributes, 'byref')) throw new UnsupportedSignature('a byref parameter of an AMDGPU kernel');
      const start = alignUp(widthOf(this.explicitArguments), 8 * layout.alignment(type));
      const places = placesIn(type);
      const word = scalarsOf(emitter, values[index]).reduce(
        (bytes, scalar, at) => overwrite(bytes, places[at], wordOf(scalar)),
        overwrite(
          junk(8 * layout.allocSize(type)),
          0,
          type.kind === 'int' ? literalWord(8 * layout.storeSize(type), 0n) : [],
        ),
      );
      this.explicitArguments = overwrite(this.explicitArguments, start, word);
    }
  }

  private packedIds(axes: number): Word {
    return this.wave.emitter.fit(
      concat([...'xyz'.slice(0, axes)].map((axis) => slice(this.query(`local_id.${axis}`), 0, 10))),
      32,
    );
  }

  /** The call is dropped if nothing uses it. */
  private query(name: string, widthBits: number = i32.widthBits): Word {
    const callee = globalAddress(pointerType(), primitivePrefix + name);
    return wordOf(
      this.wave.emitter.emit({ op: 'call', type: intType(widthBits), operands: [], callee, site: plainCallSite }),
    );
  }
}
