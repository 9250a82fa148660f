// Puts a known miscompile into the body of a loop over buffers.
import { execFileSync } from 'node:child_process';

const trips = 70;

/**
 * The text of `@loop`, which gives `@f` an element of one array for each parameter and stores its results, with `@f`
 * inlined; and `--args` on which each round has the input of the case.
 */
export function inLoop(text, { args }, opt) {
  const [, result, list] = /^define (.*) @f\((.*)\)/m.exec(text);
  const types = list === '' ? [] : list.split(', ').map((parameter) => parameter.replace(/ %\w+$/, ''));
  const stored = (type) => (type === 'i1' ? 'i8' : type);
  const element = (name, type) => `%${name}.at = getelementptr inbounds ${type}, ${type}* %${name}, i64 %i`;
  const loads = types.flatMap((type, at) => [
    element(`in${at}`, stored(type)),
    `%l${at} = load ${stored(type)}, ${stored(type)}* %in${at}.at`,
    `%x${at} = ${type === 'i1' ? 'trunc' : 'bitcast'} ${stored(type)} %l${at} to ${type}`,
  ]);
  const pointers = [result, ...types].map(
    (type, at) => `${stored(type)}* noalias %${at === 0 ? 'out' : `in${at - 1}`}`,
  );
  const module = `${text.replace(/^define (.* @f\(.*\))/m, 'define internal $1 alwaysinline')}
    define void @loop(${pointers.join(', ')}, i64 %n) {
    entry:
      br label %test
    test:
      %i = phi i64 [0, %entry], [%next, %body]
      %more = icmp slt i64 %i, %n
      br i1 %more, label %body, label %exit
    body:
      ${loads.join('\n')}
      %r = call ${result} @f(${types.map((type, at) => `${type} %x${at}`).join(', ')})
      %s = ${result === 'i1' ? 'zext' : 'bitcast'} ${result} %r to ${stored(result)}
      ${element('out', stored(result))}
      store ${stored(result)} %s, ${stored(result)}* %out.at
      %next = add nsw i64 %i, 1
      br label %test
    exit:
      ret void
    }`;
  const lanes = Number(/^<(\d+)/.exec(result)?.[1] ?? 1);
  const buffers = [Array(lanes).fill(0), ...args].map((value) => `[${Array(trips).fill(value).flat()}]`);
  return {
    text: execFileSync(opt, ['-S', '-passes=always-inline'], { input: module, encoding: 'utf8' }),
    args: [...buffers, trips].join(', '),
  };
}
