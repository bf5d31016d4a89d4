// A finished round, step by step. The URL fragment holds the step, as in `#step=3`.

import { sendRequest } from "../api.js";
import { SmallCard } from "../components/cards.js";
import { Felt } from "../components/felt.js";
import { EmptyState, PlayerName } from "../components/labels.js";
import { Pagination } from "../components/links.js";
import { MoveValues } from "../components/stats.js";
import { catchRefusals } from "../dialogs.js";
import { $, html, pageData, renderInto } from "../dom.js";
import {
  capitalize,
  describeShortfall,
  formatEstimate,
  formatHundredths,
  formatNumber,
  formatSigned,
  getSignClass,
} from "../format.js";
import { apiPaths, pagePaths } from "../paths.js";
import { countFinishedRounds, createReplayScene } from "../scene.js";
import { bindShortcuts } from "../shortcuts.js";
import { subscribeToTournament } from "../stream.js";

const { tournament } = pageData;
const ACTION_VERBS = {
  wager: "wagers",
  hit: "hits",
  stand: "stands",
  double: "doubles",
  surrender: "surrenders",
  split: "splits",
  insure: "insures",
  decline: "declines insurance",
  miss: "misses the clock",
  leave: "is out",
  rebuy: "rebuys",
  reinstate: "is reinstated",
};
const STEP_EXPLANATIONS = {
  miss: "A missed clock is a strike, and the table makes the move.",
  leave: "A wager that is already down is still settled.",
  rebuy: "The stack was topped up after the round settled. Standings show chips net of rebuys.",
  reinstate: "The host brought this player back, from the next deal that they can join.",
};

let replay, steps, marksByStep;
let playedCount = pageData.played;

/** The index `steps.length` is the round's result. */
const clampStepIndex = (index) => Math.max(0, Math.min(index, steps.length));

function getStepIndex() {
  const stepNumber = Number(new URLSearchParams(location.hash.slice(1)).get("step") ?? 1);
  return Number.isInteger(stepNumber) ? clampStepIndex(stepNumber - 1) : 0;
}

function showStep(index) {
  history.replaceState(null, "", `#step=${clampStepIndex(index) + 1}`);
  renderPage();
}

function StepLabel({ index }) {
  if (index === steps.length) return "The result of the round";
  const { name, action, amount, card, forced, reason } = steps[index];
  const hasAmount = ["wager", "rebuy"].includes(action);
  const note = reason ?? (forced && action !== "rebuy" && "forced");
  const detail = `${hasAmount ? ` ${formatNumber(amount)}` : ""}${note ? ` (${note})` : ""}`;
  const text = ` ${ACTION_VERBS[action]}${detail} `;
  return html`<${PlayerName} name=${name} />${text}${card && html`<${SmallCard} code=${card} />`}`;
}

function StepGrade({ index }) {
  const mark = marksByStep.get(index);
  if (!mark) return null;
  if (!mark.givenUp) return html`<span class="grade positive">✓ best</span>`;
  const cause = mark.uncovered ? "lacked the chips" : `${mark.best} was best`;
  return html`<span class="grade negative">✗ ${cause}</span>`;
}

function describeUngradedStep({ name, action }) {
  if (action in STEP_EXPLANATIONS) return STEP_EXPLANATIONS[action];
  if (action !== "wager") return "This is not graded, since the shoe was about to run out.";
  const edge = replay.grades.find((grade) => grade.name === name)?.edge;
  return `With best play, this shoe is worth ${formatEstimate(100 * edge)}% of the wager.`;
}

function describeMark(mark) {
  if (!mark.givenUp) return "That was the best move.";
  const cause = mark.uncovered
    ? `They ${describeShortfall(mark)}`
    : `${capitalize(mark.best)} was best`;
  const cost = mark.givenUp < 0.005 ? "under 0.01" : formatHundredths(mark.givenUp);
  return `${cause}. This gave up ${cost} chips.`;
}

function StepDetail({ index }) {
  const mark = marksByStep.get(index);
  const title = html`<p class="move"><${StepLabel} index=${index} /></p>`;
  if (!mark) return html`${title}<p class="muted">${describeUngradedStep(steps[index])}</p>`;
  return html`
    ${title}
    <p class=${mark.givenUp ? "negative" : "positive"}>
      ${capitalize(mark.situation)}: ${describeMark(mark)}
    </p>
    ${mark.uncovered && html`<p class="muted">These values assume enough chips for every move.</p>`}
    <${MoveValues} values=${mark.values} best=${mark.best} chosen=${mark.action} />
  `;
}

