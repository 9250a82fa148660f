import type { Attribute } from '../../../interp/ir/attributes.ts';
import { elementOf, formatOf, type Type, withElement } from '../../../interp/ir/types.ts';
import type { Value } from '../../../interp/ir/values.ts';
import { FunctionWriter, type Unit } from './body.ts';
import { compare, convert } from './emit.ts';
import { kindOf, type Piece } from './piece.ts';

const excludedClasses = [
  'nan',
  'nan',
  'inf',
  'nan inf',
  'zero',
  'nzero',
  'pzero',
  'sub',
  'snan',
  'ninf',
  'pinf',
  'ninf nnorm nsub nzero',
];

/** A piece that makes the type within the budget, if one is found. */
export type PieceSource = (draft: Draft, type: Type, budget: number) => Piece | undefined;

/**
 * Writes a function from its result backwards: a piece asks for its operands, and each of those is another piece or,
 * once the budget of instructions is spent, a leaf.
 */
export class Draft extends FunctionWriter {
  private readonly drawPiece: PieceSource;
  private budget: number;
  private constantLeaves = false;
  private readonly parameterLimit: number;

  constructor(unit: Unit, budget: number, drawPiece: PieceSource) {
    super(unit);
    this.drawPiece = drawPiece;
    this.budget = budget;
    // With few inputs operands are shared more, and the search can try a larger part of all inputs.
    this.parameterLimit = this.profile.long ? this.between(3, 6) : this.between(1, 3);
  }

  /** A draft of another function of the same program. */
  sibling(budget: number): Draft {
    return new Draft(this.unit, budget, this.drawPiece);
  }

  /** A value that takes all that is left of the budget. */
  rest(type: Type): Value {
    for (let attempts = 0; attempts < 6 && this.budget > 0; attempts++) {
      const piece = this.drawPiece(this, type, this.budget);
      if (!piece) break;
      // A piece that declines still pays a little, which bounds the work when most operations are forbidden.
      this.budget -= piece.cost;
      const made = this.attempt(() => piece.emit(this, type));
      if (made) return made;
      if (attempts < 3) this.budget += piece.cost;
    }
    return this.leaf(type);
  }

  /** A value that takes a random share of the budget. */
  value(type: Type): Value {
    if (this.budget <= 0) return this.leaf(type);
    const kept = this.between(0, this.budget);
    this.budget -= kept;
    const value = this.rest(type);
    this.budget += kept;
    return value;
  }

  /** A value or a constant. */
  operand(type: Type): Value {
    return this.chance(this.profile.long ? 25 : 45) ? this.constant(type) : this.value(type);
  }

  constant(type: Type): Value {
    return this.unit.constants.draw(type);
  }

  /** Writes an expression whose leaves are all constants, with at most this many instructions in its operands. */
  folded(budget: number, write: () => Value): Value {
    const outer = [this.budget, this.constantLeaves] as const;
    [this.budget, this.constantLeaves] = [budget, true];
    const value = this.attempt(write);
    [this.budget, this.constantLeaves] = outer;
    return value ?? this.decline();
  }

  /** A parameter or an earlier result, converted if need be. */
  leaf(type: Type): Value {
    if (this.constantLeaves) return this.constant(type);
    const full = this.parameters.length >= this.parameterLimit;
    if (full || this.chance(25)) {
      const results = this.chance(this.profile.long ? 60 : 25)
        ? this.scope.filter((value) => value.type.text === type.text)
        : [];
      const known =
        results.length > 0 ? results : this.findParameters((parameter) => parameter.type.text === type.text);
      if (known.length > 0) return this.pick(known);
    }
    const derived = kindOf(type) !== 'aggregate' && this.attempt(() => this.derivedLeaf(type, full));
    return derived || this.input(type);
  }

  /** A parameter, old or new, which is never poison by the program's own doing. */
  source(type: Type): Value {
    const known = this.findParameters((parameter) => parameter.type.text === type.text);
    return known.length > 0 && this.chance(70) ? this.pick(known) : this.input(type);
  }

  /** A new parameter. */
  input(type: Type): Value {
    const attributes: Attribute[] = [];
    if (this.has('attributes') && this.chance(40)) attributes.push({ name: 'noundef' });
    else if (this.has('attributes') && formatOf(type) && this.profile.llvmVersion >= 19 && this.chance(70)) {
      attributes.push(this.classAttribute());
    }
    return this.parameter(type, attributes);
  }

  classAttribute(): Attribute {
    return { name: 'nofpclass', argument: this.pick(excludedClasses) };
  }

  /** The float and integer types in play, in the shape of another type. */
  floatLike(shape: Type): Type {
    return withElement(shape, this.pick(this.profile.floats));
  }

  narrowLike(shape: Type): Type {
    return withElement(shape, this.profile.narrow);
  }

  integerLike(shape: Type): Type {
    return withElement(shape, this.pick(this.profile.integers));
  }

  /** Ties a leaf to the 16-bit inputs, which keeps programs about them and their parameters few. */
  private derivedLeaf(type: Type, full: boolean): Value | undefined {
    if (elementOf(type) === this.profile.narrow) return undefined;
    const narrow = this.narrowLike(type);
    const kind = kindOf(type);
    if (kind === 'bool') return this.chance(65) ? compare(this, this.leaf(narrow), this.constant(narrow)) : undefined;
    const percent = full && this.profile.long ? 85 : kind === 'float' ? 25 : 5;
    return this.chance(percent) ? convert(this, this.leaf(narrow), type) : undefined;
  }
}
