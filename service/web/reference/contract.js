// The OpenAPI document.

import { h, inline } from "../lib/dom.js";

const METHODS = ["get", "post", "put", "patch", "delete"];

export const contract = await (await fetch("/openapi.json")).json();

export const refName = (ref) => ref.split("/").at(-1);

/** What a `$ref` points at, or the thing itself. */
export function resolved(thing) {
  if (!thing?.$ref) return thing;
  const { $ref, ...own } = thing;
  return {
    ...resolved(
      $ref
        .split("/")
        .slice(1)
        .reduce((parent, name) => parent[name], contract),
    ),
    ...own,
  };
}

export const operations = Object.entries(contract.paths).flatMap(([path, item]) =>
  METHODS.filter((method) => item[method]).map((method) => ({
    ...item[method],
    path,
    method: method.toUpperCase(),
    parameters: [...(item.parameters ?? []), ...(item[method].parameters ?? [])].map(resolved),
    requestBody: resolved(item[method].requestBody),
  })),
);

export const prose = (text) => text?.split("\n\n").map((paragraph) => h("p", inline(paragraph)));

export const pretty = (value) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));
export const sample = (value) => h("pre", { tabindex: 0 }, pretty(value));
