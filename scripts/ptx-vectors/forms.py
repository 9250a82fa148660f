"""The instruction forms to record. Modifiers are combined freely here, and ptxas decides which combinations exist."""

from itertools import product
from typing import Iterator, NamedTuple


class Form(NamedTuple):
    """PTX that computes the register d from a, b, c and e. It may use t (as wide as d), lo, hi, p and q."""

    code: str
    result: str
    sources: tuple[str, ...]
    # The type that the operands should be hard to convert to.
    target: str = ""


SCALARS = ["f16", "bf16", "f32", "f64"]
FLOATS = ["f16", "f16x2", "bf16", "bf16x2", "f32", "f64"]
INTEGERS = ["s16", "u16", "s32", "u32", "s64", "u64"]
BITS = ["b16", "b32", "b64"]
FP8 = ["e4m3x2", "e5m2x2"]
ROUNDINGS = "|rn|rz|rm|rp"
TO_INTEGRAL = "rni|rzi|rmi|rpi"
ORDERINGS = "eq|ne|lt|le|gt|ge"
ON_FLOATS = f"{ORDERINGS}|equ|neu|ltu|leu|gtu|geu|num|nan"

TRUTH = "selp.b16 d, 1, 0, p"
BOTH = "selp.b16 lo, 1, 0, p; selp.b16 hi, 2, 0, q; or.b16 d, lo, hi"


def opcodes(*parts: str) -> list[str]:
    """Every opcode with one of the `|` alternatives of each part. An empty alternative leaves the part out."""
    return [".".join(filter(None, words)) for words in product(*(part.split("|") for part in parts))]


def plain(names: list[str], result: str, *sources: str, target: str = "") -> Iterator[Form]:
    for name in names:
        yield Form(f"{name} d, {', '.join('abce'[: len(sources)])}", result, sources, target)


def float_arithmetic() -> Iterator[Form]:
    for t in FLOATS:
        yield from plain(opcodes("add|sub|mul", ROUNDINGS, "|ftz", "|sat", t), t, t, t)
        yield from plain(opcodes("fma", ROUNDINGS, "|ftz", "|sat|relu", t), t, t, t, t)
        yield from plain(opcodes("mad", "rn|rz", "|ftz.sat", t), t, t, t, t)
        yield from plain(opcodes("div", f"{ROUNDINGS}|approx|full", "|ftz", t), t, t, t)
        yield from plain(opcodes("rcp|sqrt", f"{ROUNDINGS}|approx", "|ftz", t), t, t)
        yield from plain(opcodes("rsqrt|sin|cos|tanh|ex2|lg2", "approx", "|ftz", t), t, t)
        yield from plain(opcodes("neg|abs", "|ftz", t), t, t)
        yield from plain(opcodes("copysign", t), t, t, t)
        yield from plain(opcodes("min|max", "|ftz", "|NaN", "|xorsign.abs", t), t, t, t)
        for mul, add in [("mul", "add"), ("mul", "sub"), ("mul.rn", "add"), ("mul", "add.rn")]:
            yield Form(f"{mul}.{t} t, a, b; {add}.{t} d, t, c", t, (t, t, t))
        yield Form(f"mul.{t} t, a, b; neg.{t} t, t; add.{t} d, t, c", t, (t, t, t))
        yield Form(f"mul.{t} t, a, b; sub.{t} d, c, t", t, (t, t, t))
        yield Form(f"mul.{t} t, a, b; add.sat.{t} d, t, c", t, (t, t, t))
        yield Form(f"mul.ftz.{t} t, a, b; add.ftz.{t} d, t, c", t, (t, t, t))


def newer_arithmetic() -> Iterator[Form]:
    for t in ["f16", "bf16"]:
        yield from plain(opcodes("add|sub", ROUNDINGS, "|sat", "f32", t), "f32", t, "f32")
        yield from plain(opcodes("fma", ROUNDINGS, "|sat", "f32", t), "f32", t, t, "f32")
    yield from plain(opcodes("add|sub|mul", ROUNDINGS, "|ftz", "f32x2"), "f32x2", "f32x2", "f32x2")
    yield from plain(opcodes("fma", ROUNDINGS, "|ftz", "f32x2"), "f32x2", "f32x2", "f32x2", "f32x2")
    yield from plain(opcodes("min|max", "|ftz", "|NaN", "|abs", "f32"), "f32", "f32", "f32", "f32")