function RoundResults() {
  const createRow = ({ name, skill, luck }) => html`
    <tr>
      <th scope="row"><${PlayerName} name=${name} /></th>
      <td>${formatSigned(skill + luck)}</td>
      <td class=${getSignClass(skill)}>${formatEstimate(skill)}</td>
      <td>${formatEstimate(luck)}</td>
    </tr>
  `;
  return html`
    <table class="results">
      <thead><tr><th>Result</th><th>Chips</th><th>Skill</th><th>Luck</th></tr></thead>
      <tbody>${replay.grades.map(createRow)}</tbody>
    </table>
  `;
}

function renderPage() {
  const stepIndex = getStepIndex();
  const isResult = stepIndex === steps.length;
  const createItem = (_, index) => html`
    <li>
      <button onClick=${() => showStep(index)} aria-current=${index === stepIndex ? "step" : null}>
        <span><${StepLabel} index=${index} /></span><${StepGrade} index=${index} />
      </button>
    </li>
  `;
  renderInto(
    "#felt",
    html`<${Felt} scene=${createReplayScene(replay, stepIndex)} tournament=${tournament} />`,
  );
  renderInto(
    "#decision",
    isResult ? html`<${RoundResults} />` : html`<${StepDetail} index=${stepIndex} />`,
  );
  renderInto(
    "#mobile-summary",
    html`<${StepLabel} index=${stepIndex} /><${StepGrade} index=${stepIndex} />`,
  );
  renderInto("#steps", Array.from({ length: steps.length + 1 }, createItem));
  const list = $("#steps");
  list.scrollTop = list.children[stepIndex].offsetTop - list.clientHeight / 2;
  renderInto("#step-counter", `Step ${stepIndex + 1} of ${steps.length + 1}`);
  $("#step-back").ariaDisabled = stepIndex === 0;
  $("#step-forward").ariaDisabled = isResult;
  $(".seat.acting")?.scrollIntoView({ block: "nearest" });
}

/** The path of the round `offset` after this one, or false if that round is not finished. */
function getRoundPath(offset) {
  const round = pageData.round + offset;
  const isFinished = round >= 1 && round <= playedCount;
  return isFinished && pagePaths.round(tournament.id, pageData.table, round);
}

function renderPagination() {
  renderInto(
    "#pagination",
    html`<${Pagination} noun="round" previousPath=${getRoundPath(-1)} nextPath=${getRoundPath(1)} />`,
  );
}

/** Follow the table until it finishes the next round, or is over. */
function watchForNextRound() {
  const unsubscribe = subscribeToTournament(tournament.id, {
    table: pageData.table,
    onState({ tables: [table] }) {
      playedCount = countFinishedRounds(table);
      renderPagination();
      if (getRoundPath(1) || table.phase === "over") unsubscribe();
    },
  });
}

const loadReplay = catchRefusals(async () => {
  replay = await sendRequest(
    `GET ${apiPaths.round(tournament.id, pageData.table, pageData.round)}`,
  );
  steps = replay.round.steps;
  marksByStep = new Map(
    replay.grades.flatMap(({ marks }) => marks).map((mark) => [mark.step, mark]),
  );
  const shortcuts = {
    arrowleft: () => showStep(getStepIndex() - 1),
    arrowright: () => showStep(getStepIndex() + 1),
    home: () => showStep(0),
    end: () => showStep(Infinity),
    p: () => getRoundPath(-1) && location.assign(getRoundPath(-1)),
    n: () => getRoundPath(1) && location.assign(getRoundPath(1)),
  };
  $("#step-back").onclick = shortcuts.arrowleft;
  $("#step-forward").onclick = shortcuts.arrowright;
  bindShortcuts(() => shortcuts);
  addEventListener("hashchange", renderPage);
  renderPage();
});

renderPagination();
if (!getRoundPath(1) && tournament.state !== "finished") watchForNextRound();
renderInto("#felt", html`<${EmptyState}>Grading the round…<//>`);
loadReplay();
