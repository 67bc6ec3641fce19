// The filter, the sorting and what is unfolded are kept in the history entry, so that going back
// from a student's page shows the same list.
const view = history.state ?? {find: "", sorts: {}, open: []};
const save = () => history.replaceState(view, "");
addEventListener("hashchange", save);

const collator = new Intl.Collator(undefined, {numeric: true});

function sort(table) {
  const [column, sign] = view.sorts[table.id], headings = table.querySelectorAll("th");
  const isNumber = headings[column].classList.contains("number");
  const compare = isNumber
    ? (a, b) => sign * (parseFloat(a) - parseFloat(b))
    : (a, b) => sign * collator.compare(a, b);
  for (const heading of headings) heading.removeAttribute("aria-sort");
  headings[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const rows = table.firstOrder.map(row => [row.cells[column].textContent.trim(), row]);
  rows.sort(([a], [b]) => (a && b ? compare(a, b) : !a - !b));  // Empty cells go last.
  table.tBodies[0].replaceChildren(...rows.map(([, row]) => row));
}

for (const table of document.querySelectorAll("table")) {
  table.firstOrder = [...table.tBodies[0].rows];
  for (const heading of table.querySelectorAll("th")) {
    heading.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      view.sorts[table.id] = [heading.cellIndex, sign];
      save();
      sort(table);
    });
  }
  if (table.querySelectorAll("th")[view.sorts[table.id]?.[0]]) sort(table);
}

const plain = text => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const students = [...document.querySelectorAll("#students tbody tr")].map(row => {
  const texts = [...row.querySelectorAll(".name, .id, .remarks")].map(cell => cell.textContent);
  const score = parseFloat(row.querySelector(".score").textContent);
  return {row, score, text: plain([...texts, row.dataset.email].join(" "))};
});
const under = (a, b) => a < b, over = (a, b) => a > b;
const comparisons = {
  "<=": (a, b) => a <= b, ">=": (a, b) => a >= b, "=": (a, b) => a === b,
  "<": under, under, below: under, ">": over, over, above: over,
};
const comparison = new RegExp(
  String.raw`(?:scores?\s*)?(${Object.keys(comparisons).join("|")})\s*(\d+(?:[.,]\d+)?)`, "g");

function filter() {
  const tests = [];
  const words = plain(view.find).replace(comparison, (_, sign, limit) => {
    tests.push(({score}) => comparisons[sign](score, parseFloat(limit.replace(",", "."))));
    return " ";
  });
  for (const word of words.split(/[\s,]+/)) {
    // Part of a name will do, but "late" is not meant to find Slater.
    tests.push(({text}) => word === "late" ? /\blate\b/.test(text) : text.includes(word));
  }
  for (const student of students) student.row.hidden = !tests.every(test => test(student));
  const shown = students.filter(({row}) => !row.hidden).length;
  document.getElementById("count").textContent =
    `${shown} of ${students.length} student${students.length === 1 ? "" : "s"}`;
}

const box = document.getElementById("find");
box.value = view.find;
box.addEventListener("input", () => {
  view.find = box.value;
  save();
  filter();
});
filter();

const folds = [...document.querySelectorAll("details")];
const restoreFolds = () => folds.forEach(fold => fold.open = view.open.includes(fold.id));
const noteFolds = () => view.open = folds.filter(fold => fold.open).map(fold => fold.id);
restoreFolds();
addEventListener("click", ({target}) => {
  if (target.closest("a")) {
    noteFolds();
    save();
  }
});
// On paper nothing can be unfolded, so the rest of each list is.
addEventListener("beforeprint", () => {
  noteFolds();
  for (const fold of folds) fold.open ||= fold.id.startsWith("more-");
});
addEventListener("afterprint", restoreFolds);
