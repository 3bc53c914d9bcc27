// A verdict on an order, as the oven audit and the oven check both show it.

import { h } from "../../lib/dom.js";
import { capital, some } from "../../lib/words.js";
import { kindsIn, recipe, tokens } from "./cards.js";

export const stamp = (baked) =>
  h("span.stamp", { class: baked ? "good" : "bad" }, baked ? "✓ Baked" : "✗ Failed");

export function verdictFacts(verdict, seat) {
  const { missing, missing_count: count, from_hand: added } = verdict;
  const fact = (name, value) => [h("dt", name), h("dd", value)];
  return h(
    "dl.facts",
    fact("Recipe", capital(recipe(seat, verdict.order))),
    fact("On the table", tokens(verdict.table_before)),
    count > 0 && fact("Missing", kindsIn(missing).length ? tokens(missing) : some(count, "card")),
    kindsIn(added).length > 0 && fact("From hand", tokens(added)),
  );
}
