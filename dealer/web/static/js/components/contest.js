// A contest's stages and overall standings, from `GET /v1/contest`.

import { html, joinClasses } from "../dom.js";
import { formatNumber, formatTime } from "../format.js";
import { pagePaths } from "../paths.js";
import { formatMargin, formatScore } from "../scores.js";
import { PlayerLink } from "./links.js";

const formatStageTitle = ({ title, number }) => title.trim() || `Stage ${number}`;

/** Whether `contest` has several stages, of which `tournament` is one. */
export const isContestStage = (contest, { id }) =>
  contest?.stages.length > 1 && contest.stages.some(({ tournament }) => tournament === id);

/** Whether `contest` is finished, and `tournament` is the stage that decided it. */
export const isDecidingStage = (contest, tournament) =>
  isContestStage(contest, tournament) &&
  contest.finished &&
  contest.stages.findLast(({ format }) => format !== "ladder")?.tournament === tournament.id;

function describeStage({ state, format, top, startAt, endAt }) {
  const isAhead = ["pending", "open"].includes(state);
  const time = isAhead ? startAt : state !== "finished" && endAt;
  const status = time ? `${isAhead ? "from" : "until"} ${formatTime(time)}` : state;
  return [top ? `top ${formatNumber(top)}` : format, status].join(" · ");
}

export function StageList({ contest, tournament }) {
  if (!isContestStage(contest, tournament)) return null;
  const createItem = (stage) => {
    const isShown = stage.tournament === tournament.id;
    const state = isShown ? tournament.state : stage.state;
    return html`
      <li class=${state} aria-current=${isShown ? "step" : null}>
        <a href=${stage.tournament && pagePaths.tournament(stage.tournament)}>
          <span class="stage-number">${state === "finished" ? "✓" : stage.number}</span>
          <b><bdi>${formatStageTitle(stage)}</bdi></b>
          <small>${describeStage({ ...stage, state })}</small>
        </a>
      </li>
    `;
  };
  return html`
    <nav class="stages" aria-label="Stages">
      ${contest.title && html`<h2><bdi>${contest.title}</bdi></h2>`}
      <ol>${contest.stages.map(createItem)}</ol>
    </nav>
  `;
}

export const Rank = ({ rank, hasMedal }) => html`
  <span class=${joinClasses(hasMedal && rank && rank <= 3 && `medal medal-${rank}`)}>
    ${rank ?? "–"}
  </span>
`;

export function OverallStandings({ contest: { stages, standings, finished } }) {
  const counted = stages.filter(({ format, tournament }) => format !== "ladder" && tournament);
  const createCell = (row, { number, rankBy }) => {
    const result = row.stages[number - 1];
    if (!result) return html`<td />`;
    return html`
      <td>
        <small>
          ${formatScore(rankBy, result.score)}
          <span class="margin"> ${formatMargin(rankBy, result.scoreMargin)}</span>
        </small>
        <b>${result.rank ?? "–"}</b>
      </td>
    `;
  };
  const createRow = (row) => {
    const { tournament } = stages[row.stages.findLastIndex(Boolean)];
    return html`
      <tr key=${row.name}>
        <td class="rank"><${Rank} rank=${row.rank} hasMedal=${finished} /></td>
        <th scope="row"><${PlayerLink} tournamentId=${tournament} name=${row.name} /></th>
        ${counted.map((stage) => createCell(row, stage))}
      </tr>
    `;
  };
  return html`
    <header>
      <h2>Overall standings${!finished && " so far"}</h2>
      <a class="button subtle" href="/v1/contest?format=csv" download=""
        aria-label="Overall (CSV)">CSV</a>
    </header>
    <div class="scrollable" tabindex="0" role="group" aria-label="Overall standings">
      <table class="overall" style=${{ "--stage-count": counted.length }}>
        <thead>
          <tr>
            <th class="rank"><span class="visually-hidden">Rank</span></th>
            <th class="player-name">Team</th>
            ${counted.map((stage) => html`<th class="stage"><bdi>${formatStageTitle(stage)}</bdi></th>`)}
          </tr>
        </thead>
        <tbody>${standings.map(createRow)}</tbody>
      </table>
    </div>
  `;
}
