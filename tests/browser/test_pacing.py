"""Watching the others costs neither the player's clock nor the page's time."""

from tests.browser.expecting import expect
from tests.browser.visitors import BLANK
from tests.support.servers import wait_until

# Each drawing of the table builds one heading.
COUNT_DRAWINGS = """() => {
  const create = document.createElement.bind(document);
  let inThisFrame = 0;
  window.mostInAFrame = 0;
  document.createElement = (tag) => {
    if (tag === "h1") mostInAFrame = Math.max(mostInAFrame, ++inThisFrame);
    return create(tag);
  };
  const nextFrame = () => requestAnimationFrame(() => ((inThisFrame = 0), nextFrame()));
  nextFrame();
}"""

# Messages come late, twice and out of order, the replay is slow or fails, and Skip is tapped.
PACE_AT_RANDOM = """async (games) => {
  const { Pacer } = await import("/static/client/pacer.js");
  const { sleep } = await import("/static/lib/time.js");
  const [last, deadline] = [30, new Date(Date.now() + 30_000).toISOString()];
  const moment = (id, seq) => ({
    event: { seq, move: seq >> 2, seat: seq % 3, by: "player" },
    game: {
      id, seq, you: 0, status: "playing", seats: [{}], move_seconds: 30,
      legal: seq % 10 ? [] : [{}], turn: { move: seq, deadline },
    },
  });
  const moments = (id, after, upTo) =>
    Array.from({ length: upTo - after }, (_, n) => moment(id, after + n + 1));
  const dice = Array.from({ length: games }, (_, seed) => (sides) => {
    seed = ((seed + 1) * 48271) % 2147483647;
    return seed % sides;
  });
  window.fetch = async (path) => {
    const [, id, after] = /after=(\\d+)\\.(\\d+)/.exec(path);
    await sleep(dice[id](30));
    if (!dice[id](4)) throw new TypeError("Offline.");
    return Response.json({ items: moments(id, Number(after), last) });
  };
  return Promise.all(dice.map((roll, id) => new Promise((finish) => {
    const seen = [];
    const show = () => seen.push(pacer.shown.seq) && pacer.shown.seq === last && finish(seen);
    const signal = new AbortController().signal;
    const pacer = new Pacer(moment(`${id}`, 1).game, { show, signal, pause: ({ seq }) => seq % 7 });
    sleep(20_000).then(() => finish(seen));
    for (let seq = 1; seq < last; ) {
      const news = moments(`${id}`, seq, (seq = Math.min(last, seq + 1 + roll(8))));
      const message = { events: news.map((one) => one.event), game: news.at(-1).game, missed: !roll(10) };
      for (const delay of [roll(40), roll(40)]) sleep(5 * seq + delay).then(() => pacer.receive(message));
      if (!roll(5)) sleep(roll(150)).then(() => pacer.skip());
    }
  })));
}"""


def test_the_pacer_never_goes_back_or_stalls_however_its_messages_come(visit):
    for seen in visit(BLANK, pace="normal").page.evaluate(PACE_AT_RANDOM, 200):
        assert (seen[-1], seen) == (30, sorted(seen))


def test_on_a_short_clock_the_hand_is_playable_within_two_seconds_and_the_rest_can_be_looked_at(visit, world):
    players = [world.player(name) for name in ("Ada", "Bo")]
    game_id = world.about_to_verify(players, move_seconds=120)
    before = world.game(game_id)["seq"]
    watchers = [visit("/#/verify", player, pace="slow") for player in players]
    for one in watchers:
        one.page.clock.install()
        one.go(f"/#/games/{game_id}").sees("Supply")
        one.pause()
    reply = world.move(game_id, players[1])
    assert len(reply["events"]) > 30
    mover = watchers[reply["game"]["turn"]["seat"]]

    wait_until(lambda: mover.page.title().startswith("Your turn"))
    wait_until(lambda: mover.page.clock.run_for(16) or mover.button("Skip").count())
    expect(mover.find(".hand button:enabled")).to_have_count(0)
    mover.page.clock.run_for(1500)
    expect(mover.find(".status.mine")).to_be_visible()
    expect(mover.find(".hand button:enabled").first).to_be_visible()

    mover.page.clock.resume()
    mover.button("Look back").click()
    mover.sees("Round 2", within="dialog")
    expect(mover.find("dialog").get_by_role("timer")).to_be_visible()
    mover.link("Watch it in the replay").click()
    mover.sees("Event", within=".position")
    assert before < int(mover.find(".felt").get_attribute("data-seq")) <= before + 2


def test_bots_that_play_a_game_out_are_drawn_at_most_once_a_frame(visit, world):
    player = world.player()
    game_id = world.table("manni", player, options={"target_score": 2})
    ada = visit(f"/#/games/{game_id}", player)
    ada.await_turn()
    ada.page.evaluate(COUNT_DRAWINGS)
    world.call("POST", f"/v1/games/{game_id}/resignation", player)
    expect(ada.find(".result")).to_be_visible()
    assert ada.page.evaluate("mostInAFrame") == 1
