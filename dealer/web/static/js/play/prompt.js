// What the play page tells the player: the prompt, missed clocks, and their rank at the end.

import { html } from "../dom.js";
import { formatCount, formatNumber, formatOrdinal } from "../format.js";
import { pagePaths } from "../paths.js";
import { formatRankRange, hasOpenRank } from "../scores.js";

const EXIT_MESSAGES = {
  broke: "You cannot cover the minimum wager.",
  idle: "You ran out of time, and are out.",
  removed: "You gave up your seat, or the host removed you.",
};

function describeResult({ net }) {
  return net
    ? `You ${net > 0 ? "won" : "lost"} ${formatNumber(Math.abs(net))}. `
    : "You broke even. ";
}

export function getPrompt(view, { tournament, tables: [table] }, ownName) {
  const { status, legal, lastRound, hands } = view;
  if (status === "out") return EXIT_MESSAGES[view.reason];
  if (status === "finished") {
    const cause = tournament.endedEarly ? "ended early" : "is over";
    return `The game ${cause}. You have ${formatCount(view.chips, "chip")}.`;
  }
  if (table.seats.some(({ name, leaving }) => name === ownName && leaving))
    return "You are leaving, once your wager is settled.";
  if (tournament.state === "open") return "You are seated. Waiting for the host to start.";
  if (tournament.state === "paused") return "The host has paused play.";
  if (status === "waiting") {
    const { actor } = table;
    return actor && actor !== ownName ? html`Waiting for <bdi>${actor}</bdi>…` : "Dealing…";
  }
  if (legal.includes("insure")) return "The dealer shows an ace. Insurance?";
  if (legal.includes("wager"))
    return `${lastRound?.hands.length ? describeResult(lastRound) : ""}Place your wager.`;
  const { total, soft } = hands[view.activeHand];
  const subject = hands.length > 1 ? `Hand ${view.activeHand + 1} of ${hands.length}: you` : "You";
  return `${subject} have ${soft ? "soft " : ""}${total}.`;
}

/** A missed clock, until the round after it is over. `profile` is from `GET /v1/me`. */
export function ClockNotice({ view, profile: { problems, strikes }, settings }) {
  const miss = problems.find(({ code }) => ["missed_clock", "time_bank"].includes(code));
  if (!miss || view.status === "finished") return null;
  let message =
    `which is strike ${strikes} of ${settings.strikes}. ` +
    "A missed wager sits the round out, and a missed move stands.";
  if (view.reason === "idle") {
    const cause = miss.code === "time_bank" ? "with your time bank spent" : "on your last strike";
    message = `${cause}. The host can reinstate you while the tournament runs.`;
  } else if (!strikes || view.round > miss.round + 1) return null;
  return html`<p class="notice warning">You missed the clock in round ${miss.round}, ${message}</p>`;
}

/** `result` is from `GET /v1/tournaments/{id}/standings`. */
export function RankNotice({ result: { standings, winner, graded }, tournament, ownName }) {
  const standing = standings.find(({ name }) => name === ownName);
  if (!standing) return null;
  const isFinal =
    tournament.state === "finished" && (graded || tournament.settings.rankBy !== "skill");
  let message = "You have no rank: you have played too little to judge.";
  if (standing.rank) {
    const rank = `${formatOrdinal(standing.rank)} of ${formatNumber(standings.length)}`;
    message = isFinal ? `You finished ${rank}.` : `You are ${rank} so far.`;
    if (winner === ownName) message += " You are the winner!";
    if (hasOpenRank(standing)) message += ` The margins allow ranks ${formatRankRange(standing)}.`;
  }
  return html`
    <p class="notice">
      <span>${message}</span>
      <a class="button subtle" href=${pagePaths.tournament(tournament.id)}>See the standings</a>
    </p>
  `;
}
