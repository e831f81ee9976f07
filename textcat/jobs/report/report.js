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

document.getElementById("filter").addEventListener("input", ({ target }) => {
  const wanted = target.value.toLowerCase();
  for (const row of rows) row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted);
});
