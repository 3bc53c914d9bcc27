// A game as it is being played.

import { get, post } from "../client/api.js";
import { Pacer, PACES, pace } from "../client/pacer.js";
import { finishInterrupted, makeMove } from "../client/play.js";
import { rulesetOf } from "../client/rulesets.js";
import { me } from "../client/session.js";
import { remember } from "../client/storage.js";
import { follow } from "../client/stream.js";
import { choice, h, paint } from "../lib/dom.js";
import { shortcuts } from "../lib/keys.js";
import { announce, ask, toast } from "../lib/messages.js";
import { copy } from "../lib/sharing.js";
import { duration, timeUntil } from "../lib/time.js";
import { capital, nameOf } from "../lib/words.js";
import { felt } from "../parts/felt.js";
import { gameHeading, linkTo, loadGame } from "../parts/frame.js";
import { kindOf } from "../parts/kinds.js";
import { describe, pauseAfter } from "../parts/narration.js";
import { showRules } from "../parts/rules.js";
import { waitingRoom } from "../parts/waiting.js";

const LOG_LENGTH = 40;
const reloadedAt = performance.getEntriesByType("navigation")[0]?.type === "reload" ? location.hash : null;
let greeted = false;

export async function table({ root, id, signal, reopen }) {
  const first = await loadGame(id);
  const after = first.seq > LOG_LENGTH ? `&after=${id}.${first.seq - LOG_LENGTH}` : "";
  const recent = await get(`/v1/games/${id}/events?limit=${LOG_LENGTH}${after}`);
  if (signal.aborted) return;
  const openedAs = me()?.id;
  const pacer = new Pacer(first, { show, signal, pause: (event) => pauseAfter(event, pacer.shown) });
  let [draft, sending, trouble, announced] = [{}, null, null, first.seq];

  function show() {
    const news = pacer.history(4).filter(({ seq }) => seq > announced);
    for (const event of news) announce(describe(event, pacer.shown));
    if (news.length && !pacer.behind && pacer.shown.legal.length) announce("Your turn.");
    announced = news.at(-1)?.seq ?? announced;
    draw();
  }

  function report(text) {
    trouble = text;
    draw();
  }

  function onConnection(up) {
    if (up) toast("Reconnected. Nothing was lost.");
    report(up ? null : "The connection is lost. Reconnecting…");
  }

  function changed(game) {
    const stoodUp = game.you === null && pacer.shown.you !== null;
    if (stoodUp && game.private && game.created_by !== openedAs) location.hash = "/";
    // A guest who registered in order to sit down has had a spectator's stream so far.
    else if (me()?.id !== openedAs) reopen();
    else pacer.receive({ game });
  }

  async function act(action) {
    if (sending === pacer.shown.turn?.move) return;
    sending = pacer.shown.turn.move;
    draw();
    try {
      pacer.receive(await makeMove(pacer.shown, action));
    } catch (error) {
      sending = null;
      draw();
      throw error;
    }
  }

  async function resign() {
    const warning = h("p", "A bot plays your cards to the end, and you rank below all who stay.");
    const game = await ask("Resign this game?", warning, "Resign now", () =>
      post(`/v1/games/${id}/resignation`),
    );
    if (game) pacer.receive({ game });
  }

  function status(game, event) {
    const { turn } = pacer.latest;
    const mine = game.legal.length > 0;
    let text = game.result ? "The game is over." : event && describe(event, game);
    if (turn && !pacer.behind) text = mine ? "Your turn" : `Waiting for ${nameOf(game, turn.seat)}`;
    if (turn && sending === turn.move) text = "Sending your move…";
    return h(
      "div.status",
      { class: mine && "mine" },
      h("strong", text),
      turn && !pacer.behind && h("span.clock", { role: "timer" }, timeLeft()),
      pacer.behind > 0 && h("button.skip", { onclick: () => pacer.skip(), "aria-keyshortcuts": "s" }, "Skip"),
    );
  }

  const timeLeft = () => (pacer.latest.turn ? `${duration(timeUntil(pacer.latest.turn.deadline))} left` : "");

  function sidebar(game, log) {
    const playing =
      pacer.latest.status === "playing" && game.seats.some((one) => one.seat === game.you && !one.resigned);
    const paces = Object.keys(PACES).map((name) => [name, `${capital(name)} pace`]);
    return h(
      "aside.panel",
      h("h2", "What happened"),
      h(
        "div.row",
        choice(
          { "aria-label": "Pace", onchange: (event) => remember("pace", event.target.value) },
          paces,
          pace(),
        ),
        h("button", { onclick: () => copy(linkTo(game, `/games/${id}`), "Link") }, "Share"),
        playing && h("button.danger", { onclick: resign }, "Resign"),
      ),
      h(
        "ol.log",
        [...log]
          .reverse()
          .map((event) =>
            h(
              "li",
              { key: event.seq },
              h(
                "a",
                { href: `#/events/${event.id}` },
                kindOf(game.ruleset).recalled(event, game, log) ?? describe(event, game),
              ),
            ),
          ),
      ),
    );
  }

  function draw() {
    if (signal.aborted) return;
    const { shown, latest } = pacer;
    const game = pacer.behind || sending === shown.turn?.move ? { ...shown, legal: [] } : shown;
    if (draft.move !== latest.turn?.move) draft = { move: latest.turn?.move };
    const log = pacer.history(LOG_LENGTH);
    const event = log.at(-1)?.seq === game.seq ? log.at(-1) : null;
    document.title = `${latest.legal.length ? "Your turn · " : ""}${rulesetOf(game.ruleset).title} · Croupier`;
    paint(
      root,
      gameHeading(game, "table"),
      trouble && h("p.banner", { role: "alert" }, trouble),
      latest.status === "waiting"
        ? waitingRoom(game, changed)
        : h(
            "div.beside",
            felt({ game, event, status: status(game, event), act, draft, redraw: draw }),
            sidebar(game, log),
          ),
    );
  }

  const ticking = setInterval(() => root.querySelector(".clock")?.replaceChildren(timeLeft()), 500);
  signal.addEventListener("abort", () => clearInterval(ticking));
  shortcuts({ s: () => pacer.skip(), "?": () => showRules(first.ruleset) }, signal);
  pacer.receive({ events: recent.items, game: first });
  // On a phone the table needs the whole screen.
  if (first.status === "playing") root.querySelector(".felt").scrollIntoView({ block: "nearest" });
  follow(first, { signal, onConnection, onMessage: (message) => pacer.receive(message) }).catch((error) =>
    report(`This table no longer updates. ${error.message}`),
  );
  if (!greeted && reloadedAt === location.hash && first.status === "playing")
    toast("Resumed where you left off.");
  greeted = true;
  await finishInterrupted(first);
}
