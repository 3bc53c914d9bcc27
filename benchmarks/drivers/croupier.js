// A table on Croupier. A seat follows its stream, and its wait ends with the reply to its move.
const { randomBytes } = require("crypto");
const { afterHead, connect, expectStatus, pick, requester } = require("./wire");

async function register(port, name) {
  const request = requester(port);
  const { token } = await request("POST", "/v1/players", { name });
  const authorization = `Authorization: Bearer ${token}\r\n`;
  return { authorization, send: (method, path, body) => request(method, path, body, authorization) };
}

function sit(port, path, player, recordWait) {
  return new Promise((over) => {
    let moved = 0;
    const act = async ({ game }) => {
      if (game.result) {
        socket.destroy();
        over();
      } else if (game.legal.length && game.turn.move > moved) {
        moved = game.turn.move;
        const sentAt = performance.now();
        await player.send("PUT", `${path}/moves/${moved}`, pick(game.legal));
        recordWait(performance.now() - sentAt);
      }
    };
    // Each chunk of the reply is one message or one heartbeat.
    const takeChunk = (text) => {
      const start = text.indexOf("\r\n") + 2;
      const end = start + parseInt(text, 16) + 2;
      if (start < 2 || text.length < end) return 0;
      if (text[start] === "i") act(JSON.parse(text.slice(text.indexOf("{", start), end)));
      return end;
    };
    const socket = connect(port, afterHead(expectStatus("200"), takeChunk));
    socket.write(`GET ${path}/stream HTTP/1.1\r\nHost: localhost\r\n${player.authorization}\r\n`);
  });
}

exports.openTable = async (port, targetScore, recordWait) => {
  const players = await Promise.all([0, 1, 2].map((seat) => register(port, `p${seat}`)));
  return async () => {
    const game = await players[0].send("POST", "/v1/games", { ruleset: "manni", options: { target_score: targetScore } });
    const path = `/v1/games/${game.id}`;
    for (const player of players) await player.send("POST", `${path}/seats`, { seed: randomBytes(32).toString("hex") });
    await Promise.all(players.map((player) => sit(port, path, player, recordWait)));
  };
};
