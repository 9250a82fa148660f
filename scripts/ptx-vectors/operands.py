"""Seeded operands, as bit patterns: special values, the neighbourhood of ties and of range limits, and random bits."""

import re
from itertools import product
from random import Random
from typing import NamedTuple

Row = tuple[int, ...]


class Format(NamedTuple):
    exponent_bits: int
    fraction_bits: int

    @property
    def bias(self) -> int:
        return (1 << self.exponent_bits - 1) - 1

    @property
    def sign(self) -> int:
        return 1 << self.exponent_bits + self.fraction_bits

    def number(self, exponent: int, fraction: int = 0) -> int:
        """1.fraction * 2^exponent, cut to a subnormal or to the largest exponent where it does not fit."""
        biased = min(exponent, self.bias) + self.bias
        if biased < 1:
            return (1 << self.fraction_bits | fraction) >> 1 - biased
        return biased << self.fraction_bits | fraction

    def specials(self) -> list[int]:
        one, normal = self.number(0), 1 << self.fraction_bits
        infinity = self.sign - normal
        positive = [0, 1, normal, one - 1, one, infinity - 1, infinity, infinity | normal >> 1 | normal >> 2]
        return positive + [self.sign | bits for bits in [0, normal - 1, one, infinity, infinity | 1]]


FORMATS = {
    "e2m1": Format(2, 1),
    "e2m3": Format(2, 3),
    "e3m2": Format(3, 2),
    "e4m3": Format(4, 3),
    "e5m2": Format(5, 2),
    "f16": Format(5, 10),
    "bf16": Format(8, 7),
    "tf32": Format(8, 10),
    "f32": Format(8, 23),
    "f64": Format(11, 52),
}


def width_bits(name: str) -> int:
    if name.endswith("x2"):
        return 2 * width_bits(name[:-2])
    if name in FORMATS:
        return FORMATS[name].sign.bit_length()
    return 32 if name == "count" else int(name[1:])


def fraction(rng: Random, bits: int) -> int:
    """Few bits set, or nearly all, make ties and carries likely."""
    sparse = 1 << rng.randrange(bits) | rng.getrandbits(2) << bits - 2
    return rng.choice([0, rng.randrange(4), (1 << bits) - 1 - rng.randrange(4), sparse, rng.getrandbits(bits)])


def any_float(rng: Random, f: Format, exponent: int) -> int:
    return f.number(exponent, fraction(rng, f.fraction_bits)) | rng.choice([0, f.sign])


def near_tie(rng: Random, bits: int, dropped: int) -> int:
    """A number of `bits` bits that is on or beside a tie when its `dropped` low bits are rounded off."""
    if not 0 < dropped <= bits:
        return fraction(rng, bits)
    return ((fraction(rng, bits) >> dropped << dropped | 1 << dropped - 1) + rng.choice([-1, 0, 0, 1])) % (1 << bits)


def to_convert(rng: Random, f: Format, target: str, scale: int) -> list[int]:
    bits, ones = f.fraction_bits, (1 << f.fraction_bits) - 1
    values = f.specials() + [rng.getrandbits(f.sign.bit_length()) for _ in range(6 * scale)]
    if target == "int":
        limits = [f.number(exponent) for exponent in [7, 8, 15, 16, 31, 32, 63, 64]]
        values += [value for limit in limits for value in [limit - 1, limit, f.sign | limit + 1]]
        values += [sign | value for sign in [0, f.sign] for value in [f.number(-1), f.number(0, 1 << bits - 1)]]
        for _ in range(20 * scale):
            exponent = rng.choice([rng.randrange(-2, 7), rng.randrange(bits + 2)])
            values.append(f.number(exponent, near_tie(rng, bits, bits - exponent)) | rng.choice([0, f.sign]))
        return values
    to = FORMATS[target]
    least, dropped = 1 - to.bias, max(1, bits - to.fraction_bits)
    # Just under the least normal number, and around the point of overflow.
    for exponent, below in product([least - 1, to.bias], [0, 1 << dropped - 1, 1 << dropped, 2 << dropped]):
        edge = f.number(exponent, max(0, ones - below))
        values += [edge, f.sign | edge + 1]
    for _ in range(48 * scale):
        exponent = rng.choice([rng.randint(least - to.fraction_bits - 2, least), rng.randint(-4, 1), to.bias + 1])
        exponent = rng.choice([exponent, exponent, rng.randint(least, to.bias)])
        lost = bits - to.fraction_bits + max(0, least - exponent)
        values.append(f.number(exponent, near_tie(rng, bits, lost)) | rng.choice([0, f.sign]))
    return values


