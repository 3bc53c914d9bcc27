// The two ways to enter an oven: cards to tap, and lines to type.

import { recall, remember } from "../../client/storage.js";
import { choice, field, h, valuesOf } from "../../lib/dom.js";
import { problem } from "../../lib/messages.js";
import { capital } from "../../lib/words.js";
import { COLOURS, INGREDIENTS, ingredientCard, orderCard, ordersOf, orderTitle } from "./cards.js";

const EXAMPLE = "3 mushrooms\n1 pepper\ngreen mushroom pizza + 1 mushroom";

/** It offers that seat's orders. `choose(seat)` asks for another's, and `add(entry)` takes a tapped card. */
export function palette(seat, { choose, add }) {
  const group = (label, buttons) =>
    h("div.samples", { "data-arrows": true, role: "group", "aria-label": label }, buttons);
  const ingredient = (kind) =>
    h(
      "button.pick",
      { "aria-label": `Add ${kind}`, onclick: () => add({ type: "ingredient", ingredient: kind, count: 1 }) },
      ingredientCard(kind),
    );
  const order = (name) =>
    h(
      "button.pick",
      { onclick: () => add({ type: "order", colour: COLOURS[seat], order: name }) },
      h("span.unseen", `Add the order ${orderTitle(name)}`),
      h("span", { "aria-hidden": "true" }, orderCard(seat, name)),
    );
  return h(
    "div.palette",
    group("Ingredients", INGREDIENTS.map(ingredient)),
    field(
      "Orders of",
      choice(
        { onchange: ({ target }) => choose(Number(target.value)) },
        COLOURS.map((colour, place) => [place, `${capital(colour)} (${INGREDIENTS[place]})`]),
      ),
    ),
    group("Orders", ordersOf(seat).map(order)),
  );
}

/** `fault` says why the last lines were not read to their end. */
export function typingBox(fault, read) {
  const box = h(
    "textarea",
    {
      name: "text",
      rows: 6,
      required: true,
      spellcheck: "false",
      autocapitalize: "none",
      placeholder: EXAMPLE,
      oninput: ({ target }) => remember("typedOven", target.value),
    },
    recall("typedOven"),
  );
  return h(
    "details",
    h("summary", "Or type the oven"),
    h(
      "form.stack",
      { onsubmit: (event) => read(valuesOf(event).text) },
      field("One entry a line, first played first", box),
      h("p.hint", "An order has its owner's colour, and after a + the cards from hand, or “missing”."),
      fault && problem({ message: fault }),
      h("div.row", h("button.primary", "Judge these lines")),
    ),
  );
}
