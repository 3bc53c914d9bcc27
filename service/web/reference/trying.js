// A form that sends an operation's request to this service, and the same request as a curl line.

import { readCredential } from "../client/secrets.js";
import { field, h, once, paint } from "../lib/dom.js";
import { problem } from "../lib/messages.js";
import { tamed } from "../lib/user-text.js";
import { pretty, sample } from "./contract.js";
import { needsPractice, practiceValues } from "./practice.js";

const MOST_SHOWN = 200_000;
// The token and the ids carry over from one operation to the next, in memory only.
const carried = {};
const NO_GENERAL_EXAMPLE = ["make_move", "ask_what_if", "audit_export"]; // Their bodies fit one game only.

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function requestOf(operation, values) {
  const given = (place) =>
    operation.parameters
      .filter((one) => one.in === place && values[one.name])
      .map(({ name }) => [name, values[name]]);
  const path = operation.path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(values[name]));
  const query = String(new URLSearchParams(given("query")));
  const headers = [...given("header"), ...(values.body ? [["Content-Type", "application/json"]] : [])];
  return { url: `${location.origin}${path}${query && `?${query}`}`, headers, body: values.body || undefined };
}

function curl(operation, values, needsToken) {
  const { url, headers, body } = requestOf(operation, values);
  return [
    `curl -N${operation.method === "GET" ? "" : ` -X ${operation.method}`} ${quoted(url)}`,
    ...(needsToken || values.token ? ['-H "Authorization: Bearer $TOKEN"'] : []),
    ...headers.map(([name, value]) => `-H ${quoted(`${name}: ${value}`)}`),
    ...(body ? [`-d ${quoted(JSON.stringify(parsed(body)) ?? body)}`] : []),
  ].join(" \\\n  ");
}

export function tryIt(operation, needsToken, signal) {
  const root = h("section.panel");
  const example = operation.requestBody?.content["application/json"]?.example;
  const values = {
    token: operation.security?.length ? (carried.token ?? "") : "",
    body:
      operation.requestBody && !NO_GENERAL_EXAMPLE.includes(operation.operationId)
        ? pretty(example ?? {})
        : "",
  };
  for (const { name, in: place, example: usual } of operation.parameters) {
    // The examples' ids are of a game that this service does not have.
    values[name] =
      place === "path" ? String(carried[name] ?? (name.endsWith("_id") ? "" : (usual ?? ""))) : "";
  }
  let [reply, sending] = [null, new AbortController()];
  signal.addEventListener("abort", () => sending.abort());

  async function send() {
    sending.abort();
    const own = (sending = new AbortController());
    const { url, headers, body } = requestOf(operation, values);
    if (values.token) headers.push(["Authorization", `Bearer ${readCredential(values.token).token}`]);
    try {
      const response = await fetch(url, { method: operation.method, headers, body, signal: own.signal });
      const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
      // Shown as it comes, for a stream's sake.
      for (let text = "", done = false; !done;) {
        const chunk = (await reader?.read()) ?? { done: true };
        [text, done] = [text + (chunk.value ?? ""), chunk.done];
        const json = done ? parsed(text) : undefined;
        reply = () => [
          h("h3", { role: "status" }, `${response.status} ${response.statusText}`),
          text && sample(tamed(pretty(json ?? text).slice(0, MOST_SHOWN))),
        ];
        if (json?.token) carried.token = json.token;
        if (json?.seed_commitment && json.id)
          Object.assign(carried, { game_id: json.id, event_id: json.event_id });
        draw();
      }
    } catch (error) {
      if (!own.signal.aborted) reply = () => problem(new Error(error.message));
      draw();
    }
  }

  async function practise() {
    reply = () => h("p.hint", { role: "status" }, "Setting up…");
    draw();
    try {
      for (const [name, value] of Object.entries(await practiceValues(operation))) {
        if (name in values) values[name] = pretty(value);
      }
      carried.token = values.token || carried.token;
      reply = () => h("p.hint", { role: "status" }, "Filled in. Now press Send.");
    } catch (error) {
      reply = () => problem(error);
    }
    draw();
  }

  function oninput({ target }) {
    carried[target.name] = values[target.name] = target.value;
    draw();
  }

  const input = (name, more) =>
    h("input", { name, live: { value: values[name] }, autocomplete: "off", ...more });
  const draw = () =>
    paint(
      root,
      h("h2", "Try it"),
      h(
        "form.stack",
        { oninput, onsubmit: send },
        h(
          "div.inputs",
          operation.security?.length > 0 &&
            field("Token", input("token", { type: "password", required: needsToken })),
          operation.parameters.map(({ name, required }) => field(name, input(name, { required }))),
        ),
        operation.requestBody &&
          field(
            "Body",
            h("textarea", {
              name: "body",
              rows: 10,
              spellcheck: "false",
              required: operation.requestBody.required,
              live: { value: values.body },
            }),
          ),
        h("pre.curl", { tabindex: 0 }, curl(operation, values, needsToken)),
        h(
          "div.row",
          h("button.primary", "Send"),
          needsPractice(operation) &&
            h("button", { type: "button", onclick: () => once(root, practise) }, "Fill in practice values"),
          h("small", "These are real requests to this service."),
        ),
      ),
      reply?.(),
    );
  draw();
  return root;
}
