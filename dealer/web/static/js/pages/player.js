// One player's report: statistics, chips against skill, and costliest mistakes.

import { ignoreRefusal, poll, sendRequest } from "../api.js";
import { SmallCard, SmallCards } from "../components/cards.js";
import { ChipsChart } from "../components/chart.js";
import { EmptyState, PlayerStatus } from "../components/labels.js";
import { MatchList, OpponentRecords } from "../components/matches.js";
import { Stat } from "../components/stats.js";
import { catchRefusals, showError } from "../dialogs.js";
import { html, joinClasses, pageData, renderInto } from "../dom.js";
import {
  capitalize,
  describeShortfall,
  formatCount,
  formatEstimate,
  formatHundredths,
  formatMatchCount,
  formatNumber,
  formatPercent,
  formatSigned,
  formatTenths,
  getSignClass,
  hasMatches,
} from "../format.js";
import { apiPaths, pagePaths } from "../paths.js";
import {
  describePenalties,
  formatMargin,
  formatRankRange,
  formatScore,
  getScoreUnit,
  hasOpenRank,
  isScoreEstimated,
  listStandingsNotes,
} from "../scores.js";
import { showConnectionStatus } from "../stream.js";

const REFRESH_INTERVAL_MS = 3000;
const MATCH_PAGE_SIZE = 12;
const { tournament } = pageData;
const { id, settings } = tournament;
/** The `before` parameter of each page of matches after the first, up to the one shown. */
const matchCursors = [];

function RankStat({ standing, isWinner }) {
  const { rank, rounds, matches } = standing;
  let caption = `after ${matches == null ? formatCount(rounds, "round") : formatMatchCount(matches)}`;
  if (hasOpenRank(standing)) caption = `${formatRankRange(standing)} within the margins`;
  if (!rank) caption = "too little play to judge";
  const label = isWinner ? "Rank · winner" : "Rank";
  return html`<${Stat} label=${label} value=${rank ?? "–"} caption=${caption} />`;
}

function PlayerStats({ standing, decisions, graded, winner, scoredRound }) {
  const { chips, skill, luck, skillMargin, bestShare, givenUpPer100, score, scoreMargin } = standing;
  const { rankBy } = settings;
  const gradedClass = !graded && "provisional";
  const hasScore = isScoreEstimated(tournament) || Boolean(scoredRound);
  const chipsCaption = hasMatches(tournament)
    ? "a match, on average"
    : `${formatSigned(chips - settings.chips)} since the start`;
  return html`
    <${RankStat} standing=${standing} isWinner=${winner === standing.name} />
    ${hasScore &&
      html`<${Stat} label="Score" value=${formatScore(rankBy, score)}
        valueClass=${joinClasses(rankBy === "skill" && gradedClass)}
        caption="${formatMargin(rankBy, scoreMargin)} ${getScoreUnit(rankBy)}" />`}
    <${Stat} label="Chips" value=${formatNumber(chips)}
      caption=${standing.rebuys ? `net of ${formatCount(standing.rebuys, "rebuy")}` : chipsCaption} />
    <${Stat} label="Skill" value=${formatEstimate(skill)}
      valueClass=${joinClasses(getSignClass(skill), gradedClass)}
      caption=${skillMargin ? `± ${formatTenths(skillMargin)}` : "expected profit"} />
    <${Stat} label="Luck" value=${formatEstimate(luck)}
      valueClass=${joinClasses(getSignClass(luck), gradedClass)} caption="from the cards" />
    <${Stat} label="Best moves" value=${formatPercent(bestShare)}
      valueClass=${joinClasses(gradedClass)} caption="of ${formatCount(decisions, "decision")}" />
    <${Stat} label="Given up" value=${formatTenths(givenUpPer100)}
      valueClass=${joinClasses(gradedClass)} caption="chips in 100 rounds" />
  `;
}

function Subtitle({ standing }) {
  const { table, tableSize, matches, wins } = standing;
  const phrases = hasMatches(tournament)
    ? [`won ${formatNumber(wins)} of ${formatMatchCount(matches)}`]
    : [formatCount(tableSize, "seat")];
  return html`
    <${PlayerStatus} standing=${standing} />${" · "}
    ${table > 0 && html`<a href=${pagePaths.table(id, table)}>Table ${table}</a>${" · "}`}
    ${[...phrases, ...describePenalties(standing)].join(" · ")}
  `;
}

function buildSeries(history) {
  const graded = history.filter(({ skill }) => skill != null);
  return [
    { name: "Chips", colorIndex: 0, points: history.map(({ round, chips }) => [round, chips]) },
    {
      name: "Skill: chips with the luck taken out",
      colorIndex: 1,
      points: graded.map(({ round, skill }) => [round, settings.chips + skill]),
    },
  ];
}

