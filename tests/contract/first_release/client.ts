// A program on openapi-typescript's output for 1.0.0's document: node THIS URL GAME AUDITOR_TOKEN
// It plays that game to its end, calls every other operation too, and prints each reply as a line of JSON.
import assert from "node:assert";
import createClient from "openapi-fetch";
import type { components, paths } from "./api.js";

type Schemas = components["schemas"];
const [baseUrl, shared, auditorToken] = process.argv.slice(2);

async function recording(request: Request): Promise<Response> {
  const reply = await fetch(request);
  const text = await reply.clone().text();
  const headers: Record<string, string> = {};
  reply.headers.forEach((value, name) => (headers[name] = value));
  console.log(JSON.stringify({ method: request.method, url: request.url, status: reply.status, headers, text }));
  assert(reply.ok, text);
  return reply;
}

const as = (token?: string) =>
  createClient<paths>({ baseUrl, fetch: recording, headers: token ? { Authorization: `Bearer ${token}` } : {} });
const got = async <T>(reply: Promise<{ data?: T }>) => (await reply).data!;
const ofGame = (game_id: string) => ({ params: { path: { game_id } } });
const ofEvent = (event_id: string) => ({ params: { path: { event_id } } });

const me = as((await got(as().POST("/v1/players", { body: { name: "TypeScript" } }))).token);
const auditor = as(auditorToken);

async function play(game_id: string) {
  const receipts: Schemas["Receipt"][] = [];
  let game = await got(me.GET("/v1/games/{game_id}", ofGame(game_id)));
  while (game.status === "waiting" || game.status === "playing") {
    if (game.legal.length) {
      const params = { path: { game_id, move: game.turn!.move } };
      const reply = await got(me.PUT("/v1/games/{game_id}/moves/{move}", { params, body: game.legal.at(-1)! }));
      game = reply.game;
      receipts.push(reply.receipt);
    } else {
      const query = { after: game.event_id, wait: 30 };
      game = await got(me.GET("/v1/games/{game_id}", { params: { path: { game_id }, query } }));
    }
  }
  assert(game.result);
  return receipts;
}

await me.POST("/v1/games/{game_id}/seats", { ...ofGame(shared), body: { seed: "cd".repeat(32) } });
const receipts = await play(shared);
const fromTheStart = { path: { game_id: shared }, header: { "Last-Event-ID": "0" } };
await me.GET("/v1/games/{game_id}/stream", { params: fromTheStart, parseAs: "text" });

const ruled = ofEvent((await got(me.GET("/v1/games/{game_id}/rulings", ofGame(shared)))).items[0].event_id);
await me.GET("/v1/events/{event_id}/ruling", ruled);
await me.GET("/v1/events/{event_id}", ruled);
const own = await got(me.POST("/v1/events/{event_id}/disputes", { ...ruled, body: { claim: "Why?" } }));
await auditor.PUT("/v1/disputes/{dispute_id}/resolution", {
  params: { path: { dispute_id: own.id } },
  body: { outcome: "upheld", note: "So." },
});
for (const { id } of (await got(auditor.GET("/v1/disputes"))).items) {
  assert((await got(me.GET("/v1/disputes/{dispute_id}", { params: { path: { dispute_id: id } } }))).finding.valid);
}

for (const { id } of (await got(me.GET("/v1/games"))).items) {
  const path = { game_id: id };
  const events = await got(me.GET("/v1/games/{game_id}/events", { params: { path, query: { limit: 1000 } } }));
  await me.GET("/v1/games/{game_id}/replay", { params: { path, query: { limit: 30 } } });
  await me.GET("/v1/events/{event_id}/replay", ofEvent(events.items.at(-1)!.id));
  await me.GET("/v1/games/{game_id}/disputes", ofGame(id));
}

async function audit(game_id: string, receipts: Schemas["Receipt"][]) {
  receipts.push(await got(me.GET("/v1/games/{game_id}/receipt", ofGame(game_id))));
  const body = { export: await got(me.GET("/v1/games/{game_id}/export", ofGame(game_id))), receipts };
  assert((await got(me.POST("/v1/audits", { body }))).valid);
}
await audit(shared, receipts); // Its types do not describe this export, but it can pass it on.

async function sitAtNewTable() {
  const { id } = await got(me.POST("/v1/games", { body: { ruleset: "manni", options: { target_score: 1 } } }));
  await me.POST("/v1/games/{game_id}/seats", { ...ofGame(id), body: {} });
  return id;
}
const [plain, spare] = [await sitAtNewTable(), await sitAtNewTable()];
await me.DELETE("/v1/games/{game_id}/seats/me", ofGame(spare));
await me.POST("/v1/games/{game_id}/cancellation", ofGame(spare));
await me.POST("/v1/games/{game_id}/bots", { ...ofGame(plain), body: { level: "random" } });
await me.POST("/v1/games/{game_id}/resignation", ofGame(plain));
await audit(plain, await play(plain));

const [{ id: ruleset }] = (await got(me.GET("/v1/rulesets"))).items;
await me.GET("/v1/rulesets/{ruleset}", { params: { path: { ruleset } } });
await me.POST("/v1/rulesets/mamma_mia/oven-checks", {
  body: { oven: [{ type: "order", colour: "green", order: "bombastica" }] },
});
for (const path of ["/v1/keys", "/healthz", "/readyz", "/v1/players/me"] as const) await me.GET(path);
await me.GET("/metrics", { parseAs: "text" });
await me.POST("/v1/players/me/token");
await me.DELETE("/v1/players/me");
