// Plays random legal Manni at many tables, and prints the moves a second and the mover's wait as JSON.
// Usage: node drive.js croupier|signing|seen|peer PORT TABLES SECONDS [TARGET_SCORE] [PAUSE_SECONDS]
//
// Each seat holds its own live connection, parses all that it is sent, and moves when it learns that it is
// its turn: at once, or after half to one and a half times PAUSE_SECONDS. Both systems are spoken to over bare
// sockets, so that neither pays for a client library. With APP_TOKEN and WEBHOOK_PORT set, the players are an app's.
const app = require("./app");

const [system, ...numbers] = process.argv.slice(2);
const [port, tables, seconds, targetScore = 10, pauseSeconds = 0] = numbers.map(Number);
const { openTable } = require(system === "peer" ? "./peer" : "./croupier");

const takeDelays = app.token && app.receiveWebhook();

const WARM_UP_MS = 3000; // From when every table has moved.
const LONGEST_START_MS = 200_000;
// Before it slows down, each table makes up to this many moves at once. So the tables are at different points
// of a deal, and work that is done every so many moves is measured too.
const HEAD_START = 16;
// Tables of people open a few at a time, so that no server is overrun. Then each rests until all are open.
const OPENING_AT_ONCE = pauseSeconds ? 8 : tables;
let opened = 0;
const resting = [];
let yetToMove = new Set(Array(tables).keys());
let measuring = false;
let waits = [];
let games = 0;

function openNextTable() {
  if (opened < tables) table(opened++);
}

function rest(move) {
  openNextTable();
  if (resting.push(move) < tables) return;
  for (const each of resting) setTimeout(each, Math.random() * pauseSeconds * 1000);
}

async function table(number) {
  const quickMoves = pauseSeconds ? 1 + (number % HEAD_START) : 0;
  let [begun, answered] = [0, 0];
  const think = (move) => {
    if (!pauseSeconds || ++begun <= quickMoves) move();
    else if (begun === quickMoves + 1) rest(move);
    else setTimeout(move, (0.5 + Math.random()) * pauseSeconds * 1000);
  };
  const recordWait = (ms) => {
    if (++answered <= quickMoves) return;
    waits.push(ms);
    if (yetToMove.delete(number) && !yetToMove.size && !measuring) setTimeout(measure, WARM_UP_MS);
  };
  const playGame = await openTable(port, targetScore, { think, recordWait }, system);
  for (;;) {
    await playGame();
    games += 1;
  }
}

function measure() {
  [waits, yetToMove, measuring] = [[], new Set(Array(tables).keys()), true];
  const began = performance.now();
  if (app.token) takeDelays();
  console.log("measuring");
  setTimeout(() => {
    requireAllToHaveMoved();
    if (app.token) checkWebhook(Float64Array.from(takeDelays()).sort());
    const elapsed = (performance.now() - began) / 1000;
    const sorted = Float64Array.from(waits).sort();
    const at = (share) => sorted[Math.floor(sorted.length * share)];
    console.log(
      JSON.stringify({ moves: sorted.length, seconds: elapsed, games, p50_ms: at(0.5), p99_ms: at(0.99) }),
    );
    process.exit(0);
  }, seconds * 1000);
}

// Nearly every move begins a turn, so a run in which the webhook fell behind would measure too little.
function checkWebhook(delays) {
  const told = `The webhook told of ${delays.length} turns in ${waits.length} moves`;
  if (delays.length < 0.9 * waits.length) throw new Error(`${told}.`);
  console.error(`${told}, 99% of them within ${delays[Math.floor(delays.length * 0.99)]} ms.`);
}

function requireAllToHaveMoved() {
  if (yetToMove.size) throw new Error(`${yetToMove.size} of ${tables} tables stand still.`);
}

setTimeout(() => measuring || requireAllToHaveMoved(), LONGEST_START_MS);
for (let lane = 0; lane < OPENING_AT_ONCE; lane++) openNextTable();
