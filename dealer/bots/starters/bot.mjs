// A blackjack bot for Node.js, with no packages.
//
//   dealer arena bot.mjs basic       how good is it, and what are its costliest mistakes?
//   dealer bot bot.mjs --practice    play at a running server, at a table of your own
//   DEALER_URL=URL node bot.mjs      join a tournament
//   DEALER_URL=URL DEALER_TOKEN=TOKEN node bot.mjs    play all of a team's tournaments
//
// It also reads DEALER_NAME, DEALER_CODE, DEALER_TOURNAMENT, DEALER_PRACTICE and
// DEALER_CONCURRENCY. In a league many matches alternate, so keep any state by view.match.

import { lookup } from "node:dns/promises";
import { networkInterfaces } from "node:os";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

// Called for every decision. Return one of the actions that view.legal names.
function decide(view) {
  if (view.legal.includes("wager")) {
    // Any whole number from view.minWager to view.maxWager. To count cards, look at
    // view.shoe.unseen: how many aces, twos, ... and tens have not been turned face up.
    return { action: "wager", amount: view.minWager };
  }
  // Only under some rules: view.rules has them all.
  if (view.legal.includes("insure")) return { action: "decline" };

  const hand = view.hands[view.activeHand]; // {cards: ["AS", "7H"], total: 18, soft: true, wager: 5}
  const up = view.dealer[0][0]; // The rank of the dealer's card: A, 2 to 9, T, J, Q or K.

  if (view.legal.includes("double") && hand.total === 11) return { action: "double" };
  // It never uses "surrender" or "split". The arena shows what that costs.

  // A soft hand has an ace that counts as 11, so one more card cannot bust it.
  const standTotal = hand.soft ? 18 : "23456".includes(up) ? 12 : 17;
  return { action: hand.total < standTotal ? "hit" : "stand" };
}

const env = process.env;

// Under `dealer judge`, or as "stdio:bot.mjs", views come on standard input.
if (env.DEALER_STDIO) {
  console.log = console.error; // Standard output is for moves.
  for await (const line of createInterface({ input: process.stdin })) {
    process.stdout.write(`${JSON.stringify(decide(JSON.parse(line)))}\n`);
  }
  process.exit();
}

// The rest talks to the server. Its API is described at /docs.

const address = URL.parse(env.DEALER_URL || "http://127.0.0.1:5000");
if (!address?.host) exitWithError("DEALER_URL must be an address such as http://127.0.0.1:5000");
const url = address.origin + address.pathname.replace(/\/+$/, ""); // fetch refuses credentials.
const teamToken = env.DEALER_PRACTICE ? undefined : env.DEALER_TOKEN?.trim();
let token = teamToken;

// A server on this machine is reached without a proxy.
const { address: ip } = await lookup(address.hostname.replace(/[[\]]/g, "")).catch(() => ({}));
const ownAddresses = Object.values(networkInterfaces()).flat().map((entry) => entry.address);
if (ip?.startsWith("127.") || ["0.0.0.0", "::", ...ownAddresses].includes(ip)) env.no_proxy = "*";

function exitWithError(message) {
  console.error(message);
  process.exit(1);
}

// Sending a move twice is safe, so a seated bot retries after errors. Joining twice is not.
async function sendRequest(path, body) {
  const maxAttempts = teamToken ? Infinity : token ? 300 : 1;
  for (let attempt = 1; attempt <= maxAttempts; attempt++) {
    try {
      const response = await fetch(url + path, {
        method: body ? "POST" : "GET",
        headers: { "Content-Type": "application/json", Authorization: `Bearer ${token ?? ""}` },
        body: JSON.stringify(body),
        signal: AbortSignal.timeout(60_000),
      });
      if (!token || (response.status !== 429 && response.status < 500)) return await response.json();
    } catch {
      // The server is unreachable.
    }
    if (token && attempt === 1) console.error(`${url} does not answer. Trying again.`);
    if (token) await sleep(1000);
  }
  exitWithError(`no server responds at ${url}: start one with \`dealer serve\`, or set DEALER_URL`);
}

async function takeSeat() {
  if (teamToken) return await sendRequest("/v1/me");
  const name = env.DEALER_NAME || "bot";
  const code = env.DEALER_CODE || env.DEALER_TOKEN;
  if (env.DEALER_PRACTICE) return await sendRequest("/v1/practice", { name, code });
  const tournament = env.DEALER_TOURNAMENT || "current";
  return await sendRequest("/v1/players", { name, tournament, code });
}

// Each accepted move restarts every clock, so a slow bot sends what it has and leaves the rest.
function decideMoves(views) {
  const clock = Math.min(...views.map((view) => view.timeLeft ?? Infinity));
  const deadline = performance.now() + 1000 * Math.min(0.25, clock / 10);
  const moves = [];
  for (const view of views) {
    moves.push({ match: view.match, turn: view.turn, ...decide(view) });
    if (performance.now() >= deadline) break;
  }
  return moves;
}

const seat = await takeSeat();
if (seat.error) exitWithError(seat.error);
token ||= seat.token;
if (!env.DEALER_PRACTICE) console.log(`${seat.name} has joined, and waits for the start.`);

const concurrency = Number(env.DEALER_CONCURRENCY || 32);
const staleCodes = ["paused", "stale_turn", "not_your_turn", "unknown_match", "finished"];
let batch = { turns: [] };
while (batch.status !== "finished") {
  const views = batch.turns;
  const moves = decideMoves(views);
  // The response has every turn that is pending, in any match.
  batch = await sendRequest("/v1/turns", { moves, concurrency });
  if (batch.error) exitWithError(batch.error);
  for (const { match, code, error } of batch.errors) {
    if (staleCodes.includes(code)) continue;
    const index = moves.findIndex((move) => move.match === match);
    const [move, view] = [moves[index], views[index]].map((value) => JSON.stringify(value));
    exitWithError(`${move} was refused: ${error}\n${view}`);
  }
}
const player = await sendRequest("/v1/me");
console.log(`${seat.name} is ${player.reason ?? "finished"}, with ${player.chips} chips.`);
