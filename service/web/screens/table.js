// A game as it is being played.

import { getAll } from "../client/api.js";
import { finishInterrupted, makeMove, resign } from "../client/commands.js";
import { Pacer, PACES, pace, resumePoint } from "../client/pacer.js";
import { rulesetOf } from "../client/rulesets.js";
import { me } from "../client/session.js";
import { remember } from "../client/storage.js";
import { ask } from "../lib/dialogs.js";
import { choice, h, paint } from "../lib/dom.js";
import { shortcuts } from "../lib/keys.js";
import { announce, toast } from "../lib/messages.js";
import { settle } from "../lib/taps.js";
import { sentence } from "../lib/user-text.js";
import { capital } from "../lib/words.js";
import { aboutTable, stopButton } from "../parts/about-table.js";
import { clock, clockNotice } from "../parts/clock.js";
import { followGame } from "../parts/connection.js";
import { felt } from "../parts/felt.js";
import { gameHeading, loadGame } from "../parts/frame.js";
import { kindOf } from "../parts/kinds.js";
import { invitationTo, share } from "../parts/links.js";
import { logList } from "../parts/log.js";
import { nameOf } from "../parts/names.js";
import { pauseAfter } from "../parts/narration.js";
import { showRules } from "../parts/rules.js";
import { seatKeeper, seatKeys } from "../parts/signing.js";
import { setTitle } from "../parts/title.js";
import { waitingRoom } from "../parts/waiting.js";

const UNSENT = "Your last move never reached the table, and was not sent again. Choose it anew.";
let reloadedAt = performance.getEntriesByType("navigation")[0]?.type === "reload" ? location.hash : null;

export async function table({ root, id, signal, reopen }) {
  const first = await loadGame(id);
  const [events, start] = await Promise.all([getAll(`/v1/games/${id}/events`), resumePoint(first)]);
  if (signal.aborted) return;
  const openedAs = me()?.id;
  const pacer = new Pacer(start, { show, signal, pause: (event) => pauseAfter(event, pacer.shown) });
  const keeper = seatKeeper(() => pacer.latest, {
    receive: (game) => pacer.receive({ game }),
    redraw: draw,
    signal,
  });
  // `sending` and `unsent` are move numbers.
  let [draft, sending, unsent, drawn] = [{}, null, null, start];

  function show() {
    const [before, now, log] = [drawn, (drawn = pacer.shown), pacer.log()];
    const news = log.slice(-4).filter(({ seq }) => seq > before.seq);
    for (const event of news) announce(sentence(event));
    if (news.length && !pacer.behind && now.legal.length) announce("Your turn.");
    const hadControls = before.status === "waiting" || (before.legal.length && sending !== before.turn.move);
    if (news.length && hadControls) settle(root);
    draw();
    keeper.attend();
    if (before.status !== now.status) bringIntoView();
  }

  // On a phone the table needs the whole screen.
  const bringIntoView = () =>
    (root.querySelector(".result") ?? root.querySelector(".felt"))?.scrollIntoView({ block: "nearest" });

  function changed(game) {
    const stoodUp = game.you === null && pacer.shown.you !== null;
    if (stoodUp && game.private && game.created_by !== openedAs) location.hash = "/";
    // A guest who registered in order to sit down has had a spectator's stream so far.
    else if (me()?.id !== openedAs) reopen();
    else pacer.receive({ game });
  }

  async function act(action) {
    if (sending === pacer.shown.turn?.move) return;
    [sending, unsent] = [pacer.shown.turn.move, null];
    draw();
    try {
      pacer.receive(await makeMove(pacer.shown, action, signal));
    } catch (error) {
      sending = null;
      draw();
      throw error;
    }
  }

  async function offerResigning() {
    const warning = h("p", "A bot plays your cards to the end, and you rank below all who stay.");
    const game = await ask("Resign this game?", warning, "Resign now", (_, cancelled) =>
      resign(pacer.latest, cancelled),
    );
    if (game) pacer.receive({ game });
  }

  function status(game, event) {
    const { turn } = pacer.latest;
    const mine = game.legal.length > 0;
    const notice =
      keeper.notice() ??
      (turn?.move === unsent ? UNSENT : clockNotice(pacer.latest, pacer.log(pacer.latest)));
    let text = game.result ? "The game is over." : event && sentence(event);
    if (turn && !pacer.behind) text = mine ? "Your turn" : `Waiting for ${nameOf(game, turn.seat)}`;
    if (turn && sending === turn.move) text = "Sending your move…";
    return [
      notice && h("p.notice", { role: "alert" }, notice),
      h(
        "div.status",
        { class: mine && "mine" },
        h("strong", text),
        turn && !pacer.behind && h("span.time", clock(turn)),
        pacer.behind > 0 &&
          h("button.skip", { onclick: () => pacer.skip(), "aria-keyshortcuts": "s" }, "Skip"),
      ),
    ];
  }

  function sidebar(game, log) {
    const playing =
      pacer.latest.status === "playing" && game.seats.some((one) => one.seat === game.you && !one.resigned);
    const paces = Object.keys(PACES).map((name) => [name, `${capital(name)} pace`]);
    return h(
      "aside.panel",
      h(
        "div.row",
        choice(
          { "aria-label": "Pace", onchange: (event) => remember("pace", event.target.value) },
          paces,
          pace(),
        ),
        h("button", { onclick: () => share(game, `/games/${id}`) }, "Share"),
        playing && h("button.danger", { onclick: offerResigning }, "Resign"),
        stopButton(pacer.latest, (stopped) => pacer.receive({ game: stopped })),
      ),
      kindOf(game.ruleset).sheet(game, log),
      aboutTable(game),
      seatKeys(game),
      h("h2", "What happened"),
      logList(game, log),
    );
  }

  function draw() {
    if (signal.aborted) return;
    const { shown, latest } = pacer;
    const game =
      pacer.behind || keeper.obstacle() || sending === shown.turn?.move ? { ...shown, legal: [] } : shown;
    if (draft.move !== latest.turn?.move) draft = { move: latest.turn?.move };
    const log = pacer.log();
    const event = log.at(-1)?.seq === game.seq ? log.at(-1) : null;
    setTitle(rulesetOf(game.ruleset).title, latest);
    paint(
      root,
      gameHeading(game, "table"),
      latest.status === "waiting"
        ? waitingRoom(game, changed, keeper.notice())
        : h(
            "div.beside",
            felt({ game, event, log, status: status(game, event), act, draft, redraw: draw }),
            sidebar(game, log),
          ),
    );
  }

  const ticking = setInterval(() => {
    const face = root.querySelector(".time");
    if (face && pacer.latest.turn) paint(face, clock(pacer.latest.turn));
  }, 500);
  signal.addEventListener("abort", () => clearInterval(ticking));
  shortcuts({ s: () => pacer.skip(), "?": () => showRules(first.ruleset) }, signal);
  pacer.receive({ events, game: first });
  draw();
  if (start.status !== "waiting") bringIntoView();
  followGame(first, (message) => pacer.receive(message), signal);
  if (reloadedAt === location.hash && start.status === "playing") toast("Resumed where you left off.");
  reloadedAt = null;
  // A host invites people with whatever the address bar holds.
  if (first.status === "waiting" && first.invite)
    history.replaceState(history.state, "", invitationTo(first));
  unsent = await finishInterrupted(first);
  draw();
}
