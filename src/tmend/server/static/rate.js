// The rating page: one segment at a time, with its translations in the order that the server drew.

import { $, ask, element, tell } from "./page.js";

const MARKUP = /(<\/?[a-z][^<>]*>|%[\w$().]*[a-z@]|\{[^{}]*\})/i;

// Among right-to-left words, `</b>` and `%s` would else be shown as `<b/>` and `s%`.
const legible = (text) => text.split(MARKUP).map((part, place) => (place % 2 ? element("bdi", { dir: "ltr" }, part) : part));

let sheet;
let saving = false;

function card(target, place) {
  const given = sheet.verdicts[place];
  const choice = (value) =>
    element("label", {}, element("input", { type: "radio", name: `rating${place}`, value, required: true, checked: given?.rating === value }), value);
  return element("fieldset.card", {},
    element("p.text", sheet.languages[1], legible(target)),
    element("div.verdict", {},
      [1, 2, 3, 4, 5].map(choice),
      element("input.comment", {
        name: `comment${place}`, value: given?.comment ?? "", dir: "auto", autocomplete: "off",
        ariaLabel: "Comment", placeholder: "What is wrong with it?",
      })));
}

function show(next) {
  sheet = next;
  tell("");
  $("progress").textContent = `${sheet.done} of ${sheet.total} rated`;
  $("form").hidden = sheet.source === null;
  $("finished").hidden = sheet.source !== null;
  $("back").disabled = sheet.place === 0;
  $("forward").disabled = sheet.place >= sheet.done;
  $("place").textContent = `Source ${sheet.place + 1}`;
  Object.assign($("source"), { textContent: sheet.source }, sheet.languages?.[0]);
  $("targets").replaceChildren(...sheet.targets.map(card));
  $("targets").querySelector("input")?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

// A digit rates and moves on. After the last translation that is to its comment, so that what is typed
// next cannot press a button. A letter starts a comment on the translation that was rated last.
let ratedLast = null;
$("targets").onkeydown = (event) => {
  if (event.target.type !== "radio" || event.ctrlKey || event.metaKey || event.altKey) return;
  const here = event.target.closest("fieldset");
  if (/^\p{L}$/u.test(event.key)) return (ratedLast?.nextSibling === here ? ratedLast : here).querySelector(".comment").focus();
  if (!/^[1-5]$/.test(event.key)) return;
  event.preventDefault();
  here.elements[event.key - 1].checked = true;
  ratedLast = here;
  (here.nextSibling?.elements[0] ?? here.querySelector(".comment")).focus();
};

$("form").onsubmit = async (event) => {
  event.preventDefault();
  if (saving) return;
  saving = true;
  const data = new FormData($("form"));
  const verdict = (target, place) => ({ target, rating: +data.get(`rating${place}`), comment: data.get(`comment${place}`) });
  show(await ask("ratings", { source: sheet.source, verdicts: sheet.targets.map(verdict) }).finally(() => (saving = false)));
};

$("back").onclick = async () => show(await ask(`ratings?place=${sheet.place - 1}`));
$("forward").onclick = async () => show(await ask(`ratings?place=${sheet.place + 1}`));

const start = () => sheet ?? ask("ratings").then(show);
addEventListener("reconnected", start);
start();
