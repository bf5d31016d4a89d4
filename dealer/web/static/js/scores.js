// How scores, margins and ranks are written, and the sentences that qualify the standings.

import {
  formatCount,
  formatEstimate,
  formatNumber,
  formatPercent,
  formatTenths,
  hasMatches,
} from "./format.js";

const SCORE_FORMATS = {
  chips: { label: "Score", unit: "chips", format: formatNumber, formatMargin: formatNumber },
  skill: {
    label: "Score",
    unit: "skill per 100 rounds",
    format: formatEstimate,
    formatMargin: formatTenths,
  },
  wins: {
    label: "Won",
    unit: "of matches won",
    format: formatPercent,
    formatMargin: (margin) => formatTenths(100 * margin),
  },
};

/** Whether scores have margins, which the final chips of one sitting do not. */
export const isScoreEstimated = (tournament) =>
  tournament.settings.rankBy !== "chips" || hasMatches(tournament);

export const getScoreLabel = (rankBy) => SCORE_FORMATS[rankBy].label;
export const getScoreUnit = (rankBy) => SCORE_FORMATS[rankBy].unit;
export const formatScore = (rankBy, score) => SCORE_FORMATS[rankBy].format(score);
export const formatMargin = (rankBy, margin) =>
  margin == null ? "" : `±\u00a0${SCORE_FORMATS[rankBy].formatMargin(margin)}`;

/** Such as "41.0% ± 4.3 of matches won". */
export const describeScore = (rankBy, { score, scoreMargin }) =>
  [formatScore(rankBy, score), formatMargin(rankBy, scoreMargin), getScoreUnit(rankBy)]
    .filter(Boolean)
    .join(" ");

export const hasOpenRank = ({ rankRange }) => Boolean(rankRange) && rankRange[0] !== rankRange[1];
export const formatRankRange = ({ rankRange }) => [...new Set(rankRange)].join("–") || "–";

/** A player's rebuys and forfeits, where there are any. */
export const describePenalties = ({ rebuys, forfeits }) =>
  [rebuys && formatCount(rebuys, "rebuy"), forfeits && formatCount(forfeits, "forfeit")].filter(
    Boolean,
  );

/** The sentences that qualify `standings`. The argument is a stream's state or a player's report. */
export function listStandingsNotes({ standings, endedEarly, scoredRound, tooCloseToCall }) {
  const isTied = standings.filter(({ rank }) => rank === 1).length > 1;
  return [
    endedEarly && "The tournament ended early.",
    scoredRound && `Scores are chips after round ${formatNumber(scoredRound)}, the last in common.`,
    tooCloseToCall && `First place is ${isTied ? "tied" : "too close to call"}.`,
    standings.some(({ rank }) => rank == null) &&
      "A player with no rank has played too little to judge.",
  ].filter(Boolean);
}
