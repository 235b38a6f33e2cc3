// How a row looks: its source with the developer's notes, its editor, its remarks and its state.

import { Editor } from "./editor.js";
import { element } from "./page.js";
import { locate, marked, nodes, plain } from "./segments.js";

const STATES = {
  waiting: "…",
  empty: "No proposal",
  copy: "Copy of source",
  outdated: "Outdated",
  draft: "Earlier draft",
  unfinished: "Unfinished",
  reviewed: "✓ Reviewed",
  locked: "Locked",
  exact: "Exact",
  edited: "Edited",
  confirmed: "✓ Confirmed",
};
const ORIGINS = { exact: "Exact, to check", match: "Match", repair: "Repaired", mt: "Engine", nfr: "Model", ape: "Post-edited" };

export const percent = (share) => `${Math.floor(share * 100 + 1e-9)}%`;

function pluralForm({ form, quantity }) {
  if (quantity != null) return `Plural form for ${quantity.toLocaleString("en")}`;
  return form != null && `Plural form ${form + 1}`;
}

export class RowView {
  #painted = null;

  // `onenter` is called when the row gets the focus.
  constructor(job, row, onenter) {
    const { pair } = job.info;
    const { source, context, comment } = row.query;
    Object.assign(this, { row, pair });
    this.editor = new Editor(source, pair.target, (text) => job.type(row, text));
    this.editor.node.onfocus = onenter;
    this.editor.node.onblur = () => job.check(row);
    if (row.state === "locked") {
      Object.assign(this.editor.node, { contentEditable: "false", tabIndex: 0, ariaReadOnly: "true", onpaste: null, oncut: null });
    }
    const onclick = ({ target }) => {
      if (target.dataset.code && row.state !== "locked") this.editor.insertCode(target.dataset.code);
      else if (getSelection().isCollapsed) this.editor.focus();
    };
    this.source = element("div.text.source", { ...pair.source, onclick });
    this.remarks = element("div.remarks");
    this.badge = element("div.badge");
    const notes = [pluralForm(row.query), context, comment].filter(Boolean);
    this.node = element("div.row", { role: "listitem" },
      element("small.number.quiet", {}, row.address.number + 1),
      element("div", {}, this.source, notes.map((note) => element("small.note.text.quiet", { dir: "auto" }, note))),
      element("div", {}, this.editor.node, this.remarks),
      this.badge);
    this.update();
  }

  update() {
    const { row } = this;
    this.#paint();
    this.remarks.replaceChildren(...this.#remarks().filter(Boolean));
    this.badge.replaceChildren(...this.#badge());
    this.node.dataset.state = row.state;
    this.node.classList.toggle("done", !row.needsWork);
  }

  // Text that a person is typing is left alone, or the caret would jump.
  #paint() {
    const { row, editor } = this;
    const { source } = row.query;
    const look = JSON.stringify([row.proposal?.pieces, row.doubts]);
    const typing = editor.focused && row.state === "edited";
    if (editor.text === row.text && (look === this.#painted || (typing && this.#painted))) return;
    this.#painted = look;
    const [inTarget, inSource] = [[], []];
    for (const [, why, stretches] of row.doubts) {
      for (const words of stretches) {
        const here = locate(row.text, words);
        const there = locate(source, words);
        if (here) inTarget.push([...here, why]);
        if (there) inSource.push([...there, why]);
      }
    }
    const pieces = row.proposal?.pieces.length ? row.proposal.pieces : [[row.text, "kept"]];
    editor.show(row.text, marked(pieces, inTarget));
    this.source.replaceChildren(...marked([[source, "kept"]], inSource));
  }

  #remarks() {
    const { row, pair } = this;
    const { segment, warning } = row.record;
    const [length, limit] = [[...plain(row.text)].length, row.query.max_length];
    const quoted = (text, language) => element("bdi", language, nodes(text));
    const replaced = row.takesDrafts && segment.target && segment.target !== row.text && segment.state !== "copy";
    return [
      row.problem && element("p.problem", {}, `${row.touched ? "Cannot go into the file" : "Left out of the download until confirmed"}: ${row.problem}.`),
      row.state === "confirmed" && warning && element("p.doubt", {}, warning),
      ...row.doubts.map(([, why]) => element("p.doubt", {}, nodes(why))),
      limit && element(length > limit ? "p.problem" : "p.quiet", {}, `${length} of at most ${limit} characters`),
      replaced && element("p.quiet", {}, "The file has: ", quoted(segment.target, pair.target)),
      row.state === "outdated" && segment.earlier && element("p.quiet", {}, "This translates: ", quoted(segment.earlier, pair.source)),
    ];
  }

  #badge() {
    const { state, proposal } = this.row;
    const label = element("b", {}, state === "proposed" ? ORIGINS[proposal.origin] ?? "Draft" : STATES[state]);
    if (!proposal || proposal.origin === "exact" || proposal.confidence === null) return [label];
    return [
      label,
      element("meter", { value: proposal.confidence, title: "The share of words expected to need no edit" }),
      element("small", {}, `${percent(proposal.confidence)} confident`),
    ];
  }
}
