// The work that the browser keeps: each job, and each of its rows, in IndexedDB.

import { tell } from "./page.js";

const UNKEPT = "This browser cannot keep your work. Download it before you leave the page.";

const result = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function open() {
  const request = indexedDB.open("tmend");
  request.onupgradeneeded = () => {
    request.result.createObjectStore("jobs", { keyPath: "id" });
    request.result.createObjectStore("rows", { keyPath: ["job", "number"] });
  };
  return result(request);
}

const database = await open().catch(() => null);
const rowsOf = (id) => IDBKeyRange.bound([id, 0], [id, Infinity]);
const all = (store, range) => (database ? result(database.transaction(store).objectStore(store).getAll(range)) : []);

// Other tabs hear of each change, so that none of them saves an older row over it.
export const otherTabs = new BroadcastChannel("tmend");

let unfinished = 0;
let failed = false;

async function change(apply) {
  unfinished++;
  try {
    const transaction = database.transaction(["jobs", "rows"], "readwrite");
    apply(transaction.objectStore("jobs"), transaction.objectStore("rows"));
    transaction.commit();
    await new Promise((oncomplete, onabort) => Object.assign(transaction, { oncomplete, onabort }));
  } catch {
    failed = tell(UNKEPT);
  }
  unfinished--;
}

export const keptJobs = () => all("jobs");
export const keptRows = (id) => all("rows", rowsOf(id));

export function keep(job, records) {
  change((jobs, rows) => {
    jobs.put(job);
    for (const record of records) rows.put(record);
  });
  otherTabs.postMessage({ id: job.id, records });
}

export function discard(id) {
  otherTabs.postMessage({ id, discarded: true });
  return change((jobs, rows) => {
    jobs.delete(id);
    rows.delete(rowsOf(id));
  });
}

addEventListener("beforeunload", (event) => (failed || unfinished) && event.preventDefault());