def float_rows(rng: Random, f: Format, count: int, scale: int) -> list[Row]:
    specials, least, bits = f.specials(), 1 - f.bias, f.fraction_bits
    one, normal = f.number(0), f.number(least)
    if count == 1:
        rows = [(value,) for value in specials + [f.number(f.bias - 1), f.number(f.bias - 1) + 1]]
    elif count == 2:
        rows = list(product(specials, specials))
    else:
        rows = [tuple(rng.choices(specials, k=count)) for _ in range(80 * scale)]
    # Products and quotients that round up to the least normal number, where `.ftz` may or may not flush.
    for a, b in [(normal, one - 1), (normal + 1, one - 2), (2 * normal - 1, one + normal), (normal + 2, one - 4)]:
        rows += [(a, b, 0)[:count], (f.sign | a, b, normal)[:count]]
    for _ in range(24 * scale):
        near, low, high = rng.randint(-4, 2), rng.randint(least - bits, least + 2), f.bias - rng.randrange(2)
        apart = rng.randint(-bits - 2, bits + 2)
        edge = rng.choice([(low, near, low), (low, low, low), (high, near, high), (least // 2, least // 2 - 1, least)])
        for exponents in [(near, near + apart, near + rng.choice([0, apart, -3 * bits])), edge]:
            rows.append(tuple(any_float(rng, f, exponent) for exponent in exponents[:count]))
    for _ in range(10 * scale):
        rows.append(tuple(rng.getrandbits(f.sign.bit_length()) for _ in range(count)))
        # Terms that cancel: b against a, or c against the product.
        x, y = rng.getrandbits(bits - 2), rng.getrandbits(bits - 2)
        rest = (one + y, f.sign | one + x + y + (x * y >> bits)) if count == 3 else (f.sign | one + x + y % 2,)
        rows.append((one + x, *rest)[:count])
    return rows


def integer_specials(name: str) -> list[int]:
    if name == "count":
        return [0, 1, 15, 16, 31, 32, 33, 63, 64, 255, 256, 260, 0xFFFFFFFF]
    top = 1 << width_bits(name) - 1
    return [0, 1, top - 1, top, 2 * top - 2, 2 * top - 1]


def any_integer(rng: Random, name: str) -> int:
    if name == "count":
        return rng.randrange(rng.choice([16, 32, 70]))
    bits = width_bits(name)
    return rng.choice([1, -1]) * rng.getrandbits(rng.choice([bits, rng.randint(1, bits)])) % (1 << bits)


def integer_rows(rng: Random, sources: tuple[str, ...], target: str, scale: int) -> list[Row]:
    rows = list(product(*map(integer_specials, sources)))
    rows = rng.sample(rows, min(len(rows), 80 * scale))
    rows += [tuple(any_integer(rng, name) for name in sources) for _ in range(20 * scale)]
    bits = width_bits(sources[0])
    if len(sources) == 1:
        limits = [sign << power for power in [7, 8, 15, 16, 31, 32] for sign in [1, -1]]
        rows += [((limit - below) % (1 << bits),) for limit in limits for below in [0, 1]]
    for precision in [8, 11, 24, 53] * 8 * scale if target == "float" else []:
        if precision < bits:
            top = rng.randrange(precision, min(bits, 17) if precision == 11 else bits)
            value = 1 << top | near_tie(rng, top, top + 1 - precision)
            rows.append((rng.choice([1, 1, -1]) * value % (1 << bits),))
    return rows


def other_operand(rng: Random, name: str) -> int:
    """For an operand whose type is not that of the first."""
    if name not in FORMATS:
        return rng.choice(integer_specials(name))
    f = FORMATS[name]
    return rng.choice(f.specials()) if rng.random() < 0.2 else any_float(rng, f, rng.randint(-26, 20))


def table_name(sources: tuple[str, ...], target: str) -> str:
    """Forms share their operands whatever the signedness, which lets their results compress."""
    return " ".join(re.sub(r"^[su]", "b", name) for name in sources) + (f" to {target}" if target else "")


def rows_for(sources: tuple[str, ...], target: str, scale: int) -> list[Row]:
    rng = Random(table_name(sources, target))
    first = sources[0]
    if first.endswith("x2"):
        lows = rows_for(tuple(name.removesuffix("x2") for name in sources), target, scale)
        # A rotation gives each lane every case, and makes the lanes differ.
        shift = width_bits(first) // 2
        return [
            tuple(low | high << shift if name == first else low for name, low, high in zip(sources, row, lows[i - 5]))
            for i, row in enumerate(lows)
        ]
    if first in ["e4m3", "e5m2"]:
        return [(bits,) for bits in range(256)]
    if first not in FORMATS:
        return list(dict.fromkeys(integer_rows(rng, sources, target, scale)))
    if target:
        values = list(dict.fromkeys(to_convert(rng, FORMATS[first], target, scale)))
        return [(value, values[i - 5])[: len(sources)] for i, value in enumerate(values)]
    rows = dict.fromkeys(float_rows(rng, FORMATS[first], sources.count(first), scale))
    return [row + tuple(other_operand(rng, name) for name in sources[len(row) :]) for row in rows]
