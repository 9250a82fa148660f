// Puts a known miscompile into the body of a loop over buffers. No tool does it, as an inliner would already fold some.
const trips = 70;

const stored = (type) => (type === 'i1' ? 'i8' : type);
const element = (array, type) => `${array}.at = getelementptr inbounds ${type}, ${type}* ${array}, i64 %loop.i`;

/**
 * The module with `@f` made a loop, which takes each parameter from an array and stores each result; and `--args` on
 * which every round has the input of the case. The pointers are typed, which every LLVM reads.
 */
export function inLoop(text, { args }) {
  const [whole, result, list, attributes, body] = /^define (.*) @f\((.*)\)(.*)\{\n([\s\S]*?)^\}/m.exec(text);
  const parameters = list === '' ? [] : list.split(', ').map((parameter) => parameter.split(/ (?=%)/));
  const loads = parameters.flatMap(([type, name]) => [
    element(`${name}.in`, stored(type)),
    `${name}.held = load ${stored(type)}, ${stored(type)}* ${name}.in.at`,
    `${name} = ${type === 'i1' ? 'trunc' : 'bitcast'} ${stored(type)} ${name}.held to ${type}`,
  ]);
  const [, entry = 'loop.body'] = /^(\w+):/.exec(body) ?? [];
  const arrays = [[result, '%loop.out'], ...parameters.map(([type, name]) => [type, `${name}.in`])];
  const store = (
    _,
    returned,
  ) => `%loop.result = ${result === 'i1' ? 'zext' : 'bitcast'} ${returned} to ${stored(result)}
    ${element('%loop.out', stored(result))}
    store ${stored(result)} %loop.result, ${stored(result)}* %loop.out.at
    br label %loop.latch`;
  const loop = `define void @f(${arrays.map(([type, name]) => `${stored(type)}* noalias ${name}`).join(', ')}, i64 %loop.n)${attributes}{
  loop.entry:
    br label %loop.test
  loop.test:
    %loop.i = phi i64 [0, %loop.entry], [%loop.next, %loop.latch]
    %loop.more = icmp slt i64 %loop.i, %loop.n
    br i1 %loop.more, label %${entry}, label %loop.exit
  ${entry}:
    ${loads.join('\n')}
    ${body.replace(/^\w+:/, '').replace(/\bret (.*)/, store)}
  loop.latch:
    %loop.next = add nsw i64 %loop.i, 1
    br label %loop.test
  loop.exit:
    ret void
  }`;
  const lanes = Number(/^<(\d+)/.exec(result)?.[1] ?? 1);
  const buffers = [Array(lanes).fill(0), ...args].map((value) => `[${Array(trips).fill(value).flat()}]`);
  return { text: text.replace(whole, () => loop), args: [...buffers, trips].join(', ') };
}
