// The API's reference, drawn from its OpenAPI description, with a form to try each operation.

import { $, ask, element } from "./page.js";

const [{ paths, components }, { pairs }] = await Promise.all([ask("openapi.json"), ask("api/health")]);
const nameOf = (schema) => schema.$ref.split("/").pop();

function type(schema) {
  if (schema.$ref) return element("a", { href: `#${nameOf(schema)}` }, nameOf(schema));
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return choices.map((one, place) => [place ? " or " : "", type(one)]);
  if (schema.items) return ["list of ", type(schema.items)];
  return schema.enum?.join(", ") ?? schema.type;
}

function fields(entries) {
  const notes = ({ description, ...schema }) =>
    [description, ...["minimum", "maximum", "maxLength", "maxItems", "default"].map((key) => key in schema && `${key} ${JSON.stringify(schema[key])}`)];
  const row = ([name, schema]) =>
    element("tr", {}, element("th", {}, name), element("td", {}, type(schema)), element("td.quiet", {}, notes(schema).filter(Boolean).join("; ")));
  return element("table", {}, entries.map(row));
}

function exampleAddress(path, parameters) {
  const needed = parameters.filter((one) => one.in === "query" && one.required).map((one) => [one.name, one.schema.examples[0]]);
  const query = new URLSearchParams([...needed, ...(pairs.length > 1 ? [["from", pairs[0][0]], ["to", pairs[0][1]]] : [])]);
  return path.slice(1).replace("{id}", "1") + (query.size ? `?${query}` : "");
}

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

function operation(path, method, { description, parameters = [], requestBody, responses }) {
  const [takes, gives] = [requestBody, responses[200]].map((part) => part?.content["application/json"].schema);
  const address = element("input", { value: exampleAddress(path, parameters), ariaLabel: "Path" });
  const body = takes && element("textarea", { value: JSON.stringify(components.schemas[nameOf(takes)].examples[0]), ariaLabel: "Body" });
  const [command, status, output] = [element("pre.command"), element("b.status", { role: "status" }), element("pre.answer")];
  const oninput = () =>
    (command.textContent = `curl -X ${method} ${quoted(new URL(address.value, location).href)}${body ? ` --json ${quoted(body.value)}` : ""}`);
  const copy = () => {
    getSelection().selectAllChildren(command);
    navigator.clipboard?.writeText(command.textContent); // there is none over plain HTTP, but the selection is
  };
  const onsubmit = async (event) => {
    event.preventDefault();
    if (path.includes("units") && !confirm("This changes the memory. Send it?")) return;
    const response = await fetch(address.value, { method, body: body?.value, headers: { "Content-Type": "application/json" } });
    status.textContent = `${response.status} ${response.statusText}`;
    output.textContent = JSON.stringify(await response.json(), null, 2);
  };
  oninput();
  return element("form.card.operation", { onsubmit, oninput },
    element("h3", {}, `${method} ${path}`),
    element("p", {}, description),
    element("p.quiet", {}, takes && ["Takes ", type(takes), ". "], "Returns ", type(gives), "."),
    fields(parameters.filter((one) => pairs.length > 1 || !["from", "to"].includes(one.name)).map((one) => [one.name, one.schema])),
    address, body, command,
    element("div.actions", {}, element("button.primary", {}, "Send"), element("button", { type: "button", onclick: copy }, "Copy as curl"), status),
    output);
}

$("reference").append(
  element("h2", {}, "Operations"),
  ...Object.entries(paths).flatMap(([path, item]) => Object.entries(item).map(([method, one]) => operation(path, method.toUpperCase(), one))),
  element("h2", {}, "Objects"),
  ...Object.entries(components.schemas).map(([id, schema]) =>
    element("section.card", { id }, element("h3", {}, id), fields(Object.entries(schema.properties)))));
