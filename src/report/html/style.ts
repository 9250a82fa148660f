export const style = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --paper: #fff; --well: #f6f8fa; --rule: #d9dee4; --ink: #1f2328; --faint: #59636e;
  --blue: #1f5fae; --green: #1a7f37; --mint: #6cc389; --red: #c4232f; --amber: #946200; --violet: #7d4ed8; --grey: #aab3bd;
  --blue-wash: #e2edfa; --green-wash: #e2f7e8; --red-wash: #ffebe9; --amber-wash: #fff5d1;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "Liberation Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0d1117; --paper: #151b23; --well: #0d1117; --rule: #313944; --ink: #e6edf3; --faint: #9aa4af;
    --blue: #75aeee; --green: #56d364; --mint: #2c8447; --red: #ff7b72; --amber: #e3b341; --violet: #b88cf8; --grey: #58626d;
    --blue-wash: #1a304d; --green-wash: #12301e; --red-wash: #3c1a1d; --amber-wash: #33290f;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
:focus-visible { outline: 2px solid var(--blue); outline-offset: 2px; }
body {
  max-width: 1080px; margin: 0 auto; padding: 20px 24px 48px; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", "Liberation Sans", sans-serif; text-size-adjust: 100%;
}
h1, h3, p, dd, pre, code, samp, li, .name { overflow-wrap: anywhere; }
h1 { margin: 14px 0 6px; font: 600 24px/1.3 var(--mono); }
h2 { margin: 0 0 10px; font-size: 17px; }
h3 { margin: 18px 0 6px; font-size: 15px; }
h4 { margin: 18px 0 6px; font-size: 13px; color: var(--faint); }
p { margin: 0 0 10px; }
a { color: var(--blue); }
figure, dl, dd, ul { margin: 0; padding: 0; list-style: none; }
code, samp, pre { font: 13px/1.55 var(--mono); }
button, input, select { font: inherit; color: inherit; }
button, summary { cursor: pointer; }
nav { display: flex; gap: 18px; font-size: 14px; color: var(--faint); }
nav b { margin-right: auto; }
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; margin-top: 18px; }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 380px), 1fr)); gap: 16px; }
.pair > :nth-child(3) { grid-column: 1 / -1; }
.panel, .group { padding: 16px 18px; background: var(--paper); border: 1px solid var(--rule); border-radius: 8px; }
.note, figcaption { color: var(--faint); font-size: 13px; }
.caveat { margin: 12px 0 0; padding: 8px 12px; background: var(--amber-wash); border-radius: 6px; }
.outcome { font-size: 18px; font-weight: 600; color: var(--tone); }
.proved, .right { --tone: var(--green); }
.passed { --tone: var(--mint); }
.unchanged, .compiled { --tone: var(--grey); }
.mismatch, .wrong { --tone: var(--red); }
.undecided { --tone: var(--amber); }
.unsupported { --tone: var(--blue); }
.crash { --tone: var(--violet); }
.none { --tone: var(--rule); color: var(--faint); }
.right, .wrong { color: var(--tone); }

.facts { font-size: 14px; }
.facts div { display: grid; grid-template-columns: 112px minmax(0, 1fr); gap: 8px; align-items: baseline; }
.facts dt { color: var(--faint); }
.facts dd { color: var(--ink); }
.facts.inline { display: flex; flex-wrap: wrap; gap: 2px 22px; }
.facts.inline div { display: flex; gap: 6px; }

.shares { display: flex; gap: 2px; height: 10px; border-radius: 5px; overflow: hidden; }
.shares i { min-width: 4px; background: var(--tone); }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(124px, 1fr)); gap: 12px; margin-top: 14px; }
.tiles li { padding-left: 10px; border-left: 3px solid var(--tone); line-height: 1.3; }
.tiles b { display: block; font-size: 20px; }
.tiles small { display: block; color: var(--faint); font-size: 12px; }

table { width: 100%; border-spacing: 0; font-size: 14px; }
th { color: var(--faint); font-size: 13px; font-weight: 600; text-align: left; }
th, td { padding: 6px 0; vertical-align: top; }
td { border-top: 1px solid var(--rule); }
.number { width: 1%; padding-left: 20px; text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.scroll { max-height: 260px; overflow-y: auto; }
.bars { columns: 220px; column-gap: 16px; font-size: 13px; }
.bars li {
  display: flex; justify-content: space-between; gap: 8px; margin-bottom: 2px; padding: 1px 6px; break-inside: avoid;
  background: linear-gradient(90deg, var(--blue-wash) var(--share), transparent 0); border-radius: 3px;
}
.bars b { flex: none; font-weight: 400; color: var(--faint); }

svg { display: block; overflow: visible; }
text { fill: var(--faint); font-size: 12px; }
.plot { padding: 8px 10px 46px 50px; }
.plot > svg { width: 100%; height: 120px; }
.axis { stroke: var(--faint); }
.grid { stroke: var(--rule); }
.area { fill: var(--blue); opacity: 0.13; }
.curve { fill: none; stroke: var(--blue); stroke-width: 2; vector-effect: non-scaling-stroke; }
.roundings { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 340px), 1fr)); gap: 14px 32px; align-items: center; margin-top: 14px; }
.roundings svg { width: 100%; max-width: 440px; margin: 0 auto; }
.roundings p { margin: 6px 0 0; }
svg .right, svg .wrong { fill: var(--tone); }
.hop { fill: none; stroke: var(--tone); stroke-width: 1.5; }
.leader { stroke: var(--grey); stroke-dasharray: 2 3; }
.midpoint { fill: var(--paper); stroke: var(--ink); stroke-width: 1.5; }
.exact { fill: var(--ink); }
.bits { font-family: var(--mono); }

