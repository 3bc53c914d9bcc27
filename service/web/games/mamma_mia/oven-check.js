// Entering an oven from a real table, or changing a game's, to have it judged.

import { get, post } from "../../client/api.js";
import { loadRulesets } from "../../client/rulesets.js";
import { recall, remember } from "../../client/storage.js";
import { h, once, paint } from "../../lib/dom.js";
import { times } from "../../lib/words.js";
import { amount, COLOURS, ingredientCard, orderCard, orderTitle } from "./cards.js";
import { OvenDraft } from "./oven-draft.js";
import { palette, typingBox } from "./oven-input.js";
import { verdictsPanel } from "./oven-verdicts.js";
import { stamp } from "./verdict.js";

const judge = (question) => post("/v1/rulesets/mamma_mia/oven-checks", { ...question, partial: true });
const titleOf = (entry) => (entry.order ? orderTitle(entry.order) : amount(entry.count, entry.ingredient));

export async function ovenCheck({ root, query, signal }) {
  await loadRulesets();
  const draft = new OvenDraft(recall("oven") ?? []);
  // `misread` is what stopped the typed lines.
  let [seat, report, error, misread] = [0, null, null, null];

  async function judgeAgain() {
    const oven = draft.entries;
    [report, error] = [null, null];
    remember("oven", oven);
    draw();
    const answer = await judge({ oven }).catch((failure) => failure);
    if (oven !== draft.entries) return;
    if (answer instanceof Error) error = answer;
    else report = answer;
    draw();
  }

  const editing =
    (edit) =>
    (...what) => (edit(...what), judgeAgain());

  async function read(text) {
    const { oven, stopped } = await judge({ text });
    misread = stopped?.detail;
    draft.set(oven);
    await judgeAgain();
    if (!stopped) root.querySelector(".audit").scrollIntoView({ block: "nearest" });
  }

  function aim(mode) {
    draft.mode = draft.mode === mode ? "append" : mode;
    draw();
    root.querySelector(".palette").scrollIntoView({ block: "nearest" });
  }

  function prompt() {
    const target =
      draft.picked !== null && `${titleOf(draft.entries[draft.picked])} at place ${draft.picked + 1}`;
    if (draft.mode === "insert") return `The cards that you tap go in before the ${target}.`;
    if (draft.mode === "replace") return `Tap the card that replaces the ${target}.`;
    return "Tap the cards in the order that they were played. Each order is judged at once, and nothing is stored on the server.";
  }

  function tools() {
    const { picked, entries, mode } = draft;
    const aimer = (label, name) =>
      h("button", { "aria-pressed": String(mode === name), onclick: () => aim(name) }, label);
    const mover = (label, step) =>
      h("button", { disabled: !entries[picked + step], onclick: editing(() => draft.move(step)) }, label);
    return h(
      "div.actions.corrections",
      { role: "group", "aria-label": "Correct the picked entry" },
      aimer("Insert before", "insert"),
      aimer("Replace", "replace"),
      mover("Move earlier", -1),
      mover("Move later", 1),
    );
  }

  function entry(card, index) {
    const verdict = report?.verdicts.find((one) => one.index === index);
    const [place, isPicked] = [`at place ${index + 1}`, draft.picked === index];
    const faces = card.order
      ? h("span.slot", orderCard(COLOURS.indexOf(card.colour), card.order), verdict && stamp(verdict.baked))
      : times(card.count, () => h("span.slot", ingredientCard(card.ingredient)));
    return h(
      "li.entry",
      { class: [isPicked && "picked", report?.stopped?.index === index && "at-fault"] },
      h(
        "button.slot",
        {
          "aria-pressed": String(isPicked),
          onclick: () => (draft.pick(isPicked ? null : index), draw()),
        },
        h("span.unseen", `Correct ${titleOf(card)} ${place}`),
        h("span.batch", { "aria-hidden": "true" }, faces),
      ),
      h(
        "button.remove",
        {
          "aria-label": `Remove ${titleOf({ ...card, count: 1 })} ${place}`,
          "data-single-tap": true,
          onclick: editing(() => draft.removeOne(index)),
        },
        "Remove",
      ),
    );
  }

  function draw() {
    const { entries, picked } = draft;
    const button = (label, able, edit) => h("button", { disabled: !able, onclick: editing(edit) }, label);
    paint(
      root,
      h("div.heading", h("h1", "Judge an oven")),
      h(
        "section.panel",
        h("p", { role: "status" }, prompt()),
        palette(seat, {
          choose: (chosen) => ((seat = chosen), draw()),
          add: editing((card) => draft.add(card)),
        }),
        typingBox(misread, (text) => once("read", () => read(text))),
      ),
      h(
        "div.beside.even",
        h(
          "section.felt.audit",
          { "aria-label": "The oven" },
          h(
            "div.actions",
            button("Undo", draft.canUndo, () => draft.undo()),
            button("Redo", draft.canRedo, () => draft.redo()),
            button("Empty the oven", entries.length, () => draft.set([])),
          ),
          entries.length > 0 && h("ol.strip", entries.map(entry)),
          picked === null
            ? h("p.prompt", entries.length ? "Tap an entry to correct it." : "The oven is empty.")
            : tools(),
        ),
        verdictsPanel(
          { entries, report, error },
          editing((index, answer) => draft.amend(index, answer)),
        ),
      ),
    );
  }

  if (query.has("game")) {
    const [game, round] = ["game", "round"].map((name) => encodeURIComponent(query.get(name) ?? 1));
    const { oven } = await get(`/v1/games/${game}/ovens/${round}`);
    if (signal.aborted) return;
    draft.set(oven);
    history.replaceState(history.state, "", "#/oven-check"); // A reload must not undo the changes made since.
  }
  await judgeAgain();
}
