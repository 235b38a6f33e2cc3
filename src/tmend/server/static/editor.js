// The box in which a translation is typed. It has its own undo and clipboard, since a browser's know
// neither of changes that the page makes nor of tags.

import { element } from "./page.js";
import { atoms, codesOf, nodes, plain, read, withCodesOf } from "./segments.js";

const WITH_TAGS = "application/x-tmend-segment";
const PAUSE_MS = 1000; // typing with no longer pause than this is undone as one step
const RESERVED = /[\0\ufdd0-\ufdd2]/g;
const CONTROLS = /[\0-\x08\v\f\x0e-\x1f]/g;

export class Editor {
  #past = [];
  #future = [];
  #text = "";
  #lastInput = {};

  // `onchange` is told of each new text that a person made. `language` has `lang` and `dir`.
  constructor(source, language, onchange = () => {}) {
    Object.assign(this, { source, onchange });
    this.node = element("div.text.target", {
      ...language, contentEditable: "plaintext-only", role: "textbox", ariaLabel: "Translation",
      onbeforeinput: (event) => this.#beforeInput(event),
      oninput: (event) => this.#typed(event),
      onkeydown: (event) => this.#undoKeys(event),
      oncut: (event) => copy(event) && this.insert(""),
      onpaste: (event) => this.#paste(event),
      ondragstart: (event) => event.preventDefault(),
    });
  }

  get text() {
    return this.#text;
  }

  get focused() {
    return document.activeElement === this.node;
  }

  focus() {
    this.node.focus({ preventScroll: true });
    getSelection().collapse(this.node, this.node.childNodes.length);
  }

  // Show a text, with its marks, as no act of the person's.
  show(text, content = nodes(text)) {
    this.#text = text;
    this.node.replaceChildren(...content);
    if (this.focused) this.focus();
  }

  // Put another text in the place of all, in a step that can be undone.
  replace(text, content) {
    this.#remember();
    this.show(text, content);
    this.focus();
    this.onchange(text);
  }

  // Put a text in the place of the selection.
  insert(text) {
    if (!this.focused || !this.node.contains(getSelection().anchorNode)) this.focus();
    const range = getSelection().getRangeAt(0);
    const fragment = new DocumentFragment();
    fragment.append(...nodes(text));
    range.deleteContents();
    range.insertNode(fragment);
    range.collapse(false);
    this.#remember();
    this.#changed();
  }

  insertCode(code) {
    if (this.focused) getSelection().collapseToEnd();
    this.insert(code);
  }

  insertMissingCode() {
    const present = codesOf(this.#text);
    const missing = codesOf(this.source).find((code) => !present.includes(code));
    if (missing) this.insertCode(missing);
  }

  #remember() {
    this.#past.push(this.#text);
    [this.#future, this.#lastInput] = [[], {}];
  }

  // A browser pads a last line break with another, so an edited target ends as its source does.
  // Control characters come unseen with pasted text, and XML cannot hold them.
  #changed() {
    const blank = (control) => (this.source.includes(control) ? control : " ");
    const text = read(this.node).replace(/\n+$/, "").replace(CONTROLS, blank);
    this.#text = text.trim() ? text + this.source.match(/\n*$/)[0] : "";
    this.onchange(this.#text);
  }

  #typed({ inputType, data, timeStamp }) {
    const goesOn = inputType === this.#lastInput.inputType && timeStamp - this.#lastInput.timeStamp < PAUSE_MS;
    if (!goesOn || data === " ") this.#remember();
    this.#lastInput = { inputType, timeStamp };
    this.#changed();
  }

  #beforeInput(event) {
    if (!event.inputType.startsWith("history")) return;
    event.preventDefault();
    this.#travel(event.inputType === "historyUndo");
  }

  #undoKeys(event) {
    const name = keyName(event);
    if (!["Ctrl+z", "Ctrl+Shift+z", "Ctrl+y"].includes(name)) return;
    event.preventDefault();
    this.#travel(name === "Ctrl+z");
  }

  // The caret goes to the end of what the step changed.
  #travel(back) {
    const [from, to] = back ? [this.#past, this.#future] : [this.#future, this.#past];
    if (!from.length) return;
    to.push(this.#text);
    this.#lastInput = {};
    const text = from.pop();
    const [was, head, tail] = [atoms(this.#text), atoms(text), []];
    while (head.length && head.at(-1) === was.pop()) tail.push(head.pop());
    const before = nodes(head.join(""));
    this.show(text, [...before, ...nodes(tail.reverse().join(""))]);
    getSelection().collapse(this.node, before.length);
    this.onchange(text);
  }

  #paste(event) {
    event.preventDefault();
    const tagged = event.clipboardData.getData(WITH_TAGS);
    const text = event.clipboardData.getData("text/plain").replace(RESERVED, "").replace(/\r\n?/g, "\n");
    this.insert(tagged ? withCodesOf(this.source, tagged) : text);
  }
}

// Copy the selection: with its tags for an editor, and without for other programs.
function copy(event) {
  if (getSelection().isCollapsed) return false;
  const text = read(getSelection().getRangeAt(0).cloneContents());
  event.clipboardData.setData("text/plain", plain(text));
  event.clipboardData.setData(WITH_TAGS, text);
  event.preventDefault();
  return true;
}

addEventListener("copy", (event) => {
  const range = getSelection().rangeCount && getSelection().getRangeAt(0);
  if (range && range.cloneContents().querySelector(".chip")) copy(event);
});

// A key press as "Ctrl+Shift+z". On a layout such as the Russian one, a letter goes by its place.
export function keyName(event) {
  const control = event.ctrlKey || event.metaKey;
  const byPlace = control && !event.altKey && event.code.startsWith("Key") && event.key > "\x7f";
  const key = byPlace ? event.code.at(-1) : event.key;
  const shift = event.shiftKey && !/^\d$/.test(key); // digits need Shift on the French layout
  return [control && "Ctrl", event.altKey && "Alt", shift && "Shift", key.length > 1 ? key : key.toLowerCase()].filter(Boolean).join("+");
}
