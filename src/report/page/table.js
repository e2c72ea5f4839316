// Sorts and filters the table of cases. Without scripts the table is merely static.
"use strict";

const table = document.getElementById("cases");
const body = table.tBodies[0];
const filter = document.getElementById("filter");
const untimed = document.getElementById("untimed");
const rows = Array.from(body.rows, (element) => ({
  element,
  text: [element.dataset.family, ...Array.from(element.cells, (cell) => cell.textContent)]
    .join(" ")
    .toLowerCase(),
}));

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/);
  let shown = 0;
  for (const { element, text } of rows) {
    const wanted = !untimed.checked || "failed" in element.dataset;
    element.hidden = !(wanted && words.every((word) => text.includes(word)));
    shown += element.hidden ? 0 : 1;
  }
  document.getElementById("shown").textContent = `${shown} of ${rows.length} rows`;
}

function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const numeric = heading.classList.contains("number");
  const compare = numeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
  const keyed = Array.from(body.rows, (row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: numeric ? cell.dataset.value : cell.textContent };
  });
  // A row without a figure comes last in both directions: a failure is never the fastest.
  keyed.sort((a, b) => (a.key && b.key ? sign * compare(a.key, b.key) : !a.key - !b.key));
  body.replaceChildren();
  body.append(...keyed.map(({ row }) => row));
}

for (const heading of table.tHead.rows[0].cells) {
  heading.addEventListener("click", () => sortBy(heading));
}
filter.addEventListener("input", applyFilter);
untimed.addEventListener("change", applyFilter);
filter.parentElement.hidden = false;
applyFilter();
