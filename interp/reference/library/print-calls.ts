import { runLimits } from '../../base/limits.ts';
import type { Call } from '../../ir/instructions.ts';
import { access } from '../../ir/promises/declared.ts';
import { elementBits, i8, laneTypes, type ScalarType } from '../../ir/types.ts';
import type { PrintFunction, PrintRole } from '../../semantics/c-library.ts';
import { type Conversion, type FixedConversion, parseFormat } from '../../semantics/print-format.ts';
import { joinPieces } from '../bit-pieces.ts';
import { historyOf } from '../callees/history.ts';
import { type Indeterminacy, type Lane, Pointer } from '../lanes.ts';
import { type AbstractMachine, RunStop, undefinedBehaviour } from '../machine.ts';
import { type Builtin, locateLoad } from '../memory-actions.ts';
import type { FunctionScope, Linkage } from '../scope.ts';
import { exactText, type Printed, standardOutput, textOf } from './output.ts';

/** What a printed character or number costs. Its record takes memory, which the step limit must bound. */
const stepsEach = 4;
/** No conversion may be wider or more precise. */
const widestField = 4096;

/** For a result that is the library's choice. */
const invented: Indeterminacy = { origin: 'invented', mayBePoison: false };

interface Argument {
  readonly lane: Lane;
  readonly type: ScalarType;
}

/** What one call prints. */
class Printer {
  readonly printed: Printed[] = [];
  private readonly machine: AbstractMachine;
  private readonly linkage: Linkage;
  private readonly origin: Pick<Printed, 'callee' | 'stream' | 'callsBefore'>;

  constructor(machine: AbstractMachine, linkage: Linkage, callee: string, file: Lane | undefined) {
    const pointer = file === undefined ? undefined : machine.decidePointer(file, 'a stream');
    const stream = pointer ? (pointer.allocation?.name ?? 'another stream') : standardOutput;
    this.machine = machine;
    this.linkage = linkage;
    this.origin = { callee, stream, callsBefore: historyOf(machine).writes.other };
  }

  /** The number of characters, which is made up unless each is certain. */
  get count(): Lane {
    const isKnown = (each: Printed): boolean =>
      !each.conversion || (typeof each.lane === 'bigint' && exactText(each) !== undefined);
    const count = BigInt(textOf(this.printed).length);
    return this.machine.markIndeterminate(count, this.printed.every(isKnown) ? undefined : invented);
  }

  put(lane: Lane, type: ScalarType = i8, conversion?: Printed['conversion']): void {
    this.machine.stepsLeft -= stepsEach;
    this.printed.push({ ...this.origin, lane, type, conversion });
  }

  putText(text: string): void {
    for (const character of text) this.put(BigInt(character.charCodeAt(0)));
  }

  putBytes(address: Lane, count: number): void {
    if (count > runLimits.steps / stepsEach) throw new RunStop('gave-up', 'a run prints too much');
    for (let at = 0; at < count; at++) this.put(this.byteAt(address, at));
  }

  /** Undefined if the format is not modelled. */
  putFormatted(format: Lane, values: Argument[]): Lane | undefined {
    const parts = parseFormat(this.stringAt(format));
    if (!parts) return undefined;
    const next = (): Argument => values.shift() ?? undefinedBehaviour(`@${this.origin.callee} lacks an argument`);
    for (const part of parts) {
      if (typeof part === 'string') this.putText(part);
      else this.convert(this.fixed(part, next), next());
    }
    return this.count;
  }

  stringAt(address: Lane, limit = Number.POSITIVE_INFINITY): string {
    let text = '';
    while (text.length < limit) {
      const code = this.machine.decide(this.byteAt(address, text.length), 'a character of a string');
      if (code === 0n) break;
      text += String.fromCharCode(Number(code));
    }
    return text;
  }

  lowByte({ lane, type }: Argument): Lane {
    const laneBits = this.linkage.layout.laneBits(type);
    return joinPieces(this.machine, [{ lane, laneBits, shift: 0, widthBits: Math.min(8, laneBits) }]);
  }

