// The side panel: the matches and other hypotheses of the current row, and the concordance.
// A card whose unit is in the first memory can correct or delete it.

import { Editor, keyName } from "./editor.js";
import { forPair } from "./job.js";
import { $, ask, element } from "./page.js";
import { percent } from "./rowview.js";
import { differing, highlighted, marked, nodes, plain, withCodesOf } from "./segments.js";

const fill = (id, cards, otherwise) =>
  $(id).replaceChildren(...(cards.length ? cards : [element("p.quiet", {}, otherwise)]));

export class Panel {
  pair = null;
  #lookedUp = null;

  // `onchange` is called with a unit and its new target, or null once it is deleted.
  constructor(onchange) {
    this.onchange = onchange;
    $("search").onsubmit = (event) => {
      event.preventDefault();
      this.lookUp($("phrase").value, $("side").value);
    };
  }

  #line(kind, side, content) {
    return element(`p.text.${kind}`, this.pair[side], content);
  }

  // `use` is called with the text that the translator takes, and its nodes.
  showDetails(row, { draft, matches, alternatives }, use) {
    let count = 0;
    const button = (pieces) =>
      row.state !== "locked" && element("button.use", { onclick: () => use(pieces.map(([text]) => text).join(""), marked(pieces)) },
        "Use ", element("kbd", {}, `Alt ${++count}`));
    const labelled = (label, line) => element("div.labelled", {}, element("small.quiet", {}, label), line);
    const matchCard = (match, place) =>
      this.#card(match.unit,
        [element("b", {}, percent(match.score)), element("span.quiet", {}, match.origin)],
        button([[withCodesOf(row.query.source, match.target, match.source), "kept"]]),
        !place && match.source !== row.query.source && labelled("yours", this.#line("new", "source", differing(match.runs[0], "ins"))),
        labelled("source", this.#line("old", "source", differing(match.runs[1], "del"))),
        labelled("target", this.#line("stored", "target", nodes(match.target))));
    fill("matches", matches.map(matchCard), "Nothing in the memory is close enough.");

    const inSight = [row.text, ...matches.map((match) => match.target)];
    const hypotheses = [
      draft.proposal.target && !inSight.includes(draft.proposal.target) && draft.proposal.pieces,
      row.record.segment.state !== "copy" && !inSight.includes(row.record.segment.target) && [[row.record.segment.target, "kept"]],
      ...alternatives,
    ].filter((pieces) => pieces && pieces.some(([text]) => text));
    $("alternatives").replaceChildren(...hypotheses.map((pieces) =>
      element("article.card.hypothesis", {}, this.#line("other", "target", marked(pieces)), button(pieces))));
    $("others").hidden = !hypotheses.length;
    $("details").hidden = $("details").inert = false;
    $("panel").scrollTop = 0;
  }

  async lookUp(phrase, side) {
    [$("phrase").value, $("side").value] = [phrase, side];
    this.#lookedUp = phrase.trim() ? { q: phrase, side } : null;
    await this.showOccurrences();
    $("search").scrollIntoView({ block: "start", behavior: "smooth" });
  }

  forgetPhrase() {
    [$("phrase").value, this.#lookedUp] = ["", null];
    this.showOccurrences();
  }

  async showOccurrences() {
    if (!this.#lookedUp) return $("occurrences").replaceChildren();
    const card = (found) =>
      this.#card(found.unit, element("span.quiet", {}, found.origin), null,
        this.#line("found", "source", highlighted(found.source, found.source_marks)),
        this.#line("found.stored", "target", highlighted(found.target, found.target_marks)));
    fill("occurrences", (await ask(forPair("workbench/concordance", this.pair, this.#lookedUp))).map(card), "No unit contains that.");
  }

  #card(unit, title, use, ...lines) {
    const edit = unit && element("button.change", { onclick: () => this.#edit(card, unit), title: "Correct or delete this unit" }, "Edit");
    const card = element("article.card", {}, element("header", {}, title, edit, use), lines);
    return card;
  }

  #edit(card, unit) {
    const editor = new Editor(unit.target, this.pair.target);
    const path = `api/units/${unit.id}`;
    const save = async () => {
      await ask(forPair(path, this.pair), { source: unit.source, target: editor.text }, "PUT");
      this.onchange(unit, editor.text);
    };
    const remove = async () => {
      if (!confirm(`Delete this unit from the memory?\n\n${plain(unit.source)}\n${plain(unit.target)}`)) return;
      await ask(forPair(path, this.pair, { source: unit.source }), undefined, "DELETE");
      this.onchange(unit, null);
    };
    const cancel = () => form.replaceWith(card);
    const onkeydown = (event) => {
      const action = { "Ctrl+Enter": save, Escape: cancel, F8: () => editor.insertMissingCode() }[keyName(event)];
      if (!action) return;
      event.preventDefault();
      action();
    };
    const once = (action) => (event) => event.detail < 2 && action();
    const form = element("article.card.editing", { onkeydown },
      this.#line("old", "source", nodes(unit.source)),
      editor.node,
      element("div.actions", {},
        element("button.primary", { onclick: once(save) }, "Save"),
        element("button", { onclick: cancel }, "Cancel"),
        element("button.danger", { onclick: once(remove) }, "Delete")));
    editor.show(unit.target);
    card.replaceWith(form);
    editor.focus();
  }
}
