import { getAll } from "./api.js";

let known = [];

export async function loadRulesets() {
  if (!known.length) known = await getAll("/v1/rulesets");
  return known;
}

export const rulesetOf = (id) => known.find((ruleset) => ruleset.id === id) ?? { id, title: id, rules: [] };
