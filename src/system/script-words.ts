/** The words of commands and scripts that may name files. Nothing is run, so a path that a script computes is not found. */
export interface ScriptWords {
  /** What may be a program on the PATH, or a file. */
  readonly commands: string[];
  /** What may only be a file. */
  readonly paths: string[];
  /** What it writes to. */
  readonly outputs: string[];
  /** The folders that it changes to. */
  readonly folders: string[];
  /** The environment, with what it assigns. */
  readonly variables: Record<string, string | undefined>;
}

const noWords = (variables: ScriptWords['variables']): ScriptWords => ({
  commands: [],
  paths: [],
  outputs: [],
  folders: [],
  variables: { ...variables },
});

const shellToken = /[\d&]?>[>|]?|[|;&()<`\n]|(?:"[^"]*"|'[^']*'|\\.|[^\s|;&()<>`"'\\])+/gs;
const ownFolder = /\$\(dirname [^)]*\)|\$\{0%\/\*\}/g;
const outputFlag = /^(?:--?(?:\w+-)*(?:o|out|output|log|logfile)(?:-file)?|of)(?:=|$)/;
/** A quoted word may be a command itself, as after `sh -c`. */
const deepestQuoting = 3;

function expanded(token: string, variables: ScriptWords['variables']): string {
  return token
    .replace(/^~(?=\/)/, '$HOME')
    .replace(/"([^"]*)"|'([^']*)'|\\(.)/gs, '$1$2$3')
    .replace(
      /\$(\w+)|\$\{(\w+)(?::?[-=]([^}]*))?\}/g,
      (_, bare, name, fallback) => variables[bare ?? name] || fallback || '',
    );
}

function addShellWords(words: ScriptWords, text: string, depth: number): void {
  let [previous, isWriter] = ['', false];
  for (const token of text.match(shellToken) ?? []) {
    const word = expanded(token, words.variables);
    const [, variable, value] = word.match(/^([A-Za-z_]\w*)=(.*)/s) ?? [];
    if (variable) words.variables[variable] = value;
    if (previous === 'cd') words.folders.push(word);
    const isTarget = isWriter || /^[\d&]?>/.test(previous) || (outputFlag.test(previous) && !previous.includes('='));
    if (/^[|;&()`\n]$/.test(token)) isWriter = false;
    else if (isTarget) words.outputs.push(word);
    else if (outputFlag.test(word)) words.outputs.push(word.replace(outputFlag, ''));
    else {
      words.commands.push(word, ...word.split(/[=,@]/));
      // A value may be glued to a short flag, or to the last of several: `-fx.sed`, `-Efx.sed`.
      if (/^-\w/.test(word)) words.paths.push(word.slice(2), word.slice(3), word.slice(4));
      if (previous === '-m') words.paths.push(...['.py', '/__main__.py'].map((end) => word.replaceAll('.', '/') + end));
      if (previous === 'node') words.paths.push(`${word}.js`, `${word}/index.js`);
      if (/[\s|;&]/.test(word) && depth < deepestQuoting) addShellWords(words, value ?? word, depth + 1);
    }
    isWriter ||= word === 'tee' || word === 'touch';
    previous = token;
  }
}

/** `folder` is where the script lies. */
export function shellWords(text: string, folder: string, variables: ScriptWords['variables']): ScriptWords {
  const words = noWords({ ...variables, halfcheck_folder: folder });
  const code = text
    .replace(/^\s*#.*/gm, '')
    .replace(ownFolder, () => '$halfcheck_folder')
    .replace(/\$\(pwd\)|`pwd`/g, '.');
  addShellWords(words, code.replaceAll('\\\n', ' '), 0);
  return words;
}

/** For any other language: its strings, the programs that start its calls, and the modules that it imports. */
export function sourceWords(text: string, variables: ScriptWords['variables']): ScriptWords {
  const words = noWords(variables);
  for (const [, opener, , string] of text.matchAll(/([([]\s*)?(["'`])((?:(?!\2).){1,1000})\2/g)) {
    words.paths.push(string, ...string.split(/[\s=]/));
    if (string.startsWith('.')) words.paths.push(...['.js', '.json', '/index.js'].map((end) => string + end));
    if (opener) words.commands.push(string.split(' ')[0]);
  }
  for (const [, name] of text.matchAll(/^\s*(?:from|import) +\.*([\w.]+)/gm))
    words.paths.push(`${name.replaceAll('.', '/')}.py`);
  const writes = /\b(?:write|append)File(?:Sync)?\(\s*["'`]([^"'`]+)|\bopen\(\s*["']([^"']+)["'],\s*["'][wa]/g;
  for (const [, first, second] of text.matchAll(writes)) words.outputs.push(first ?? second);
  return words;
}