  private fixed(conversion: Conversion, next: () => Argument): FixedConversion {
    const amount = (given: number | '*'): number =>
      given === '*' ? Number(BigInt.asIntN(32, this.machine.decide(next().lane, 'the width of a field'))) : given;
    const [width, precision] = [amount(conversion.width), amount(conversion.precision ?? -1)];
    if (Math.max(Math.abs(width), precision) > widestField) throw new RunStop('gave-up', 'a run prints too much');
    const flags = conversion.flags + (width < 0 ? '-' : '');
    return { ...conversion, flags, width: Math.abs(width), precision: precision < 0 ? undefined : precision };
  }

  private convert(conversion: FixedConversion, value: Argument): void {
    const { letter, flags, width, precision } = conversion;
    if (letter !== 's' && letter !== 'c') {
      this.put(value.lane, value.type, conversion);
      return;
    }
    const text = letter === 's' ? this.stringAt(value.lane, precision) : undefined;
    const padding = ' '.repeat(Math.max(0, width - (text?.length ?? 1)));
    if (!flags.includes('-')) this.putText(padding);
    if (text === undefined) this.put(this.lowByte(value));
    else this.putText(text);
    if (flags.includes('-')) this.putText(padding);
  }

  private byteAt(start: Lane, at: number): Lane {
    const { machine } = this;
    const { address, allocation, basis } = machine.decidePointer(start, 'the address of what is printed');
    const pointer = new Pointer(address + BigInt(at), allocation, basis);
    const { bytes, offset } = locateLoad(machine, this.linkage.module, pointer, 1, 1, {});
    return bytes.readPlain(offset, 1) ?? joinPieces(machine, bytes.pieces(offset, 1));
  }
}

/** A call of `printf` or one of its kin. Printing never fails. `otherwise` takes a format that is not modelled. */
export function printCall(
  { linkage }: FunctionScope,
  call: Call,
  callee: string,
  { roles }: PrintFunction,
  otherwise: Builtin,
): Builtin {
  const types = call.operands.flatMap(({ type }) => laneTypes(type));
  const print = (machine: AbstractMachine, printer: Printer, values: Argument[]): Lane | undefined => {
    const [format, character, data, text] = [
      values[roles.indexOf('format')],
      values[roles.indexOf('character')],
      values[roles.indexOf('data')],
      values[Math.max(roles.indexOf('line'), roles.indexOf('string'))],
    ] as (Argument | undefined)[];
    const numberAs = (role: PrintRole): bigint =>
      machine.decide(values[roles.indexOf(role)].lane, `the ${role} given to @${callee}`);
    if (format) return printer.putFormatted(format.lane, values.slice(roles.length));
    if (character) {
      const byte = printer.lowByte(character);
      printer.put(byte);
      return typeof byte === 'bigint' ? byte : machine.markIndeterminate(0n, invented);
    }
    if (data) {
      printer.putBytes(data.lane, Number(numberAs('size') * numberAs('count')));
      return numberAs('size') === 0n ? 0n : numberAs('count');
    }
    if (!text) {
      printer.put(0n, i8, 'flush');
      return 0n;
    }
    printer.putText(printer.stringAt(text.lane) + (roles.includes('line') ? '\n' : ''));
    // C says only that it is not negative.
    return machine.markIndeterminate(1n, invented);
  };
  return (machine, operands) => {
    const values = operands.flat().map((lane, at): Argument => ({ lane, type: types[at] }));
    const printer = new Printer(machine, linkage, callee, values[roles.indexOf('stream')]?.lane);
    const result = print(machine, printer, values);
    if (result === undefined) return otherwise(machine, operands);
    for (const { watch } of printer.printed.length > 0 ? machine.promises.calls : []) {
      const { other, inaccessible } = watch.promises.effects;
      if (!((other | inaccessible) & access.write))
        undefinedBehaviour(`@${callee} breaks the memory attribute of ${watch.callee}`);
    }
    machine.promises.effects++;
    for (const each of printer.printed) machine.output.push(each);
    return [typeof result === 'bigint' ? BigInt.asUintN(elementBits(call.type), result) : result];
  };
}
