import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Run } from '../../src/campaign/run.ts';
import { summaryOf } from '../../src/campaign/summary.ts';
import { html } from '../../src/report/html/markup.ts';
import { reportPage } from '../../src/report/html/page.ts';
import { describeTime } from '../../src/report/html/timeline.ts';
import { describeRun } from '../../src/report/run.ts';
import { findExecutable } from '../../src/system/executables.ts';
import { expectRefusal, halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { needTools } from '../support/environment.ts';
import { crashIn, exampleIn, fuzzInto, withExamples, withOnly } from './runs.ts';

const file = scratchFiles();
let run: Run;
let stdout: string;

beforeAll(async () => {
  ({ run, stdout } = await fuzzInto(file('run')));
});

test('the tag escapes text, and not its own results', () => {
  const inner = html`<b title="${`"'`}">${['<', '&', 0, false, undefined, '\0\t']}</b>`;
  expect(html`<p>${inner}</p>`.source).toBe('<p><b title="&#34;&#39;">&#60;&#38;0\ufffd\t</b></p>');
  expect(html`${{ source: '<b>' }}`.source).not.toContain('<');
});

test('times carry into the next unit', () => {
  expect([0, 59.99, 119.7, 3599.6, 28_830].map(describeTime)).toEqual([
    '0.0 s',
    '1 min 0 s',
    '2 min 0 s',
    '1 h 0 min',
    '8 h 1 min',
  ]);
});

test('fuzz, merge and report each write the page', async () => {
  expect(stdout.trimEnd().split('\n').at(-1)).toContain(file('run/report.html'));
  const written = readFileSync(file('run/report.html'), 'utf8');
  expect(await halfcheck(['report', file('run')])).toMatchObject({ code: 0, stdout: `${file('run/report.html')}\n` });
  const out = file('site/index.html');
  expect(await halfcheckJson(['report', file('run'), '--out', out])).toMatchObject({ code: 0, report: out });
  expect(readFileSync(out, 'utf8')).toBe(written.replaceAll('href="findings/', 'href="../run/findings/'));
  await halfcheck(['merge', file('run'), '--out', file('merged')]);
  expect(readFileSync(file('merged/report.html'), 'utf8')).toContain(file('merged/findings'));
});

test('report refuses what is no run, and a page that cannot be written', async () => {
  expectRefusal(await halfcheck(['report', file('absent')]), 2, /not a run folder/);
  expectRefusal(await halfcheck(['report', file('run'), '--out', file('run')]), 2, /folder|directory/);
});

test.for([
  [{ programs: 6, proved: 2, passed: 3, undecided: 1 }, 'No findings in 5 checked programs'],
  [{ programs: 9, proved: 2, passed: 3, undecided: 4 }, 'Too little was checked: no findings in 5 programs'],
  [{ programs: 9, unchanged: 9 }, 'Nothing was checked: every program was left unchanged'],
  [{ programs: 9, unchanged: 1, unsupported: 8 }, 'Nothing was checked: no program was proved or passed'],
  [{}, 'Nothing was checked: no program was proved or passed'],
])('without findings, %o is told as it is', ([totals, words]) => {
  const page = reportPage(withOnly(run, totals), 'run');
  expect(page).toContain(words);
  expect(page).not.toMatch(/NaN|Infinity|undefined|id="findings"/);
});

test('a run without findings still says what weakens it', () => {
  const subject = { kind: 'llc', tool: 'llc', triple: 'nvptx64-nvidia-cuda', flags: [], timeoutMs: 1 };
  const options = { ...run.options, subject, detail: 'end-to-end', ignore: ['nan-bits'], without: ['loops'] };
  const shards = [{ index: 1, of: 4, done: 5 }];
  const page = reportPage({ ...withOnly(run, { programs: 5, passed: 5 }), options, shards }, 'run');
  for (const words of [
    'on a GPU',
    'a later pass can hide',
    'dropped: nan-bits',
    'without: loops',
    'lacks 3 of',
    '20 programs short',
  ])
    expect(page).toContain(words);
});

describe('in Chromium', () => {
  let browser: Browser | undefined;
  afterAll(() => browser?.close());

  /** At a small phone's width. The test fails if the page logs anything or fetches anything. */
  async function open(context, shown, options = {}) {
    needTools(context, 'chromium');
    browser ??= await chromium.launch({ executablePath: findExecutable('chromium') });
    const page = await browser.newPage({ viewport: { width: 320, height: 700 }, ...options });
    const url = pathToFileURL(file('page.html', reportPage(shown, file('run')))).href;
    const events = [];
    page.on('console', (message) => events.push(message.text()));
    page.on('pageerror', (error) => events.push(error.message));
    page.on('request', (request) => events.push(request.url()));
    context.onTestFinished(async () => {
      await page.close();
      expect(events).toEqual([url]);
    });
    await page.goto(url);
    return page;
  }

  const overflowOf = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

  test('a finding can be read without script, in the dark', async (context) => {
    const page = await open(context, run, { javaScriptEnabled: false, colorScheme: 'dark' });
    const card = page.locator('.group').first();
    expect(await card.locator('del').first().innerText()).toMatch(/@llvm\.fma\.\w*f16/);
    expect((await card.locator('ins').allInnerTexts()).join()).toMatch(/@llvm\.fma\.\w*f32/);
    expect(await card.locator('tr:has(.parts) code').allInnerTexts()).toEqual([
      expect.stringContaining('@llvm.fma'),
      expect.stringContaining('fptrunc'),
    ]);
    expect(await card.locator('.replay code').innerText()).toMatch(/check .*before\.ll/);
    expect(await page.locator('#controls').isVisible()).toBe(false);
    const background = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(Math.max(...background.match(/\d+/g).map(Number))).toBeLessThan(64);
    expect(await overflowOf(page)).toBe(0);
  });

  test('the number line puts the exact value between the midpoint and the right result', async (context) => {
    const example = exampleIn(run);
    const sides = ['lower', 'upper'].map((right) => ({
      ...example,
      pass: right,
      explanation: { ...example.explanation, roundings: { ...example.explanation.roundings, right } },
    }));
    const page = await open(context, withExamples(run, sides));
    const marks = ['circle.right', '.exact', '.midpoint', 'circle.wrong'];
    const leftToRight = (id) =>
      page.locator(id).evaluate((card, marks) => {
        const x = (mark) => card.querySelector(mark).getBBox().x;
        return marks.sort((a, b) => x(a) - x(b));
      }, marks);
    expect(await leftToRight('#group-id0x')).toEqual(marks);
    expect(await leftToRight('#group-id1x')).toEqual(marks.toReversed());
  });

  test('200 groups sort, filter and unfold by keyboard', async (context) => {
    const examples = Array.from({ length: 200 }, (_, index) =>
      index < 190 ? { ...exampleIn(run), pass: `pass${index}` } : crashIn(run, `pass${index}`, 'killed by SIGSEGV'),
    );
    const page = await open(context, withExamples(run, examples));
    const shown = async () => {
      const [rows, cards] = await page.evaluate(() => [
        [...document.querySelectorAll('#groups tbody tr:not([hidden])')].map((row) => `group-${row.dataset.id}`),
        [...document.querySelectorAll('.group:not([hidden])')].map(({ id }) => id),
      ]);
      expect(cards).toEqual(rows);
      return rows.map((id) => Number(/\d+/.exec(id)));
    };
    const all = [...examples.keys()];
    const crashes = all.slice(190).reverse();
    expect(await shown()).toEqual([...all.slice(0, 190).reverse(), ...crashes]);
    await page.locator('th button', { hasText: 'Programs' }).press('Enter');
    expect(await shown()).toEqual(all);
    await page.keyboard.press('Space');
    expect(await shown()).toEqual(all.toReversed());
    await page.locator('#controls input').fill('sigsegv');
    expect(await shown()).toEqual(crashes);
    await page.locator('#controls input').fill('PASS19 fma');
    expect(await shown()).toEqual([19]);
    await page.keyboard.press('Tab');
    await page.keyboard.press('End');
    expect(await page.locator('output').innerText()).toBe('0 of 200 shown');
    await page.keyboard.press('Home');
    expect(await page.locator('#group-id19x .body').isVisible()).toBe(false);
    await page.locator('[data-id=id19x] a').press('Enter');
    expect(await page.locator('#group-id19x .body').isVisible()).toBe(true);
    expect(await overflowOf(page)).toBe(0);
  });

  test('new, known and unobserved groups stay apart when they are sorted and filtered', async (context) => {
    const example = exampleIn(run);
    const files = { ...example.files, 'repro.sh': '', 'test.ll': '' };
    const upstream = 'llvm-project#202489';
    const examples = [
      { ...example, stage: 'dagcombine', files },
      example,
      example,
      { ...example, knownBug: 'narrowing', upstream },
      { ...example, observed: false },
    ];
    const ranked = { ...withExamples(run, examples), excused: ['id2x'] };
    const page = await open(context, ranked);
    const shown = async () => {
      const [rows, cards] = await page.evaluate(() =>
        ['#groups tbody', '#cards section'].map((parts) =>
          [...document.querySelectorAll(`${parts}:not([hidden])`)].map((part) =>
            [...part.querySelectorAll(':is([data-id], .group):not([hidden])')].map((one) =>
              Number(/\d/.exec(one.dataset.id ?? one.id)),
            ),
          ),
        ),
      );
      expect(cards).toEqual(rows);
      return rows;
    };
    expect(await page.locator('.outcome').innerText()).toContain('2 new, 2 known, 1 not observed');
    expect(await shown()).toEqual([[1, 0], [3, 2], [4]]);
    expect(summaryOf(ranked).findings.map(({ id, status }) => `${id} ${status}`)).toEqual([
      'id1x new',
      'id0x new',
      'id3x new',
      'id2x known',
      'id4x new',
    ]);
    expect(describeRun('run', ranked).match(/^== .*|id id\dx|reported as .*/gm)).toEqual([
      '== New ==',
      'id id1x',
      'id id0x',
      '== Known ==',
      'id id3x',
      `reported as ${upstream}`,
      'id id2x',
      '== Not observed ==',
      'id id4x',
    ]);
    expect(await page.locator('#group-id0x .body > .facts').innerText()).toContain('dagcombine');
    const links = (id) =>
      page.locator(`#group-${id} .facts a`).evaluateAll((all) => all.map((a) => a.getAttribute('href')));
    expect(await links('id0x')).toEqual(
      ['report.md', 'repro.sh', 'test.ll'].map((name) => `findings/double-rounding-id0x/${name}`),
    );
    expect((await links('id3x'))[0]).toBe('https://github.com/llvm/llvm-project/issues/202489');
    await page.locator('th button', { hasText: 'Programs' }).click();
    expect(await shown()).toEqual([[0, 1], [2, 3], [4]]);
    await page.locator('#controls input').fill('202489');
    expect(await shown()).toEqual([[3]]);
    expect(await overflowOf(page)).toBe(0);
  });

  test('a run of crashes shows the failure and the program', async (context) => {
    const crashed = withOnly(run, { programs: 1, crash: 1 });
    const page = await open(context, withExamples(crashed, [crashIn(run, undefined, 'exit code 1')]));
    expect(await page.locator('.outcome').innerText()).toBe('1 group of findings in 1 of 1 program');
    expect(await page.locator('#not-checked').innerText()).toContain('no result to judge');
    expect(await page.locator('h4').allInnerTexts()).toEqual(['Failure', 'Program', 'Replay']);
    expect(await page.locator('body').innerText()).not.toMatch(/undefined|NaN|false/);
  });

  test("users' names stay text, however long", async (context) => {
    const name = `</title></style></script>"'><script>console.log(1)</script><u>&amp;<!--${'x'.repeat(200)}`;
    const example = exampleIn(run);
    const trace = [{ code: name, value: name, parts: true }];
    const roundings = Object.fromEntries(['exact', 'midpoint', 'midpointBits'].map((key) => [key, name]));
    const named = {
      ...example,
      ...Object.fromEntries(['pass', 'operation', 'command', 'caveat'].map((key) => [key, name])),
      lines: [name],
      subject: { ...example.subject, passes: name },
      files: { 'before.ll': `${name}\n`, 'after.ll': `${name}.\n` },
      explanation: {
        cause: `${name} \`${name}\``,
        before: trace,
        after: trace,
        roundings: { ...example.explanation.roundings, ...roundings },
      },
    };
    const compiled = { ...named, files: { 'before.ll': name, 'after.s': name } };
    const shown = withExamples(run, [named, compiled, crashIn(run, name, name)]);
    const counts = new Map([[name, 1]]);
    const coverage = { operations: counts, types: counts, changed: counts, decided: counts };
    const page = await open(context, {
      ...shown,
      subject: { description: name, version: name, hash: name },
      tally: { ...shown.tally, unchecked: counts, coverage },
    });
    expect([await page.locator('script').count(), await page.locator('u').count()]).toEqual([1, 0]);
    expect(await page.title()).toContain(name);
    for (const place of ['h1', 'del', '.cause code', '.trace code', '.bars span', '#not-checked td', '[data-gist]'])
      expect(await page.locator(place).first().textContent(), place).toBe(name);
    expect(await page.locator('h4:text("Assembly") + pre').textContent()).toBe(name);
    expect(await overflowOf(page)).toBe(0);
  });
});
