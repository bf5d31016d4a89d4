// The leaderboard during and after play: the standings, a chart, and the tables or the record.

import { SmallCards } from "../components/cards.js";
import { ChipsChart } from "../components/chart.js";
import { isDecidingStage, OverallStandings } from "../components/contest.js";
import { CopyableText } from "../components/copyable-text.js";
import { EmptyState, PlayerName } from "../components/labels.js";
import { DownloadLinks } from "../components/links.js";
import { html, joinClasses, renderInto } from "../dom.js";
import { formatCount, formatNumber, formatTableName, hasMatches } from "../format.js";
import { pagePaths } from "../paths.js";
import { formatScore, getScoreUnit } from "../scores.js";
import { renderStandings } from "./standings.js";

const MAX_TABLE_PREVIEWS = 6;
const MAX_MATCH_PREVIEWS = 3;
const COLOR_INDEXES = [0, 1, 2, 3, 4, 5, 6, 7];

const leaderColors = new Map();

/** Give each of `names` a colour, which stays the same while that player is a leader. */
function assignLeaderColors(names) {
  for (const name of leaderColors.keys()) if (!names.includes(name)) leaderColors.delete(name);
  for (const name of names) {
    if (leaderColors.has(name)) continue;
    const used = new Set(leaderColors.values());
    leaderColors.set(
      name,
      COLOR_INDEXES.find((index) => !used.has(index)),
    );
  }
}

export function renderOverview(state, contest) {
  const { tournament, standings } = state;
  const leaders = hasMatches(tournament)
    ? standings.filter(({ score }) => score != null).slice(0, COLOR_INDEXES.length)
    : state.leaders;
  assignLeaderColors(leaders.map(({ name }) => name));
  renderStandings(state, leaderColors);

  const Chart = hasMatches(tournament) ? ScoreIntervals : ChipHistory;
  renderInto(
    "#chart-panel",
    isDecidingStage(contest, tournament)
      ? html`<${OverallStandings} contest=${contest} />`
      : html`<${Chart} ...${state} leaders=${leaders} />`,
  );
  const Details = tournament.state === "finished" ? TournamentRecord : TablePreviews;
  renderInto("#tables", html`<${Details} ...${state} />`);
}

function ChipHistory({ tournament, standings, leaders }) {
  const series = leaders.map(({ name, every, chips }) => {
    const standing = standings.find((candidate) => candidate.name === name);
    const samples = chips.map((value, index) => [index * every, value]);
    return {
      name,
      colorIndex: leaderColors.get(name),
      points: [...samples, [standing.rounds, standing.chips]],
    };
  });
  return html`
    <header><h2>Chips over time</h2><small>the leaders, by round</small></header>
    <div id="chart" class="chart">
      <${ChipsChart} label="The leaders' chips, round by round" series=${series}
        startingChips=${tournament.settings.chips} />
    </div>
  `;
}

/** Each leader's score as a point, inside a bar that spans its margin. */
function ScoreIntervals({ tournament, leaders }) {
  const { rankBy } = tournament.settings;
  const getBounds = ({ score, scoreMargin }) =>
    [score - scoreMargin, score + scoreMargin].map((bound) =>
      rankBy === "wins" ? Math.max(0, Math.min(bound, 1)) : bound,
    );
  const bounds = leaders.flatMap(getBounds);
  const [low, high] = [Math.min(...bounds), Math.max(...bounds)];
  const scale = (value) => `${high > low ? (100 * (value - low)) / (high - low) : 50}%`;
  const createRow = (standing) => {
    const [start, end] = getBounds(standing).map(scale);
    const style = { "--start": start, "--end": end, "--x": scale(standing.score) };
    return html`
      <li key=${standing.name} class="series-${leaderColors.get(standing.name)}">
        <${PlayerName} name=${standing.name} />
        <span class="interval" style=${style} />
        <b>${formatScore(rankBy, standing.score)}</b>
      </li>
    `;
  };
  const unit = rankBy === "wins" ? "matches won" : getScoreUnit(rankBy);
  return html`
    <header><h2>The leaders</h2><small>${unit}, with 95% margins</small></header>
    ${leaders.length
      ? html`<ol class="intervals">${leaders.map(createRow)}</ol>`
      : html`<${EmptyState}>No match has finished yet.<//>`}
  `;
}

function TablePreview({ table: { number, round, phase, actor, dealer, seats }, tournament }) {
  const title = formatTableName(tournament, number);
  const createSeat = ({ name, hands, out, leaving }) => html`
    <li class=${joinClasses(name === actor && "acting", out && "out")}>
      <${PlayerName} name=${name} />
      <${SmallCards} codes=${hands.flatMap(({ cards }) => cards)} />
      <span class="wager">
        ${out ?? (leaving ? "leaving" : hands.length > 0 && formatNumber(hands[0].wager))}
      </span>
    </li>
  `;
  return html`
    <a class="table-preview" href=${pagePaths.table(tournament.id, number)} aria-label=${title}>
      <header>
        <h3>${title}</h3>
        <${SmallCards} codes=${dealer} />
        <small>${phase === "over" ? "done" : `round ${formatNumber(round)}`}</small>
      </header>
      <ul>${seats.map(createSeat)}</ul>
    </a>
  `;
}

function TableLinks({ tournament, tables }) {
  if (hasMatches(tournament)) return null;
  const createLink = ({ number }) =>
    html`<a class="button" href=${pagePaths.table(tournament.id, number)}>Table ${number}</a>`;
  return html`<div class="row table-links">${tables.map(createLink)}</div>`;
}

function TablePreviews({ tournament, tables, absent }) {
  const createPreview = (table) =>
    html`<${TablePreview} key=${table.number} table=${table} tournament=${tournament} />`;
  const previewCount = hasMatches(tournament) ? MAX_MATCH_PREVIEWS : MAX_TABLE_PREVIEWS;
  // A ladder plays on without those who are absent.
  const isBlocked = tournament.settings.format === "league" && absent.length > 0;
  const waitingMessage = isBlocked
    ? `Waiting for ${formatCount(absent.length, "player")} to connect.`
    : "Waiting for the next match among connected players.";
  return html`
    <h2>${hasMatches(tournament) ? "Matches in play" : "Tables"}</h2>
    <div class=${joinClasses("scrollable", hasMatches(tournament) && "matches-in-play")}>
      ${!tables.length && html`<${EmptyState}>${waitingMessage}<//>`}
      <div class="tables">${tables.slice(0, previewCount).map(createPreview)}</div>
      <${TableLinks} tournament=${tournament} tables=${tables.slice(previewCount)} />
    </div>
  `;
}

function TournamentRecord(state) {
  const { seed, commitment, recordSha256 } = state.tournament;
  return html`
    <h2>The record</h2>
    <div class="scrollable">
      <div class="record">
        <div class="row">
          <${DownloadLinks} ...${state} />
          <span class="muted">Check it with <code>dealer verify</code></span>
        </div>
        <${CopyableText} label="Seed" text=${seed} />
        <${CopyableText} label="Commitment: the seed's SHA-256, public from the start"
          text=${commitment} />
        ${recordSha256 && html`<${CopyableText} label="The record's SHA-256" text=${recordSha256} />`}
      </div>
      <${TableLinks} ...${state} />
    </div>
  `;
}