def conversions() -> Iterator[Form]:
    integers = ["s8", "u8", *INTEGERS]
    for source in SCALARS:
        for t in SCALARS:
            names = opcodes("cvt", f"{ROUNDINGS}|{TO_INTEGRAL}", "|ftz", "|sat|relu", "|satfinite", t, source)
            yield from plain(names, t, source, target="int" if t == source else t)
        for t in integers:
            names = opcodes("cvt", TO_INTEGRAL, "|ftz", t, source) + opcodes("cvt.rzi.sat", t, source)
            yield from plain(names, t, source, target="int")
    for source in integers:
        for t in SCALARS:
            names = opcodes("cvt", ROUNDINGS, t, source) + opcodes("cvt.rn", "ftz|sat", t, source)
            yield from plain(names, t, source, target="float")
        for t in integers:
            yield from plain(opcodes("cvt", "|sat", t, source), t, source)
            # A register that is wider than the type is cut as a source, and extended as a result.
            yield from plain(opcodes("cvt", t, source), "b64", "b64")
    for t in ["f16x2", "bf16x2", *FP8]:
        names = opcodes("cvt", ROUNDINGS, "|relu", "|satfinite", t, "f32")
        yield from plain(names, t, "f32", "f32", target=t[:-2])
    for t in FP8:
        for pair in ["f16x2", "bf16x2"]:
            yield from plain(opcodes("cvt.rn.satfinite", "|relu", t, pair), t, pair, target=t[:-2])
            yield from plain(opcodes("cvt.rn", "|relu", pair, t), pair, t)


def other_conversions() -> Iterator[Form]:
    """A source of type e4m3x2 takes every byte, so it serves for the other small formats too."""
    for t in ["e2m3x2", "e3m2x2"]:
        yield from plain(opcodes("cvt.rn.satfinite", "|relu", t, "f32"), "b16", "f32", "f32", target=t[:-2])
        for name in opcodes("cvt.rn", "|relu", "f16x2", t):
            yield Form(f"and.b16 lo, a, 0x3f3f; {name} d, lo", "f16x2", ("e4m3x2",))
    for name in opcodes("cvt.rn.satfinite", "|relu", "e2m1x2.f32"):
        yield Form(f".reg .b8 n; {name} n, a, b; cvt.u16.u8 d, n", "b16", ("f32", "f32"), "e2m1")
    for name in opcodes("cvt.rn", "|relu", "f16x2.e2m1x2"):
        yield Form(f".reg .b8 n; cvt.u8.u16 n, a; {name} d, n", "f16x2", ("e4m3x2",))
    for name in opcodes("cvt", "rz|rp", "|satfinite", "ue8m0x2"):
        yield from plain([f"{name}.f32"], "b16", "f32", "f32", target="bf16")
        yield from plain([f"{name}.bf16x2"], "b16", "bf16x2")
    yield from plain(["cvt.rn.bf16x2.ue8m0x2"], "bf16x2", "e4m3x2")
    yield from plain(opcodes("cvt", "rna|rn|rz", "|relu", "|satfinite", "tf32.f32"), "b32", "f32", target="tf32")
    yield from plain(opcodes("cvt.pack.sat", "u16|s16", "s32"), "b32", "s32", "s32")
    yield from plain(opcodes("cvt.pack.sat", "u8|s8|u4|s4|u2|s2", "s32.b32"), "b32", "s32", "s32", "b32")


def comparisons() -> Iterator[Form]:
    for t in FLOATS + INTEGERS + BITS:
        tests = ON_FLOATS if t in FLOATS else f"{ORDERINGS}|lo|ls|hi|hs"
        # A scalar half has no second result.
        results, read = ("p", TRUTH) if t in ["f16", "bf16"] else ("p|q", BOTH)
        for name in opcodes("setp", tests, "|ftz", t):
            yield Form(f"{name} {results}, a, b; {read}", "b16", (t, t))
        for name, third in product(opcodes("setp.lt", "and|or|xor", t), ["q", "!q"]):
            yield Form(f"setp.lt.s16 q, c, 0; {name} {results}, a, b, {third}; {read}", "b16", (t, t, "s16"))
        for result in ["u16", "s16", "u32", "s32", *FLOATS]:
            yield from plain(opcodes("set", "eq|ltu|ge", "|ftz", result, t), result, t, t)
        for name in opcodes("set.ne", "and|or|xor", "u32", t):
            yield Form(f"setp.lt.s16 q, c, 0; {name} d, a, b, q", "u32", (t, t, "s16"))
        yield Form(f"setp.lt.s16 p, c, 0; selp.{t} d, a, b, p", t, (t, t, "s16"))
        for name in opcodes("testp", "finite|infinite|number|notanumber|normal|subnormal", t):
            yield Form(f"{name} p, a; {TRUTH}", "b16", (t,))