#findings > h2 { margin: 8px 0 2px; }
#controls { display: flex; flex-wrap: wrap; gap: 8px 12px; align-items: center; margin-bottom: 10px; }
#controls input { flex: 1 1 260px; min-width: 0; }
#controls output { color: var(--faint); font-size: 13px; }
input, select, .replay button { padding: 6px 10px; background: var(--paper); border: 1px solid var(--rule); border-radius: 6px; }
#groups { padding: 2px 0; }
#groups :is(th, td) { padding: 7px 12px; }
#groups tbody tr:hover { background: var(--well); }
#groups .rank { width: 1%; color: var(--faint); }
#groups a { font-weight: 600; }
#groups .standing th { background: var(--well); border-top: 1px solid var(--rule); font-weight: 400; }
.standing b { margin-right: 6px; color: var(--ink); font-size: 14px; }
.tag { display: inline-block; padding: 0 7px; background: var(--blue-wash); border-radius: 9px; font-size: 12px; white-space: nowrap; }
.tag.alert { background: var(--red-wash); }
#groups .kind { white-space: nowrap; }
#groups .name { min-width: 14ch; }
#cards h2 { margin: 20px 0 0; }
th button { padding: 0; border: 0; background: none; white-space: nowrap; }
th button::after { content: " ↕" / ""; opacity: 0.5; }
[aria-sort] button { color: var(--ink); }
[aria-sort=ascending] button::after { content: " ↑" / ""; opacity: 1; }
[aria-sort=descending] button::after { content: " ↓" / ""; opacity: 1; }

.group { margin-top: 10px; padding: 0; scroll-margin-top: 12px; }
.group:target { border-color: var(--blue); }
summary { padding: 11px 18px; }
summary::after { content: ""; display: block; clear: both; }
summary h3 { display: inline; margin: 0 8px 0 2px; }
summary code, summary span { color: var(--faint); font-size: 13px; }
summary span { float: right; margin: 2px 0 0 12px; }
.body { padding: 14px 18px 16px; border-top: 1px solid var(--rule); }
.body > h4:first-child { margin-top: 0; }
.cause code { padding: 1px 4px; background: var(--blue-wash); border-radius: 4px; }
pre, .trace { margin: 0; background: var(--well); border: 1px solid var(--rule); border-radius: 6px; }
pre { padding: 8px 12px; white-space: pre-wrap; tab-size: 4; }
.results span { display: block; padding-left: 10ch; text-indent: -10ch; }
.diff { padding: 6px 0; }
.diff > * { display: block; position: relative; min-height: 1.55em; padding: 0 10px 0 48px; text-indent: -22px; text-decoration: none; }
.diff > ::before { position: absolute; left: 10px; text-indent: 0; }
ins { background: var(--green-wash); }
del { background: var(--red-wash); }
ins::before { content: "+"; color: var(--green); }
del::before { content: "−"; color: var(--red); }
.trace { table-layout: fixed; overflow: hidden; }
.trace :is(th, td) { padding: 4px 12px; }
.trace :is(th, td) + * { border-left: 1px solid var(--rule); }
.trace :is(code, samp) { display: block; }
.trace samp { color: var(--blue); }
.parts { background: var(--amber-wash); box-shadow: inset 3px 0 var(--amber); }
mark { background: none; color: var(--amber); font-size: 12px; font-weight: 600; }
.replay { position: relative; margin-bottom: 12px; }
.replay button { position: absolute; top: -5px; right: 0; padding: 2px 10px; font-size: 13px; }

@media (max-width: 720px) {
  body { padding: 14px 10px 32px; }
  h1 { font-size: 18px; }
  h2, .outcome { font-size: 16px; }
  .cause { font-size: 14px; }
  code, samp, pre { font-size: 12px; }
  .panel, .body, summary { padding: 12px; }
  .wide { display: none; }
  #groups .kind { white-space: normal; }
  #groups .name { min-width: 0; }
  .tiles b { display: inline; font-size: 17px; }
  .bars { columns: 140px; column-gap: 8px; }
  [data-gist]::after { content: attr(data-gist); display: block; color: var(--faint); font-size: 12px; }
  .number { padding-left: 10px; }
  #controls input { font-size: 16px; }
  #groups :is(th, td), .trace :is(th, td) { padding-inline: 7px; }
  summary span { float: none; margin-left: 6px; white-space: nowrap; }
}
`;