function MoveComparison({ mistake }) {
  const { action, best, uncovered } = mistake;
  return html`
    <span class="negative">${capitalize(action)}${action === best && " for less"}</span>
    ${uncovered ? `: ${describeShortfall(mistake)}`
      : html` instead of <span class="positive">${best}</span>`}
  `;
}

const Mistake = ({ mistake, table }) => html`
  <li>
    <a class="mistake" href="${pagePaths.round(id, table, mistake.round)}#step=${mistake.step + 1}">
      <span class="row">
        <${SmallCards} codes=${mistake.cards} /><span class="muted">v</span><${SmallCard}
          code=${mistake.up} />
      </span>
      <span>
        <${MoveComparison} mistake=${mistake} />
        <small>
          ${hasMatches(tournament) ? `Match ${table}, round` : "Round"} ${formatNumber(mistake.round)}
          ${mistake.forced && ", forced"}
        </small>
      </span>
      <b>${formatHundredths(-mistake.givenUp)}</b>
    </a>
  </li>
`;

const MistakeGroup = ({ group }) => html`
  <li class="mistake">
    <span>${capitalize(group.situation)}</span>
    <span><${MoveComparison}
      mistake=${group} /><small>${formatCount(group.count, "time")}</small></span>
    <b>${formatHundredths(-group.givenUp)}</b>
  </li>
`;

function renderReport(report) {
  const { standing, decisions, history, mistakes, habits, graded } = report;
  const emptyMessage = decisions ? "Every move was the best one." : "No move is graded yet.";
  const createList = (items) =>
    items.length ? html`<ol>${items}</ol>` : html`<${EmptyState}>${emptyMessage}<//>`;
  const notes = [
    ...listStandingsNotes({
      ...report,
      standings: [standing],
      tooCloseToCall: report.tooCloseToCall && standing.rankRange?.[0] === 1,
    }),
    !graded && "Figures in italics are still being graded.",
    hasMatches(tournament) &&
      settings.rankBy !== "skill" &&
      "Skill, luck and mistakes cover a sample of the matches.",
  ];
  renderInto("#subtitle", html`<${Subtitle} standing=${standing} />`);
  renderInto("#player-notes", notes.filter(Boolean).join(" "));
  renderInto("#player-stats", html`<${PlayerStats} ...${report} />`);
  if (!hasMatches(tournament)) {
    renderInto(
      "#chart",
      html`<${ChipsChart} label="Chips and skill by round" series=${buildSeries(history)}
        startingChips=${settings.chips} />`,
    );
  }
  const createMistake = (mistake) =>
    html`<${Mistake} mistake=${mistake} table=${mistake.table ?? standing.table} />`;
  renderInto("#mistakes", createList(mistakes.map(createMistake)));
  renderInto(
    "#mistake-groups",
    createList(habits.map((group) => html`<${MistakeGroup} group=${group} />`)),
  );
}

async function loadMatches() {
  const before = matchCursors.at(-1);
  const query = { player: pageData.name, limit: MATCH_PAGE_SIZE, ...(before && { before }) };
  const page = await sendRequest(`GET ${apiPaths.tournament(id)}/matches`, { query });
  if (before !== matchCursors.at(-1)) return;
  const createButton = (label, isEnabled, moveCursor) => {
    const showPage = catchRefusals(() => {
      if (before === matchCursors.at(-1)) moveCursor();
      return loadMatches();
    });
    return html`<button class="subtle" disabled=${!isEnabled} onClick=${showPage}>${label}</button>`;
  };
  renderInto(
    "#matches",
    html`<${MatchList} matches=${page.matches} tournamentId=${id} ownName=${pageData.name} />`,
  );
  renderInto("#match-pages", [
    createButton("← Newer", before, () => matchCursors.pop()),
    createButton("Older →", page.next, () => matchCursors.push(page.next)),
  ]);
  renderInto(
    "#opponents",
    html`<${OpponentRecords} opponents=${page.opponents} tournamentId=${id} />`,
  );
}

/** Resolves to whether the page has stopped changing. */
async function refreshPage() {
  try {
    const report = await sendRequest(`GET ${apiPaths.player(id, pageData.name)}`);
    renderReport(report);
    if (hasMatches(tournament)) await loadMatches();
    const isFinal = report.graded && report.state === "finished";
    showConnectionStatus(isFinal ? "" : "live");
    return isFinal;
  } catch (error) {
    ignoreRefusal(error);
    showConnectionStatus(error.isTransient ? "lost" : "");
    if (!error.isTransient) showError(error.message);
    return !error.isTransient;
  }
}

poll(refreshPage, REFRESH_INTERVAL_MS);
