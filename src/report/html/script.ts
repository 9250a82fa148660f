/** Runs in the browser, and adds sorting, filtering and copying to a page that is complete without it. */
export const script = String.raw`
const table = document.getElementById('groups');
const controls = document.getElementById('controls');
const [search, kind, status] = controls.children;
const headings = [...table.tHead.rows[0].cells];
const rowsIn = (part) => [...part.querySelectorAll('tr[data-id]')];
const rows = rowsIn(table);
const cardsOf = (body) => document.getElementById('cards-' + body.dataset.standing);
const cardOf = (row) => document.getElementById('group-' + row.dataset.id);

function filter() {
  const wanted = search.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const words = row.dataset.words.toLowerCase();
    const fits = ['', row.dataset.kind].includes(kind.value) && wanted.every((word) => words.includes(word));
    row.hidden = cardOf(row).hidden = !fits;
  }
  for (const body of table.tBodies) body.hidden = cardsOf(body).hidden = rowsIn(body).every((row) => row.hidden);
  status.value = rows.filter((row) => !row.hidden).length + ' of ' + rows.length + ' shown';
}

function sortBy(heading) {
  const sign = heading.getAttribute('aria-sort') === 'ascending' ? -1 : 1;
  for (const other of headings) other.removeAttribute('aria-sort');
  heading.setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
  const compare = (a, b) =>
    'key' in a.dataset ? a.dataset.key - b.dataset.key : a.textContent.localeCompare(b.textContent, 'en', { numeric: true });
  const sorted = [...rows].sort((a, b) => sign * compare(a.cells[heading.cellIndex], b.cells[heading.cellIndex]));
  for (const row of sorted) {
    cardsOf(row.parentElement).append(cardOf(row));
    row.parentElement.append(row);
  }
}

function unfold(hash) {
  const card = document.getElementById(hash.slice(1));
  if (card?.matches('details')) card.open = true;
}

for (const heading of headings) {
  const button = document.createElement('button');
  button.append(...heading.childNodes);
  button.addEventListener('click', () => sortBy(heading));
  heading.append(button);
}

for (const button of document.querySelectorAll('.replay button')) {
  const command = button.parentElement.querySelector('code');
  button.hidden = false;
  button.addEventListener('blur', () => (button.textContent = 'Copy'));
  button.addEventListener('click', async () => {
    getSelection().selectAllChildren(command);
    try {
      await navigator.clipboard.writeText(command.textContent);
      button.textContent = 'Copied';
    } catch {
      // A page served over plain HTTP has no clipboard.
      button.textContent = 'Selected';
    }
  });
}

controls.hidden = false;
controls.addEventListener('input', filter);
table.addEventListener('click', ({ target }) => unfold(target.hash ?? ''));
addEventListener('hashchange', () => unfold(location.hash));
addEventListener('pageshow', filter);
unfold(location.hash);
`;
