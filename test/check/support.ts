import { compare } from '../../src/api/library.ts';

export const judged = (before, after, options = {}) => compare(before, after, options).results[0];

export const binary = (body, declarations = '') =>
  `define half @f(half %a, half %b) {\n${body}\nret half %r\n}\n${declarations}`;

/** A loop of `trips` trips, then `last` on the two arguments. An `i128` keeps the batch engine from running it. */
export const longLoop = (trips, last, counter = 'i32') =>
  binary(`entry:
    br label %loop
  loop:
    %i = phi ${counter} [0, %entry], [%next, %loop]
    %x = phi half [%a, %entry], [%y, %loop]
    %y = fneg half %x
    %next = add ${counter} %i, 1
    %done = icmp eq ${counter} %next, ${trips}
    br i1 %done, label %exit, label %loop
  exit:
    %r = ${last} half %y, %b`);

/** `rare` gives %x for one value of the bits of %a under `mask`; otherwise `usual` gives %y. */
export const mostly = (usual, rare, mask = 1023) =>
  binary(
    `%frozen = freeze half %a
    %bits = bitcast half %frozen to i16
    %low = and i16 %bits, ${mask}
    %is = icmp eq i16 %low, ${0x123 & mask}
    br i1 %is, label %rare, label %usual
  rare:
    ${rare}
    br label %exit
  usual:
    ${usual}
    br label %exit
  exit:
    %r = phi half [%x, %rare], [%y, %usual]`,
    'declare void @helper()',
  );
