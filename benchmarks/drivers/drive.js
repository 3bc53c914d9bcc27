// Plays random legal Manni at many tables, and prints the moves a second and the mover's wait as JSON.
// Usage: node drive.js croupier|signing|peer PORT TABLES SECONDS [TARGET_SCORE]
//
// Each seat holds its own live connection, parses all that it is sent, and moves as soon as it learns that
// it is its turn. Both systems are spoken to over bare sockets, so that neither pays for a client library.
const [system, ...numbers] = process.argv.slice(2);
const [port, tables, seconds, targetScore = 10] = numbers.map(Number);
const { openTable } = require({ croupier: "./croupier", signing: "./croupier", peer: "./peer" }[system]);

const WARM_UP_MS = 3000; // From when every table has moved.
let yetToMove = new Set(Array(tables).keys());
let measuring = false;
let waits = [];
let games = 0;

async function table(number) {
  const recordWait = (ms) => {
    waits.push(ms);
    if (yetToMove.delete(number) && !yetToMove.size && !measuring) setTimeout(measure, WARM_UP_MS);
  };
  const playGame = await openTable(port, targetScore, recordWait, system === "signing");
  for (;;) {
    await playGame();
    games += 1;
  }
}

function measure() {
  [waits, yetToMove, measuring] = [[], new Set(Array(tables).keys()), true];
  const began = performance.now();
  console.log("measuring");
  setTimeout(() => {
    requireAllToHaveMoved();
    const elapsed = (performance.now() - began) / 1000;
    const sorted = Float64Array.from(waits).sort();
    const at = (share) => sorted[Math.floor(sorted.length * share)];
    console.log(JSON.stringify({ moves: sorted.length, seconds: elapsed, games, p50_ms: at(0.5), p99_ms: at(0.99) }));
    process.exit(0);
  }, seconds * 1000);
}

function requireAllToHaveMoved() {
  if (yetToMove.size) throw new Error(`${yetToMove.size} of ${tables} tables stand still.`);
}

setTimeout(() => measuring || requireAllToHaveMoved(), 60_000);
for (let number = 0; number < tables; number++) table(number);
