// Sorts and filters the table of topics.
const table = document.getElementById("topics");
const rows = [...table.tBodies[0].rows];
const headers = [...table.tHead.rows[0].cells];
const collator = new Intl.Collator(undefined, { numeric: true });

headers.forEach((header, column) => {
  header.querySelector("button").addEventListener("click", () => {
    const rising = header.getAttribute("aria-sort") !== "ascending";
    const sign = rising ? 1 : -1;
    const cells = rows.map((row) => [row.cells[column].textContent, row]);
    const number = (text) => Number(text.replaceAll(",", ""));
    // A dash is not a number, and goes last either way.
    const byNumber = (a, b) => isNaN(a) - isNaN(b) || sign * (a - b) || 0;
    cells.sort(([a], [b]) => (column ? byNumber(number(a), number(b)) : sign * collator.compare(a, b)));
    table.tBodies[0].replaceChildren();
    for (const [, row] of cells) table.tBodies[0].append(row);
    for (const other of headers) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", rising ? "ascending" : "descending");
  });
});

const filter = document.getElementById("filter");
const folded = (text) => text.normalize("NFKC").trim().replace(/\s+/g, " ").toLowerCase();

function applyFilter() {
  const wanted = folded(filter.value);
  for (const row of rows) row.hidden = !folded(row.cells[0].textContent).includes(wanted);
  const isEmpty = wanted && rows.every((row) => row.hidden);
  document.getElementById("no-match").textContent = isEmpty ? `No topic has “${filter.value.trim()}” in its name.` : "";
}

filter.addEventListener("input", applyFilter);
// On Back, a browser may refill or empty the box, with no input event.
addEventListener("pageshow", applyFilter);
