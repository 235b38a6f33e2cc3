// What the pages share. Text only ever enters a page as a text node, so markup in it stays text.

const RETRY_MS = 1000;
const AWAY = "The server does not answer. Nothing is lost, and this page goes on when it is back.";
const GATEWAY_ERRORS = [502, 504];

export const $ = (id) => document.getElementById(id);

// `name` is a tag with its classes, as in "p.quiet". Children that are false or null are left out.
export function element(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = Object.assign(document.createElement(tag), { className: classes.join(" ") }, properties);
  made.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return made;
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export class Refusal extends Error {
  name = "Refusal";

  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

// The server's messages are clauses. One that begins with a file's name keeps its case.
const sentence = (clause) => clause.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/[^.?!]$/, "$&.");

export const tell = (message) => ($("notice").textContent = message);

let away = false;

// Fires "reconnected" on the window once the server answers again.
async function waitForServer() {
  if (away) return;
  away = true;
  const answers = () => fetch("static/icon.svg").then((response) => response.ok, () => false);
  do await new Promise((resume) => setTimeout(resume, RETRY_MS));
  while (!(await answers()));
  away = false;
  if ($("notice").textContent === AWAY) tell("");
  dispatchEvent(new Event("reconnected"));
}

// Paths are relative, so that a token in the page's own address goes with them.
export async function ask(path, body, method = body ? "POST" : "GET") {
  const json = body && !(body instanceof FormData);
  const options = json ? { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } } : { body };
  const response = await fetch(path, { method, ...options }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!response || GATEWAY_ERRORS.includes(response.status) || (!answer && (response.ok || response.status === 503))) {
    waitForServer();
    throw new Refusal(AWAY);
  }
  if (!response.ok) throw new Refusal(sentence(answer?.error ?? response.statusText), response.status);
  return answer;
}

addEventListener("unhandledrejection", (event) => tell(event.reason.message));
$("notice").onclick = () => tell("");
