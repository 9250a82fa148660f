/** Text that is already HTML. Only `html` and `ownCode` make it. */
class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

export type { Markup };

/** `false` and `undefined` give nothing, so that a part can be conditional. */
export type Content = Markup | string | number | false | undefined | readonly Content[];

function render(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(render).join('');
  if (content === false || content === undefined) return '';
  return String(content)
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/[^\P{Cc}\n\t]/gu, '\ufffd');
}

/** Escapes all that is put into it, for an element's text or a quoted attribute. The template's indentation is dropped. */
export function html(parts: TemplateStringsArray, ...contents: readonly Content[]): Markup {
  return new Markup(parts.map((part, index) => part.replace(/\n\s+/g, '\n') + render(contents[index])).join(''));
}

/** For the page's style sheet and script, which hold nothing from a run. */
export const ownCode = (source: string): Markup => new Markup(source);

export const figure = (count: number): string => count.toLocaleString('en-US');

/** A list of terms. Those without a value are left out. */
export function facts(entries: readonly (readonly [term: Content, value: Content])[], kind = ''): Markup {
  const given = entries.filter(([, value]) => value !== undefined && value !== false);
  return html`<dl class="facts ${kind}">${given.map(([term, value]) => html`<div><dt>${term}</dt><dd>${value}</dd></div>`)}</dl>`;
}
