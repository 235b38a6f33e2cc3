// One segment of a job: what the file has, what tmend proposes, and what the translator made of it.

const TO_DO = ["empty", "copy", "outdated", "draft"];
const DONE = ["exact", "confirmed", "reviewed", "locked"];
const EMPTIED = "an empty row leaves the file's text as it is";

export class Row {
  exact = null; // the memory's undisputed translation when the row was last entered

  // The record is all that the browser keeps of a row:
  //   segment    its query, and its target and state in the file
  //   draft      the server's answer: a proposal, whether it applies, and why it could not be written
  //   confirmed  the text that was last confirmed here, and `warning`, what was odd about that
  //   typed      a later text, not yet confirmed
  //   refused    a text that the file cannot hold, and the reason
  constructor(record) {
    this.record = record;
  }

  get query() {
    return this.record.segment.query;
  }

  // How the server is told which row is meant. A document's numbers count its blank lines, which have no row.
  get address() {
    return { number: this.record.segment.number ?? this.record.number, source: this.query.source };
  }

  get touched() {
    return this.record.typed != null || this.record.confirmed != null;
  }

  get takesDrafts() {
    return !this.touched && TO_DO.includes(this.record.segment.state);
  }

  get #settledText() {
    const { confirmed, draft, segment } = this.record;
    return confirmed ?? (draft?.applies ? draft.proposal.target : segment.target);
  }

  get text() {
    return this.record.typed ?? this.#settledText;
  }

  set text(text) {
    this.record.typed = text === this.#settledText ? null : text;
  }

  // One of the file's states, or waiting, proposed, exact, edited or confirmed.
  get state() {
    const { typed, confirmed, draft, segment } = this.record;
    if (typed != null) return "edited";
    if (confirmed != null) return "confirmed";
    if (!this.takesDrafts) return segment.state;
    if (!draft) return "waiting";
    return !draft.applies ? segment.state : draft.proposal.review ? "proposed" : "exact";
  }

  // The proposal that the row shows, if its text is one.
  get proposal() {
    const proposal = this.record.draft?.proposal;
    return this.takesDrafts && proposal?.target === this.text ? proposal : null;
  }

  // Each is [kind, text, words]. They stay in sight until the row is confirmed.
  get doubts() {
    const { confirmed, draft, segment } = this.record;
    if (confirmed != null || !TO_DO.includes(segment.state)) return [];
    if (draft && (draft.applies || draft.proposal.target === segment.target)) return draft.proposal.doubts;
    return segment.noted_doubts ? [["noted", segment.noted_doubts, []]] : [];
  }

  // Why a download would not have the text that the row shows.
  get problem() {
    const { refused, typed, draft, segment } = this.record;
    if (typed === "" && segment.target) return EMPTIED;
    if (refused?.text === this.text) return refused.reason;
    return this.touched ? null : (draft?.problem ?? null);
  }

  get needsWork() {
    return !DONE.includes(this.state) || !!this.problem;
  }

  // The stored translations that a new confirmation corrects: the row's own, and the memory's exact match.
  get corrected() {
    const { confirmed, draft, segment } = this.record;
    const shown = draft?.applies ? draft.proposal.origin === "exact" && draft.proposal.target : segment.target;
    return [...new Set([confirmed ?? shown, this.exact].filter(Boolean))];
  }

  // What a download writes for this row, or null if the file's text stays.
  get change() {
    if (this.touched) return this.text ? { ...this.address, target: this.text, confirmed: this.state === "confirmed" } : null;
    return this.record.draft?.applies ? { ...this.address, proposal: this.record.draft.proposal } : null;
  }

  // Whether the memory holds one unit for this row and for that query or unit.
  repeats({ source, context = "", form = null }) {
    return this.query.source === source && (this.query.context ?? "") === context && (this.query.form ?? null) === form;
  }
}
