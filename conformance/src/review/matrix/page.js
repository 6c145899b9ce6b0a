// Sums up and filters the table, and shows what is behind a cell. Text from reports is only ever set as text.
"use strict";
const find = (selector) => document.querySelector(selector);
const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

const rows = Array.from(find("tbody").rows, (row) => {
  const [head, ...cells] = row.cells;
  const statuses = new Set(cells.map((cell) => cell.className));
  const ran = [...statuses].filter((status) => status !== "absent" && status !== "skipped");
  if (ran.length > 1) statuses.add("differs");
  if (row.querySelector("em")) statuses.add("stale");
  return { row, id: head.textContent.toLowerCase(), statuses };
});

function filter() {
  const words = find("#text").value.toLowerCase().split(/\s+/);
  const status = find("#status").value;
  let shown = 0;
  for (const { row, id, statuses } of rows) {
    const matches = words.every((word) => `^${id}`.includes(word)) && (!status || statuses.has(status));
    if (row.hidden === matches) row.hidden = !matches;
    if (matches) shown += 1;
  }
  find("#count").textContent = `${shown} of ${rows.length} cases`;
}
find("search").addEventListener("input", filter);
addEventListener("pageshow", filter);

// The summary: a card for each area, with those first in which runs differ or a case fails.
const DRIVERS = ["cuda", "level-zero"];
const areaOf = (id) => id.split("/", DRIVERS.includes(id.split("/")[0]) ? 2 : 1).join("/");
const NOTED = { differs: "differ between runs", failed: "failed", "expected-failure": "failed as expected", stale: "stale" };
const areas = new Map();
for (const { id, statuses } of rows) {
  const counts = areas.get(areaOf(id)) ?? areas.set(areaOf(id), { all: 0 }).get(areaOf(id));
  for (const status of ["all", ...statuses]) counts[status] = (counts[status] ?? 0) + 1;
}
const more = (status, a, b) => (b[status] ?? 0) - (a[status] ?? 0);
for (const [name, counts] of [...areas].sort(([, a], [, b]) => more("differs", a, b) || more("failed", a, b))) {
  const noted = Object.keys(NOTED).filter((status) => counts[status]);
  const card = Object.assign(element("button", ""), { className: noted[0] ?? "" });
  const facts = [`${counts.passed ?? 0} of ${counts.all} passed`, ...noted.map((it) => `${counts[it]} ${NOTED[it]}`)];
  card.append(element("b", name), ...facts.map((fact) => element("small", fact)));
  card.addEventListener("click", () => {
    [find("#text").value, find("#status").value] = [`^${name}`, noted[0] ?? ""];
    filter();
    find("search").scrollIntoView();
  });
  find("#areas").append(card);
}

let data;
find("tbody").addEventListener("click", ({ target }) => {
  const cell = target.closest("td:not(.absent)");
  if (!cell) return;
  data ??= JSON.parse(find("#data").textContent);
  const row = cell.parentElement;
  const head = find("thead tr").cells[cell.cellIndex].cloneNode(true);
  find("#case").textContent = `${row.cells[0].textContent}: ${cell.textContent}`;
  find("#column").replaceChildren(...head.childNodes);
  const sections = data.cells[row.sectionRowIndex][cell.cellIndex - 1];
  const section = ([heading, text]) => [element("h3", data.texts[heading]), element("pre", data.texts[text])];
  find("#sections").replaceChildren(...sections.flatMap(section));
  find("dialog").showModal();
});

// All the pictures at once would push the table out of sight.
(find(".run.hardware") ?? find(".run")).open = true;
