// Plays one game against Croupier's bots: node dist/client.js URL [RULESET]
import { createHash, generateKeyPairSync, randomBytes, randomInt, randomUUID, sign } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import createClient from "openapi-fetch";
import type { components, paths } from "./api.js";

type Schemas = components["schemas"];
const [baseUrl = "http://127.0.0.1:8000", name = "mamma_mia"] = process.argv.slice(2);
const ruleset = name as Schemas["NewGame"]["ruleset"]; // The service refuses one that it does not know.

/** Every write is safe to repeat, so a lost reply is met by sending the same request again. */
async function retrying(request: Request): Promise<Response> {
  for (let attempt = 0; attempt < 8; attempt++) {
    let pause = randomInt(100, 200) * 2 ** attempt;
    try {
      const reply = await fetch(request.clone());
      if (reply.ok && request.url.endsWith("/stream")) return reply;
      await reply.clone().arrayBuffer(); // A body that is cut short is a lost reply too.
      if (reply.status < 500 && ![408, 429].includes(reply.status)) return reply;
      pause += 1000 * (Number(reply.headers.get("Retry-After")) || 0);
    } catch (error) {
      if (!(error instanceof TypeError)) throw error; // How fetch reports a network failure.
    }
    console.error(`${request.method} ${request.url} failed. Trying again.`);
    await sleep(pause);
  }
  throw new Error(`${baseUrl} does not answer.`);
}

function need<T>({ data, error }: { data?: T; error?: Schemas["Problem"] }): T {
  if (data === undefined) throw new Error(`${error?.code}: ${error?.detail}`);
  return data;
}

const anyone = createClient<paths>({ baseUrl, fetch: retrying });
const { token, id: player_id } = need(await anyone.POST("/v1/players", { body: { name: "Example client" } }));
const api = createClient<paths>({ baseUrl, fetch: retrying, headers: { Authorization: `Bearer ${token}` } });

/** Each event once and in order, through any number of lost connections. */
async function* follow(game_id: string): AsyncGenerator<Schemas["StreamMessage"]> {
  let lastId = "0";
  for (;;) {
    const params = { path: { game_id }, header: { "Last-Event-ID": lastId } };
    const stream = await api.GET("/v1/games/{game_id}/stream", { params, parseAs: "stream" });
    if (stream.response.status === 204) return;
    let unread = "";
    try {
      for await (const text of need(stream)!.pipeThrough(new TextDecoderStream())) {
        const blocks = (unread + text).split("\n\n");
        unread = blocks.pop()!;
        for (const line of blocks.flatMap((block) => block.split("\n"))) {
          if (!line.startsWith("data: ")) continue;
          const message: Schemas["StreamMessage"] = JSON.parse(line.slice("data: ".length));
          lastId = message.game.event_id;
          yield message;
        }
      }
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
      console.error(`The stream broke. Resuming after ${lastId}.`);
    }
    await sleep(randomInt(100, 200));
  }
}

const { privateKey, publicKey } = generateKeyPairSync("ed25519");
const public_key = publicKey.export({ type: "spki", format: "der" }).subarray(-32).toString("hex");
console.error(`Our key, for \`croupier verify --player-key\`: ${public_key}`);

/** RFC 8785, for values with no fractions: keys sorted, and no white space. */
function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const fields = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${fields.map(([name, field]) => `${JSON.stringify(name)}:${canonical(field)}`)}}`;
}

/** The parameters of a request that is signed over the game as we last saw it. */
function signed({ id: game_id, seq, head }: { id: string; seq: number; head: string }, request: object) {
  const message = canonical({ format: "croupier-command-1", game_id, player_id, seq, head, request });
  const signature = sign(null, Buffer.from(message), privateKey).toString("hex");
  return { path: { game_id }, header: { "Command-Signature": `${seq}.${signature}` } };
}

const header = { "Idempotency-Key": randomUUID() };
const created = need(await api.POST("/v1/games", { body: { ruleset }, params: { header } }));
const game_id = created.id;

const secret = randomBytes(32);
const sitting = { seat: null, seed: null, seed_hash: createHash("sha256").update(secret).digest("hex"), public_key };
let params = signed(created, { type: "take_seat", ...sitting });
const seated = need(await api.POST("/v1/games/{game_id}/seats", { params, body: sitting }));
params = signed(seated, { type: "seat_bots", level: "standard" });
const closed = need(await api.POST("/v1/games/{game_id}/bots", { params }));

// One reveal is signed, and a retry sends those very bytes. With two, the operator could choose a deal.
const seed = secret.toString("hex");
params = signed(closed, { type: "reveal_seed", seed });
need(await api.PUT("/v1/games/{game_id}/seats/me/seed", { params, body: { seed } }));

let played = 0;
for await (const { events, game } of follow(game_id)) {
  for (const event of events) {
    console.log(event.id, event.type);
    if (event.type === "game_finished") console.log(`Game ${game_id} is over. Scores: ${event.scores}`);
  }
  // A dispute, say, shows the same turn again.
  if (game.turn && game.turn.move > played && game.legal.length > 0) {
    played = game.turn.move;
    const body = game.legal[randomInt(game.legal.length)]; // Your strategy goes here.
    const { header } = signed(game, { type: "make_move", move: played, action: body });
    const path = { game_id, move: played };
    const reply = await api.PUT("/v1/games/{game_id}/moves/{move}", { params: { path, header }, body });
    if (reply.error?.code !== "move_taken") need(reply); // The clock was quicker.
  }
}
