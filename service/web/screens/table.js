// A game as it is being played.

import { get, post } from "../client/api.js";
import { Pacer, PACES, pace } from "../client/pacer.js";
import { finishInterrupted, makeMove } from "../client/play.js";
import { rulesetOf } from "../client/rulesets.js";
import { me } from "../client/session.js";
import { remember } from "../client/storage.js";
import { follow } from "../client/stream.js";
import { describe, pauseAfter } from "../games/index.js";
import { choice, h, paint } from "../lib/dom.js";
import { shortcuts } from "../lib/keys.js";
import { announce, ask, toast } from "../lib/messages.js";
import { copy } from "../lib/sharing.js";
import { duration, timeUntil } from "../lib/time.js";
import { capital, nameOf } from "../lib/words.js";
import { felt } from "../parts/felt.js";
import { gameHeading, linkTo, loadGame } from "../parts/frame.js";
import { showRules } from "../parts/rules.js";
import { waitingRoom } from "../parts/waiting.js";

const LOG_LENGTH = 40;
const reloadedAt = performance.getEntriesByType("navigation")[0]?.type === "reload" ? location.hash : null;
let greeted = false;

export async function table({ root, id, signal }) {
  const first = await loadGame(id);
  const after = first.seq > LOG_LENGTH ? `&after=${id}.${first.seq - LOG_LENGTH}` : "";
  let log = (await get(`/v1/games/${id}/events?limit=${LOG_LENGTH}${after}`)).items.filter(({ seq }) => seq <= first.seq);
  if (signal.aborted) return;
  let [draft, sending, connected] = [{}, null, true];
  let following = new AbortController();
  let followingAs;

  const pacer = new Pacer(first, { show, signal, pause: (event) => pauseAfter(event, first) });

  function show(events) {
    log = [...log, ...events].slice(-LOG_LENGTH);
    for (const event of events.slice(-4)) announce(describe(event, pacer.shown));
    if (events.length && !pacer.behind && pacer.shown.legal.length) announce("Your turn.");
    draw();
  }

  // A guest who registers in order to sit down needs a new stream, with their own eyes.
  function listen() {
    if (followingAs === (me()?.id ?? null) || signal.aborted) return;
    followingAs = me()?.id ?? null;
    following.abort();
    following = new AbortController();
    const onConnection = (up) => {
      connected = up;
      if (up) toast("Reconnected. Nothing was lost.");
      draw();
    };
    follow(pacer.latest, { signal: following.signal, onConnection, onMessage: (message) => pacer.receive(message) });
  }

  async function changed(game) {
    if (game.private && game.you === null && pacer.shown.you !== null && game.created_by !== me()?.id) {
      location.hash = "/";
    } else if (followingAs !== (me()?.id ?? null)) {
      // What the old stream sent may be newer than this reply, and is a spectator's view.
      following.abort();
      pacer.reset(await loadGame(id));
      listen();
    } else pacer.receive({ game });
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
    const game = await ask("Resign this game?", warning, "Resign now", () => post(`/v1/games/${id}/resignation`));
    if (game) pacer.receive({ game });
  }

  function status(game) {
    const { turn } = pacer.latest;
    const mine = game.legal.length > 0;
    const last = log.at(-1)?.seq === game.seq ? describe(log.at(-1), game) : "";
    let text = game.result ? "The game is over." : last;
    if (turn && !pacer.behind) text = mine ? "Your turn" : `Waiting for ${nameOf(game, turn.seat)}`;
    if (turn && sending === turn.move) text = "Sending your move…";
    return h("div.status", { class: mine && "mine" },
      h("strong", text),
      turn && !pacer.behind && h("span.clock", { role: "timer" }, timeLeft()),
      pacer.behind > 0 && h("button.skip", { onclick: () => pacer.skip(), "aria-keyshortcuts": "s" }, "Skip"));
  }

  const timeLeft = () => (pacer.latest.turn ? `${duration(timeUntil(pacer.latest.turn.deadline))} left` : "");

  function sidebar(game) {
    const playing = pacer.latest.status === "playing" && game.seats.some((one) => one.seat === game.you && !one.resigned);
    const paces = Object.keys(PACES).map((name) => [name, `${capital(name)} pace`]);
    return h("aside.panel",
      h("h2", "What happened"),
      h("div.row",
        choice({ "aria-label": "Pace", onchange: (event) => remember("pace", event.target.value) }, paces, pace()),
        h("button", { onclick: () => copy(linkTo(game, `/games/${id}`), "Link") }, "Share"),
        playing && h("button.danger", { onclick: resign }, "Resign")),
      h("ol.log", [...log].reverse().map((event) =>
        h("li", { key: event.seq }, h("a", { href: `#/events/${event.id}` }, describe(event, game))))));
  }

  function draw() {
    if (signal.aborted) return;
    const { shown, latest } = pacer;
    const game = pacer.behind || sending === shown.turn?.move ? { ...shown, legal: [] } : shown;
    if (draft.move !== latest.turn?.move) draft = { move: latest.turn?.move };
    const event = log.at(-1)?.seq === game.seq ? log.at(-1) : null;
    document.title = `${latest.legal.length ? "Your turn · " : ""}${rulesetOf(game.ruleset).title} · Croupier`;
    paint(root,
      gameHeading(game, "table"),
      !connected && h("p.banner", { role: "alert" }, "The connection is lost. Reconnecting…"),
      latest.status === "waiting" ? waitingRoom(game, changed)
        : h("div.beside", felt({ game, event, status: status(game), act, draft, redraw: draw }), sidebar(game)));
  }

  const ticking = setInterval(() => root.querySelector(".clock")?.replaceChildren(timeLeft()), 500);
  signal.addEventListener("abort", () => {
    clearInterval(ticking);
    following.abort();
  });
  shortcuts({ s: () => pacer.behind && pacer.skip(), "?": () => showRules(first.ruleset) }, signal);
  draw();
  listen();
  if (!greeted && reloadedAt === location.hash && first.status === "playing") toast("Resumed where you left off.");
  greeted = true;
  await finishInterrupted(first);
}
