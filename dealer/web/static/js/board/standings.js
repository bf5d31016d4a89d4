// The leaderboard's standings table. Its columns depend on the format and the ranking.

import { Rank } from "../components/contest.js";
import { getStatusName, PlayerStatus } from "../components/labels.js";
import { PlayerLink } from "../components/links.js";
import { $, html, joinClasses, renderInto } from "../dom.js";
import {
  formatEstimate,
  formatNumber,
  formatPercent,
  getSignClass,
  hasMatches,
  joinPhrases,
} from "../format.js";
import { pagePaths } from "../paths.js";
import { renderPlayerList } from "../player-list.js";
import {
  describePenalties,
  formatMargin,
  formatRankRange,
  formatScore,
  getScoreLabel,
  hasOpenRank,
  isScoreEstimated,
  listStandingsNotes,
} from "../scores.js";

const MAX_ANIMATED_ROWS = 24;
const MIN_COLUMN_LENGTH = 6;
/** In play, grading trails by a few rounds. Below this share, its figures are marked. */
const CURRENT_GRADED_SHARE = 0.98;
const EXPLANATIONS = {
  chips: "Skill is the profit that a player's choices could expect. Luck is the rest.",
  skill: "Score is skill per 100 rounds, without the luck of the hands or the shoes.",
  wins: "The most chips at the end of a match wins it.",
};
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** The numeric columns. `isPrimary` marks the one that ranks, and `isGraded` those from grading. */
function listColumns({ tournament, standings, scoredRound }) {
  const { rankBy } = tournament.settings;
  const isSitting = !hasMatches(tournament);
  const hasMargins = isScoreEstimated(tournament);
  const hasScore = hasMargins || Boolean(scoredRound);
  const createColumn = (key, label, format, options) => ({
    key,
    label,
    getText: (standing) => format(standing[key]),
    ...options,
  });
  const createIfAny = (key, label) =>
    standings.some((standing) => standing[key]) && createColumn(key, label, formatNumber);
  return [
    hasScore &&
      createColumn("score", getScoreLabel(rankBy), (score) => formatScore(rankBy, score), {
        isPrimary: true,
        isGraded: rankBy === "skill",
      }),
    hasMargins && {
      key: "margin",
      label: "Margin",
      getText: ({ scoreMargin }) => formatMargin(rankBy, scoreMargin),
      isGraded: rankBy === "skill",
    },
    hasMargins && { key: "range", label: "Ranks", getText: formatRankRange },
    !isSitting && createColumn("matches", "Played", formatNumber),
    createIfAny("forfeits", "Forfeits"),
    isSitting && createColumn("chips", "Chips", formatNumber, { isPrimary: !hasScore }),
    createIfAny("rebuys", "Rebuys"),
    isSitting && !hasMargins && createColumn("skill", "Skill", formatEstimate, { isGraded: true }),
    isSitting && createColumn("luck", "Luck", formatEstimate, { isGraded: true }),
    createColumn("bestShare", "Best", formatPercent, { isGraded: true }),
  ].filter(Boolean);
}

const getColumnClass = ({ key, isPrimary, isGraded }) =>
  joinClasses("figure", key, isPrimary && "ranked", isGraded && "graded");

function HeaderRow({ columns, standings, tournament }) {
  const createHeader = (column) => {
    const lengths = standings.map((standing) => column.getText(standing).length);
    const style = { "--length": Math.max(MIN_COLUMN_LENGTH, ...lengths) };
    return html`<th class=${getColumnClass(column)} style=${style}>${column.label}</th>`;
  };
  return html`
    <tr>
      <th class="rank"><span class="visually-hidden">Rank</span></th>
      <th class="player-name">Player</th>
      ${columns.map(createHeader)}
      ${!hasMatches(tournament) &&
        html`<th class="table-number" title="The table, and how many seats it has">Table</th>`}
      <th class="state">Status</th>
    </tr>
  `;
}

function StandingRow({ standing, tournament, columns, colorIndex, isAbsent }) {
  const { name, rank, rounds, table, tableSize, status } = standing;
  const statusName = getStatusName(standing, isAbsent);
  // A narrow screen has no columns for these.
  const details = [
    !["playing", "finished"].includes(statusName) && statusName,
    hasOpenRank(standing) && `ranks ${formatRankRange(standing)}`,
    ...describePenalties(standing),
  ].filter(Boolean);
  const createCell = (column) => {
    const signClass = column.key === "skill" && getSignClass(standing.skill);
    const classes = joinClasses(getColumnClass(column), signClass);
    return html`<td class=${classes}>${column.getText(standing)}</td>`;
  };
  return html`
    <tr class=${status}>
      <td class="rank"><${Rank} rank=${rank} hasMedal=${rounds > 0 && status !== "out"} /></td>
      <th scope="row">
        <div class="swatch series-${colorIndex ?? "none"}">
          <${PlayerLink} tournamentId=${tournament.id} name=${name} />
        </div>
        <small class="row-details">${joinPhrases(details)}</small>
      </th>
      ${columns.map(createCell)}
      ${!hasMatches(tournament) &&
        html`<td class="table-number">
          <a href=${pagePaths.table(tournament.id, table)}>${table}</a><small> (${tableSize})</small>
        </td>`}
      <td class="state"><${PlayerStatus} standing=${standing} isAbsent=${isAbsent} /></td>
    </tr>
  `;
}

/** Call `updateRows`, and animate each row of `body` from its old position to its new one. */
function animateReorder(body, updateRows) {
  if (reducedMotion.matches || body.rows.length > MAX_ANIMATED_ROWS) return updateRows();
  const oldOffsets = new Map([...body.rows].map((row) => [row, row.offsetTop]));
  updateRows();
  for (const [row, oldOffset] of oldOffsets) {
    if (row.isConnected && row.offsetTop !== oldOffset) {
      const keyframe = { translate: `0 ${oldOffset - row.offsetTop}px`, offset: 0 };
      row.animate([keyframe], { duration: 350, easing: "ease-out" });
    }
  }
}

function renderNotes(state) {
  const { tournament, graded, gradedShare } = state;
  const isRunning = tournament.state === "running";
  const isBehind = !graded && (!isRunning || gradedShare < CURRENT_GRADED_SHARE);
  const notes = listStandingsNotes(state);
  if (isBehind) notes.push("Figures in italics are still being graded.");
  $("#standings").classList.toggle("provisional", isBehind);
  $("#grading").hidden = graded && !isRunning;
  renderInto("#grading", `Graded: ${graded ? 100 : Math.min(99, Math.floor(100 * gradedShare))}%`);
  renderInto(
    "#standings-notes",
    html`<b>${notes.join(" ")}</b> ${notes.length < 2 && EXPLANATIONS[tournament.settings.rankBy]}`,
  );
}

/** `colorIndexes` maps each leader's name to the colour of their chart series. */
export function renderStandings(state, colorIndexes) {
  const { tournament, standings } = state;
  const [table, columns, absent] = [$("#standings"), listColumns(state), new Set(state.absent)];
  table.style.setProperty("--row-count", Math.max(standings.length, 1));
  table.classList.toggle("with-margins", isScoreEstimated(tournament));
  renderNotes(state);
  renderInto("#standings thead", html`<${HeaderRow} columns=${columns} ...${state} />`);
  const createRow = (standing) => html`
    <${StandingRow} key=${standing.name} standing=${standing} tournament=${tournament}
      columns=${columns} colorIndex=${colorIndexes.get(standing.name)}
      isAbsent=${absent.has(standing.name)} />
  `;
  animateReorder(table.tBodies[0], () => renderPlayerList(standings, createRow));
}
