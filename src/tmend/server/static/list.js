// The list of a job's rows, with its filters and search. Rows are drawn a block at a time, as each block
// comes near the screen, so that a long document is as quick as a short one.

import { $, element } from "./page.js";
import { RowView } from "./rowview.js";
import { plain } from "./segments.js";

const BLOCK = 25;
const ROW_HEIGHT_REM = 3.5;
const RECOUNT_MS = 100;

const inState = (...states) => (row) => states.includes(row.state);
const FILTERS = {
  All: () => true,
  "To do": (row) => row.needsWork,
  Empty: (row) => (!row.text && row.state !== "waiting" && row.state !== "locked") || row.state === "copy",
  Drafts: inState("proposed", "draft", "outdated"),
  Doubts: (row) => row.doubts.length > 0,
  Unfinished: inState("edited", "unfinished"),
  Problems: (row) => !!row.problem,
  Done: (row) => !row.needsWork,
};

const folded = (text) => plain(text ?? "").normalize("NFKC").toLowerCase();

export class List {
  shown = []; // the rows that passed the filter when it was chosen; none vanishes while it is worked on
  current = null;
  #views = new Map();
  #blocks = [];
  #filter = "All";
  #known = 0; // how many rows the job had when the list was drawn
  #recount = null;
  #watcher = new IntersectionObserver(
    (entries) => entries.forEach(({ isIntersecting, target }) => isIntersecting && this.#fill(this.#blocks.indexOf(target))),
    { root: $("sheet"), rootMargin: "100% 0px" });

  // `onenter` is called with each row that becomes the current one, and with null before rows are drawn anew.
  constructor(job, onenter) {
    Object.assign(this, { job, onenter });
    job.addEventListener("change", ({ detail }) => this.#changed(detail));
    $("find").value = "";
    $("find").oninput = () => this.draw();
    this.buttons = Object.keys(FILTERS).map((name) =>
      element("button.filter", { name, onclick: () => this.filter(name) }, `${name} `, element("b")));
    $("filters").replaceChildren(...this.buttons);
    this.draw();
  }

  close() {
    this.#watcher.disconnect();
    clearTimeout(this.#recount);
    this.onenter(null);
    $("rows").replaceChildren();
  }

  filter(name) {
    this.#filter = name;
    this.draw();
  }

  showAll() {
    $("find").value = "";
    this.filter("All");
  }

  draw() {
    const phrase = folded($("find").value).trim();
    const has = ({ query, text }) => [query.source, text, query.context, query.comment].some((part) => folded(part).includes(phrase));
    this.shown = this.job.rows.filter((row) => FILTERS[this.#filter](row) && (!phrase || has(row)));
    this.#known = this.job.rows.length;
    this.#enter(null);
    this.#watcher.disconnect();
    this.#blocks = Array.from({ length: Math.ceil(this.shown.length / BLOCK) }, () => element("div.block"));
    for (const block of this.#blocks) {
      block.style.height = `${BLOCK * ROW_HEIGHT_REM}rem`;
      this.#watcher.observe(block);
    }
    $("rows").replaceChildren(...this.#blocks);
    $("none").hidden = this.shown.length > 0;
    $("sheet").scrollTop = 0;
    this.#fill(0);
    this.#count();
  }

  #fill(number) {
    const block = this.#blocks[number];
    if (!block || block.firstChild) return;
    this.#watcher.unobserve(block);
    block.style.height = "";
    block.append(...this.shown.slice(number * BLOCK, (number + 1) * BLOCK).map((row) => this.view(row).node));
  }

  view(row) {
    if (!this.#views.has(row)) this.#views.set(row, new RowView(this.job, row, () => this.#enter(row)));
    return this.#views.get(row);
  }

  isDrawn(row) {
    return this.#views.has(row);
  }

  #enter(row) {
    if (row === this.current) return;
    this.#views.get(this.current)?.node.classList.remove("current");
    this.current = row;
    this.#views.get(row)?.node.classList.add("current");
    this.onenter(row);
  }

  focus(row) {
    if (!row) return;
    const block = Math.floor(this.shown.indexOf(row) / BLOCK);
    for (const near of [block - 1, block, block + 1]) this.#fill(near);
    this.view(row).editor.focus();
    this.view(row).node.scrollIntoView({ block: "nearest" });
  }

  step(by) {
    this.focus(this.shown[this.shown.indexOf(this.current) + by]);
  }

  // The next row that needs work, going round from the last to the first.
  nextToDo() {
    const place = this.shown.indexOf(this.current);
    return [...this.shown.slice(place + 1), ...this.shown.slice(0, Math.max(place, 0))].find((row) => row.needsWork);
  }

  #changed(rows) {
    if (this.job.rows.length > this.#known) this.showAll();
    for (const row of rows) this.#views.get(row)?.update();
    this.#recount ??= setTimeout(() => this.#count(), RECOUNT_MS);
  }

  #count() {
    clearTimeout(this.#recount);
    this.#recount = null;
    const { rows } = this.job;
    const counts = Object.fromEntries(Object.entries(FILTERS).map(([name, passes]) => [name, rows.filter(passes).length]));
    for (const button of this.buttons) {
      button.lastChild.textContent = counts[button.name].toLocaleString("en");
      button.ariaPressed = button.name === this.#filter;
      button.hidden = !counts[button.name] && button.name !== this.#filter;
    }
    $("progress").textContent = `${counts.Done.toLocaleString("en")} of ${counts.All.toLocaleString("en")} done`;
  }
}
