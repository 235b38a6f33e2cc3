// Segments as nodes and back. An inline code is fenced as in text/codes.py, and shows as a chip.

import { element } from "./page.js";

const CODE = /(\ufdd0[^\ufdd2]*\ufdd2)/;
const MAKERS = {
  source: "Copied from the source",
  memory: "From other units of the memory",
  glossary: "From the glossary",
  mt: "From the engine",
  nfr: "From the model",
  ape: "Post-edited by the model",
};
const SPACED_LETTER = /[\p{L}\p{N}](?<![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])/u;

export const codesOf = (segment) => segment.split(CODE).filter((_, place) => place % 2);
export const plain = (segment) => segment.split(CODE).filter((_, place) => place % 2 === 0).join("");

// A segment's characters, with each code as one.
export const atoms = (segment) => segment.split(CODE).flatMap((part, place) => (place % 2 ? part : [...part]));

function parse(code) {
  const [, kind, id, markup] = code.match(/\ufdd0(open|close|alone)([^\ufdd1]*)\ufdd1([^\ufdd2]*)/);
  return { kind, id, markup };
}

function chip(code) {
  const { kind, id, markup } = parse(code);
  const made = element(`span.chip.${kind}`, { contentEditable: "false", title: markup }, id.slice(-6) || "•");
  made.dataset.code = code;
  return made;
}

export const nodes = (segment) => segment.split(CODE).map((part, place) => (place % 2 ? chip(part) : part)).filter(Boolean);

export const read = (node) =>
  node.dataset?.code ?? node.data ?? (node.tagName === "BR" ? "\n" : [...node.childNodes].map(read).join(""));

// A text with the codes of `source` in place of its own. `origin` is the source that the text translates,
// if that is known: its first opening code stands for the first of `source`, and so on.
export function withCodesOf(source, text, origin = source) {
  const ofKind = (segment, kind) => codesOf(segment).filter((code) => parse(code).kind === kind);
  const twin = (code) => {
    const { kind, id } = parse(code);
    return ofKind(source, kind)[ofKind(origin, kind).findIndex((other) => parse(other).id === id)] ?? "";
  };
  return text.split(CODE).map((part, place) => (place % 2 ? twin(part) : part)).join("");
}

// Where some words stand in a text, outside its codes. As a whole word if they do, and else within one.
export function locate(text, words) {
  const visible = text.split(CODE).map((part, place) => (place % 2 ? "\0".repeat(part.length) : part)).join("");
  const searched = CODE.test(words) ? text : visible;
  const joins = (at) => SPACED_LETTER.test(searched[at] ?? "");
  const places = [];
  for (let at = words ? searched.indexOf(words) : -1; at >= 0; at = searched.indexOf(words, at + 1)) places.push(at);
  const start = places.find((at) => !joins(at - 1) && !joins(at + words.length)) ?? places[0];
  return start === undefined ? null : [start, start + words.length];
}

// Pieces are [text, maker], and are coloured by their makers. Doubted stretches are [start, end, why].
export function marked(pieces, doubted = []) {
  let end = 0;
  return pieces.flatMap(([text, by]) => {
    const start = end;
    end += text.length;
    const inner = doubted.flatMap(([from, to]) => [from, to]).filter((cut) => start < cut && cut < end);
    const cuts = [...new Set([start, ...inner, end])].sort((one, other) => one - other);
    const parts = cuts.slice(1).flatMap((to, place) => {
      const part = nodes(text.slice(cuts[place] - start, to - start));
      const why = doubted.find((doubt) => doubt[0] < to && to <= doubt[1])?.[2];
      return why ? element("span.doubted", { title: why }, part) : part;
    });
    return by in MAKERS ? element(`mark.${by}`, { title: MAKERS[by] }, parts) : parts;
  });
}

export const differing = (runs, tag) =>
  runs.map(([text, differs]) => (differs ? element(tag, {}, nodes(text)) : nodes(text)));

// Marks are [start, end] in code points.
export function highlighted(text, marks) {
  const points = [...text];
  const cuts = [0, ...marks.flat(), points.length];
  return differing(cuts.slice(1).map((end, place) => [points.slice(cuts[place], end).join(""), place % 2]), "mark");
}
