// A table before its game starts.

import { cancelTable, standUp } from "../client/commands.js";
import { rulesetOf } from "../client/rulesets.js";
import { isClosed, seatBots } from "../client/seating.js";
import { me } from "../client/session.js";
import { hasEd25519 } from "../lib/crypto.js";
import { ask } from "../lib/dialogs.js";
import { choice, h, once, valuesOf } from "../lib/dom.js";
import { copy } from "../lib/sharing.js";
import { duration, when } from "../lib/time.js";
import { capital, some, spaced, times } from "../lib/words.js";
import { aboutTable, stopButton } from "./about-table.js";
import { CLOCK_RULE } from "./clock.js";
import { invitationTo, whoCanOpen } from "./links.js";
import { places } from "./places.js";
import { plate } from "./plate.js";

const SEALING =
  "When you sit, your browser seals a seed for the shuffle, and signs all that you do. It reveals the seed " +
  "once the table is full, so keep Croupier open on this device.";
const NOT_SIGNING =
  "This browser cannot sign here: that needs https and a recent browser. You sit without a key and with an " +
  "open seed, so nothing proves that the deal is fair, or that your moves are yours.";

/** `changed(game)` takes the reply to each write. `notice` is what the player must know of their seat. */
export function waitingRoom(game, changed, notice) {
  return h(
    "section.felt.waiting",
    { key: "waiting", "aria-label": "The table", tabindex: -1, "data-next": true },
    notice && h("p.notice", { role: "alert" }, notice),
    isClosed(game) ? closedTable(game) : openTable(game, changed),
    stopButton(game, changed),
    aboutTable(game),
    h("p.aside", "The server is already bound to its own seed:", h("code.digest", game.seed_commitment)),
  );
}

function closedTable(game) {
  const awaited = (seat) => game.seeds_awaited.includes(seat);
  const place = (seat) =>
    plate(game, seat, { details: h("small", awaited(seat) ? "Seed awaited" : "✓ Ready") });
  return [
    h("h2", `Waiting for ${some(game.seeds_awaited.length, "sealed seed")}`),
    h("div.plates", times(game.seat_count, place)),
    h(
      "p.aside",
      "The table has closed: its seats and seeds are fixed. Each seed is revealed by the device that sealed it. ",
      `If one is still missing on ${when(game.seeds_deadline)}, the game is cancelled.`,
    ),
  ];
}

/** The first is the default. */
function botLevels(game) {
  const others = rulesetOf(game.ruleset).bot_levels?.filter((level) => level !== "standard") ?? [];
  return ["standard", ...others.reverse()].map((level) => [level, capital(level)]);
}

function openTable(game, changed) {
  const link = invitationTo(game);
  const hosting = game.created_by === me()?.id;
  const write = (work) => (event) => once(game.event_id, async () => changed(await work(event)));
  const botLevel = () => document.querySelector(".waiting [name=level]").value;
  const fill = write((event) => seatBots(game, valuesOf(event)));
  const cancel = write(
    async () =>
      (await ask(
        "Cancel this table?",
        h("p", "Nobody will be able to play at it."),
        "Cancel the table",
        (_, signal) => cancelTable(game, signal),
      )) ?? game,
  );
  const hasFreeSeat = game.seats.length + game.reserved.filter(Boolean).length < game.seat_count;
  const terms = Object.entries(game.options).map(([name, value]) => `${capital(spaced(name))}: ${value}`);
  return [
    h("h2", `Waiting for ${some(game.seat_count - game.seats.length, "more player")}`),
    h(
      "p.aside",
      [...terms, `${duration(game.move_seconds * 1000)} for each move`].join(" · "),
      h("br"),
      CLOCK_RULE,
    ),
    places(game, write, botLevel),
    h(
      "div.invitation",
      h("input", {
        readonly: true,
        value: link,
        "aria-label": "Link to this table",
        onfocus: (event) => event.target.select(),
      }),
      h("button.gold", { onclick: () => copy(link, "Link") }, "Copy link"),
    ),
    h("p.aside", `Share this link. ${whoCanOpen(game)}`),
    h(
      "div.actions",
      hosting &&
        hasFreeSeat &&
        h(
          "form.row",
          { onsubmit: fill },
          choice({ name: "level", "aria-label": "The bots' level" }, botLevels(game)),
          h("button", "Fill with bots"),
        ),
      game.you !== null && h("button", { key: "stand", onclick: write(() => standUp(game)) }, "Stand up"),
      hosting && h("button", { key: "cancel", onclick: cancel }, "Cancel table"),
    ),
    h("p.aside", hasEd25519 ? SEALING : NOT_SIGNING),
  ];
}