def integer_arithmetic() -> Iterator[Form]:
    for t in [*INTEGERS, "s16x2", "u16x2"]:
        yield from plain(opcodes("add|sub", "|sat", t) + opcodes("min|max", "|relu", t), t, t, t)
    for t in INTEGERS:
        yield from plain(opcodes("mul.lo|mul.hi|div|rem", t), t, t, t)
        yield from plain(opcodes("mad", "lo|hi", "|sat", t), t, t, t, t)
        yield from plain(opcodes("neg|abs", t), t, t)
        if not t.endswith("64"):
            wide = f"{t[0]}{2 * int(t[1:])}"
            yield from plain([f"mul.wide.{t}"], wide, t, t)
            yield from plain([f"mad.wide.{t}"], wide, t, t, wide)
        for name in opcodes("add.cc|addc.cc|addc|sub.cc|subc.cc|subc|mad.lo.cc|mad.hi.cc", t) + opcodes(
            "madc", "lo|hi", "|cc", t
        ):
            operands = "a, b, c" if name.startswith("mad") else "a, b"
            # The flag is set and read by both kinds of instruction, as a borrow need not be stored as a carry is.
            for kind in ["add", "sub"]:
                before = f"{kind}.cc.{t} t, c, a"
                yield Form(f"{before}; {name} d, {operands}", t, (t, t, t))
                yield Form(f"{before}; {name} t, {operands}; {kind}c.{t} d, 0, 0", t, (t, t, t))


def bit_operations() -> Iterator[Form]:
    for t in BITS:
        yield from plain(opcodes("and|or|xor", t), t, t, t)
        yield from plain(opcodes("not|cnot|brev", t), t, t)
        yield from plain(opcodes("popc|clz", t), "u32", t)
        yield from plain([f"bfi.{t}"], t, t, t, "count", "count")
    for name in ["and.pred p, p, q", "or.pred p, p, q", "xor.pred p, p, q", "not.pred p, q", "mov.pred p, q"]:
        yield Form(f"setp.lt.s16 p, a, 0; setp.lt.s16 q, b, 0; {name}; {TRUTH}", "b16", ("s16", "s16"))
    for t in BITS + INTEGERS:
        yield from plain(opcodes("shl|shr|szext.wrap|szext.clamp", t), t, t, "count")
        for name, amount in product(opcodes("shl|shr", t), [0, 5, 16, 32, 70]):
            yield Form(f"{name} d, a, {amount}", t, (t,))
        yield from plain([f"bfe.{t}"], t, t, "count", "count")
        yield from plain(opcodes("bfind", "|shiftamt", t), "u32", t)
    yield from plain(opcodes("shf", "l|r", "wrap|clamp", "b32"), "b32", "b32", "b32", "count")
    yield from plain(opcodes("bmsk", "wrap|clamp", "b32"), "b32", "count", "count")
    yield from plain(["prmt.b32"], "b32", "b32", "b32", "b32")
    for selector in ["0x7610", "0x0123", "0x9a4f"]:
        yield Form(f"prmt.b32 d, a, b, {selector}", "b32", ("b32", "b32"))
    for table in ["0x00", "0x1a", "0x96", "0xca", "0xe8"]:
        yield Form(f"lop3.b32 d, a, b, c, {table}", "b32", ("b32", "b32", "b32"))


def moves() -> Iterator[Form]:
    yield Form("mov.b32 d, {a, b}", "b32", ("b16", "b16"))
    yield Form("mov.b64 d, {a, b}", "b64", ("b32", "b32"))
    yield Form("mov.b64 d, {a, b, c, e}", "b64", ("b16", "b16", "b16", "b16"))
    yield Form("mov.b32 {lo, hi}, a; sub.s16 d, hi, lo", "b16", ("b32",))
    for t, literal in product(["f32", "f64"], ["0f3EAAAAAB", "0d3FD5555555555555"]):
        yield Form(f"mul.rn.{t} d, a, {literal}", t, (t,))
    for t in ["s8", "u8", "b8", *INTEGERS, *BITS]:
        yield Form(f".local .align 8 .b8 m[8]; st.local.b64 [m], a; ld.local.{t} d, [m]", "b64", ("b64",))


def candidates() -> list[Form]:
    groups = [float_arithmetic, conversions, comparisons, integer_arithmetic, bit_operations, moves]
    groups += [newer_arithmetic, other_conversions]
    return list(dict.fromkeys(form for group in groups for form in group()))
