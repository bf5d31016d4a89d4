// The leaderboard's heading: the title, then progress or the result.

import { isDecidingStage } from "../components/contest.js";
import { TournamentBadges } from "../components/labels.js";
import { PlayerLink } from "../components/links.js";
import { html } from "../dom.js";
import {
  describeFormat,
  describeRules,
  formatCount,
  formatNumber,
  formatTime,
  formatTitle,
  hasMatches,
  joinPhrases,
} from "../format.js";
import { describeScore } from "../scores.js";

const MAX_TIED_NAMES = 3;

/** The props are a stream's state, and the `contest`. */
export function Heading(props) {
  const { tournament } = props;
  const { settings } = tournament;
  const phrases = [
    formatCount(tournament.entrants, "player"),
    ...(hasMatches(tournament)
      ? [describeFormat(settings)]
      : describeRules(settings.rules).slice(0, 3)),
    `ranked by ${settings.rankBy}`,
  ];
  const Progress = hasMatches(tournament) ? MatchProgress : RoundProgress;
  const Summary = { open: StartTime, finished: Result }[tournament.state] ?? Progress;
  return html`
    <div>
      <div class="title-row">
        <h1><bdi>${formatTitle(tournament)}</bdi></h1>
        <${TournamentBadges} tournament=${tournament} />
      </div>
      <p class="muted">${joinPhrases(phrases)}</p>
    </div>
    <${Summary} ...${props} />
  `;
}

const StartTime = ({ tournament: { settings } }) =>
  settings.startAt && html`<p class="progress">Starts <b>${formatTime(settings.startAt)}</b></p>`;

/** The round of the slowest table, which determines when the tournament ends. */
function RoundProgress({ tournament, tables }) {
  const { rounds } = tournament.settings;
  const activeRounds = tables.filter(({ phase }) => phase !== "over").map(({ round }) => round);
  const round = Math.min(rounds, ...activeRounds);
  return html`
    <div class="progress">
      <p>Round <b id="round">${formatNumber(round)}</b> of ${formatNumber(rounds)}</p>
      <progress max=${rounds} value=${round} aria-label="Rounds played" />
    </div>
  `;
}

const MatchProgress = ({ matchCounts: { finished, playing, scheduled } }) => html`
  <div class="progress">
    <p>
      <b>${formatNumber(finished)}</b>${scheduled ? ` of ${formatNumber(scheduled)}` : ""}
      ${` matches played · ${formatNumber(playing)} in play`}
    </p>
    ${scheduled > 0 &&
      html`<progress max=${scheduled} value=${finished} aria-label="Matches played" />`}
  </div>
`;

function Result({ tournament, standings, graded, winner, tooCloseToCall, contest }) {
  const { rankBy, format } = tournament.settings;
  const createMessage = (text) => html`<p class="muted result-message">${text}</p>`;
  if (!standings.some(({ rounds }) => rounds > 0))
    return createMessage(`No ${hasMatches(tournament) ? "match" : "round"} was played.`);
  if (rankBy === "skill" && !graded)
    return createMessage("Grading the last rounds to find the winner…");
  const leaders = standings.filter(({ name, rank, reason }) =>
    winner ? name === winner : tooCloseToCall && rank === 1 && !reason,
  );
  if (!leaders.length) return createMessage("No winner: nobody who is ranked is still in.");

  let title = format === "ladder" ? "Top of the ladder" : "Winner";
  if (isDecidingStage(contest, tournament) && contest.champion) title = "Champion";
  const phrases = [
    winner ? title : `${leaders.length} tied for first`,
    describeScore(rankBy, leaders[0]),
    winner && tooCloseToCall && "too close to call",
  ];
  const createLink = ({ name }, index) => html`
    ${index > 0 && ", "}<${PlayerLink} tournamentId=${tournament.id} name=${name} />
  `;
  return html`
    <div class=${winner ? "result winner" : "result"}>
      ${winner && html`<svg viewBox="0 0 48 48" aria-hidden="true"><use href="#trophy" /></svg>`}
      <div>
        <span class="label">${phrases.filter(Boolean).join(" · ")}</span>
        <p>
          ${leaders.slice(0, MAX_TIED_NAMES).map(createLink)}
          ${leaders.length > MAX_TIED_NAMES && " and others"}
        </p>
      </div>
    </div>
  `;
}
