import type { Random } from 'fast-check';
import { isNumber, memberCount, memberOf, type NumberType, type Type } from '../../../interp/ir/types.ts';
import { aggregate, type Bits, poison, undef, type Value, zero } from '../../../interp/ir/values.ts';
import { chance, pick } from '../../random.ts';
import { drawBits, relatedBits } from './numbers.ts';
import type { Profile } from './profile.ts';
import { times } from './weights.ts';

/** Draws the constants of one program, some of them from those that it already has. */
export class Constants {
  private readonly random: Random;
  private readonly profile: Profile;
  private readonly drawn: Bits[] = [];

  constructor(random: Random, profile: Profile) {
    this.random = random;
    this.profile = profile;
  }

  draw(type: Type): Value {
    const { random } = this;
    if (isNumber(type)) return this.number(type);
    if (chance(random, 8)) return zero(type);
    const splat = type.kind === 'vector' && chance(random, 60) ? this.draw(type.element) : undefined;
    const members = times(memberCount(type), (index) => splat ?? this.draw(memberOf(type, index) ?? type));
    const hole = members.length > 1 && type.kind === 'vector' ? this.hole(type.element) : undefined;
    if (hole) members[random.nextInt(0, members.length - 1)] = hole;
    return aggregate(type, members);
  }

  /** Now and then `undef` or `poison`, if the program may have them. */
  hole(type: Type): Value | undefined {
    const { features } = this.profile;
    if (features.has('undef') && chance(this.random, 50)) return undef(type);
    return features.has('poison') && chance(this.random, 40) ? poison(type) : undefined;
  }

  private number(type: NumberType): Bits {
    const { random, drawn } = this;
    const earlier = drawn.length > 0 && chance(random, 35) ? pick(random, drawn) : undefined;
    const bits =
      earlier?.type.kind === type.kind ? relatedBits(random, earlier, type) : drawBits(random, this.profile, type);
    const value: Bits = { kind: 'bits', type, bits };
    drawn.push(value);
    return value;
  }
}
