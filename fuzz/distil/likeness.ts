/** Equal for two printed functions with the same instructions, whatever their names and the order of their parameters. */
export function likenessOf(text: string): string {
  const numbers = new Map<string, number>();
  const body = text.split('\n').filter((line) => line.startsWith(' '));
  return body.join('\n').replace(/%[-\w$.]+/g, (name) => {
    if (!numbers.has(name)) numbers.set(name, numbers.size);
    return `%${numbers.get(name)}`;
  });
}
