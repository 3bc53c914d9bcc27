// Entering an oven from a real table, to have it judged.

import { post } from "../../client/api.js";
import { loadRulesets } from "../../client/rulesets.js";
import { recall, remember } from "../../client/storage.js";
import { ask } from "../../lib/dialogs.js";
import { choice, field, h, icon, paint } from "../../lib/dom.js";
import { problem } from "../../lib/messages.js";
import { capital, times } from "../../lib/words.js";
import { citedRules } from "../../parts/rules.js";
import {
  amount,
  COLOURS,
  INGREDIENTS,
  ingredientCard,
  orderCard,
  ordersOf,
  orderTitle,
  tokens,
} from "./cards.js";
import { stamp, verdictFacts } from "./verdict.js";

export async function ovenCheck({ root }) {
  await loadRulesets();
  let oven = recall("oven") ?? [];
  let [seat, report, error] = [0, null, null];

  async function change(next) {
    [oven, report, error] = [next, null, null];
    remember("oven", oven);
    draw();
    const answer = await post("/v1/rulesets/mamma_mia/oven-checks", { oven }).catch((failure) => failure);
    if (oven !== next) return;
    if (answer instanceof Error) error = answer;
    else report = answer;
    draw();
  }

  const replaced = (index, ...entries) => [...oven.slice(0, index), ...entries, ...oven.slice(index + 1)];

  function addIngredient(ingredient) {
    const last = oven.at(-1);
    if (last?.ingredient === ingredient)
      change(replaced(oven.length - 1, { ...last, count: last.count + 1 }));
    else change([...oven, { type: "ingredient", ingredient, count: 1 }]);
  }

  function removeOne(index) {
    const entry = oven[index];
    change(entry.count > 1 ? replaced(index, { ...entry, count: entry.count - 1 }) : replaced(index));
  }

  function editAnswer(index) {
    const entry = oven[index];
    const kinds = [["", "Whichever fits"], ...INGREDIENTS.map((kind) => [kind, capital(kind)])];
    const count = (kind) =>
      field(
        [icon(kind), ` ${kind}`],
        h("input", { type: "number", name: kind, min: 0, max: 15, value: entry.from_hand?.[kind] ?? 0 }),
      );
    const content = [
      ["monotoni", "minimale"].includes(entry.order) &&
        field("The kind picked", choice({ name: "kind" }, kinds, entry.kind)),
      h("fieldset.from-hand", h("legend", "Added from hand"), INGREDIENTS.map(count)),
    ];
    ask("The owner's answer", content, "Judge again", (values) => {
      const added = Object.fromEntries(INGREDIENTS.map((kind) => [kind, Number(values[kind])]));
      change(replaced(index, { ...entry, kind: values.kind || null, from_hand: added }));
    });
  }

  const palette = () =>
    h(
      "section.panel",
      h(
        "p",
        "Tap the cards in the order that they were played. Each order is judged at once, and nothing is stored on the server.",
      ),
      h(
        "div.palette",
        h(
          "div.samples",
          { "data-arrows": true, role: "group", "aria-label": "Ingredients" },
          INGREDIENTS.map((kind) =>
            h(
              "button.pick",
              { "aria-label": `Add ${kind}`, onclick: () => addIngredient(kind) },
              ingredientCard(kind),
            ),
          ),
        ),
        field(
          "Orders of",
          choice(
            { onchange: ({ target }) => ((seat = Number(target.value)), draw()) },
            COLOURS.map((colour, place) => [place, `${capital(colour)} (${INGREDIENTS[place]})`]),
          ),
        ),
        h(
          "div.samples",
          { "data-arrows": true, role: "group", "aria-label": "Orders" },
          ordersOf(seat).map((order) =>
            h(
              "button.pick",
              {
                onclick: () => change([...oven, { type: "order", colour: COLOURS[seat], order }]),
              },
              h("span.unseen", `Add the order ${orderTitle(order)}`),
              h("span", { "aria-hidden": "true" }, orderCard(seat, order)),
            ),
          ),
        ),
      ),
    );

  function entry(card, index) {
    const verdict = report?.verdicts.find((one) => one.index === index);
    const name = card.order ? orderTitle(card.order) : amount(1, card.ingredient);
    return h(
      "li.entry",
      { class: error?.index === index && "picked" },
      h(
        "div.batch",
        card.order
          ? h(
              "span.slot",
              orderCard(COLOURS.indexOf(card.colour), card.order),
              verdict && stamp(verdict.baked),
            )
          : times(card.count, () => h("span.slot", ingredientCard(card.ingredient))),
      ),
      h(
        "button.remove",
        { "aria-label": `Remove ${name} at place ${index + 1}`, onclick: () => removeOne(index) },
        "Remove",
      ),
    );
  }

  const answerButton = (index) =>
    h("button", { onclick: () => editAnswer(index) }, "Add from hand, or pick a kind");

  const judged = (verdict) =>
    h(
      "article.dispute",
      h(
        "h3",
        `${capital(verdict.colour)}'s ${orderTitle(verdict.order)} ${verdict.baked ? "is baked" : "fails"}`,
      ),
      verdictFacts(verdict, COLOURS.indexOf(verdict.colour)),
      h("p.summary", verdict.summary),
      answerButton(verdict.index),
      h("details", h("summary", `Rules ${verdict.rules.join(", ")}`), citedRules("mamma_mia", verdict.rules)),
    );

  function draw() {
    paint(
      root,
      h(
        "div.heading",
        h("h1", "Judge an oven"),
        h("button", { disabled: !oven.length, onclick: () => change([]) }, "Empty the oven"),
      ),
      palette(),
      h(
        "div.beside.even",
        h(
          "section.felt.audit",
          { "aria-label": "The oven" },
          oven.length ? h("ol.strip", oven.map(entry)) : h("p.prompt", "The oven is empty."),
        ),
        h(
          "aside.panel",
          { "aria-live": "polite" },
          h("h2", "Verdicts"),
          error && [problem(error), oven[error.index]?.order && answerButton(error.index)],
          report?.verdicts.map(judged),
          report && h("p", "Left on the table: ", tokens(report.table)),
        ),
      ),
    );
  }

  await change(oven);
}
