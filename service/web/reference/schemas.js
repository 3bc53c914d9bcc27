import { h, inline } from "../lib/dom.js";
import { contract, operations, prose, refName, resolved, sample } from "./contract.js";

const BOUNDS = {
  minimum: "at least",
  maximum: "at most",
  minLength: "shortest",
  maxLength: "longest",
  minItems: "fewest items",
  maxItems: "most items",
  pattern: "matches",
  default: "default",
};

const between = (items, separator) => items.map((item, place) => [place > 0 && separator, item]);
const literal = (value) => h("code", JSON.stringify(value));
export const schemaLink = (name) => h("a", { href: `#schema/${name}` }, name);

/** A schema in a few words, with links to those that it names. */
export function typeOf(schema) {
  if (schema.$ref) return schemaLink(refName(schema.$ref));
  if ("const" in schema) return literal(schema.const);
  if (schema.enum) return between(schema.enum.map(literal), " | ");
  if (schema.oneOf || schema.anyOf) return between((schema.oneOf ?? schema.anyOf).map(typeOf), " | ");
  if (schema.allOf) return between(schema.allOf.map(typeOf), " & ");
  if (schema.items) return ["list of ", typeOf(schema.items)];
  if (typeof schema.additionalProperties === "object") {
    return [
      "map of ",
      typeOf(schema.propertyNames ?? { type: "string" }),
      " to ",
      typeOf(schema.additionalProperties),
    ];
  }
  return [[schema.type ?? "anything"].flat().join(" | "), schema.format && ` (${schema.format})`];
}

function bounds(schema) {
  const all = Object.assign({}, ...(schema.anyOf ?? []), schema);
  const stated = Object.keys(BOUNDS).filter((name) => name in all && !("const" in all));
  return (
    stated.length > 0 &&
    h(
      "small",
      between(
        stated.map((name) => [`${BOUNDS[name]} `, literal(all[name])]),
        ", ",
      ),
    )
  );
}

/** Rows of `{name, note, schema, description}`. */
export function fieldList(rows) {
  return h(
    "dl.fields",
    rows.map(({ name, note, schema, description }) =>
      h(
        "div",
        h("dt", h("code", name), note && h("small", note)),
        h("dd", h("div.type", typeOf(schema)), h("p", inline(description)), bounds(schema)),
      ),
    ),
  );
}

export function shapeOf(named) {
  const schema = resolved(named);
  const members = schema.oneOf ?? schema.anyOf;
  if (members) {
    const { propertyName, mapping = {} } = schema.discriminator ?? {};
    const tagOf = (member) => Object.keys(mapping).find((tag) => mapping[tag] === member.$ref);
    return [
      h("p", "One of these", propertyName && [", told apart by ", h("code", propertyName)], ":"),
      fieldList(
        members.map((member) => ({
          name: tagOf(member) ?? "…",
          schema: member,
          description: resolved(member).description,
        })),
      ),
    ];
  }
  if (!schema.properties) return [h("p", typeOf(schema)), bounds(schema)];
  return fieldList(
    Object.entries(schema.properties).map(([name, property]) => ({
      name,
      note: !schema.required?.includes(name) && "optional",
      schema: property,
      description: resolved(property).description,
    })),
  );
}

export function schemaPage(name) {
  const { schemas } = contract.components;
  const mentions = (thing) => JSON.stringify(thing).includes(`"#/components/schemas/${name}"`);
  const users = [
    ...operations.filter(mentions).map((one) => h("a", { href: `#${one.operationId}` }, one.summary)),
    ...Object.keys(schemas)
      .filter((other) => mentions(schemas[other]))
      .map(schemaLink),
  ];
  return [
    h("h1", name),
    prose(schemas[name].description),
    shapeOf(schemas[name]),
    schemas[name].examples?.map((example) => [h("h2", "Example"), sample(JSON.stringify(example, null, 2))]),
    users.length > 0 && [h("h2", "Used by"), h("p", between(users, ", "))],
  ];
}
