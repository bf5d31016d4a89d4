// The exact odds of the active hand. They load in the background and never block play.

import { poll, sendRequest } from "../api.js";
import { EmptyState } from "../components/labels.js";
import { MoveValues } from "../components/stats.js";
import { $, html, renderInto } from "../dom.js";
import { capitalize, formatPercent } from "../format.js";

const OUTCOMES = ["win", "push", "lose"];
const RETRY_DELAY_MS = 1500;

let latestRequestKey = null;

function buildAdviceQuery({ hands, activeHand, dealer, shoe, legal, rules }, cover) {
  return {
    up: dealer[0][0],
    hand: hands[activeHand].cards.map(([rank]) => rank),
    unseen: shoe.unseen,
    legal,
    hands: hands.length,
    waiting: hands.length - activeHand - 1,
    cover,
    rules: JSON.stringify(rules),
  };
}

const Meter = ({ label, probability }) => html`
  <div class="meter">
    <dt>${label}</dt>
    <dd style=${{ "--size": probability }}>${formatPercent(probability)}</dd>
  </div>
`;

const Advice = ({ chances, values, best, reason }) => html`
  <dl>
    <${Meter} label="A hit busts" probability=${chances.bust} />
    <${Meter} label="The dealer is already ahead" probability=${chances.dealerAhead} />
  </dl>
  <div>
    <h3>If you stand</h3>
    <div class="outcome-bar">
      ${OUTCOMES.map((outcome) =>
        html`<span class=${outcome} style=${{ "--size": chances[outcome] }} />`)}
    </div>
    <dl class="outcome-legend">
      ${OUTCOMES.map(
        (outcome) =>
          html`<div>
            <dt>${capitalize(outcome)}</dt>
            <dd>${formatPercent(chances[outcome])}</dd>
          </div>`,
      )}
    </dl>
  </div>
  <div>
    <h3>Each move's value, in wagers</h3>
    <${MoveValues} values=${values} best=${best} />
  </div>
  <p class="muted">${reason}</p>
`;

/** One line for a narrow screen, where the panel is below the viewport. */
function summarizeAdvice({ chances: { bust, win }, best }) {
  return `A hit busts ${formatPercent(bust)} · a stand wins ${formatPercent(win)} · best: ${best}`;
}

/** The reason that no odds are shown, or false. */
function getUnavailableReason(view, isAllowed) {
  if (!isAllowed) return "The odds are off while a tournament runs.";
  if (!$("#show-odds").checked) return "You are playing unaided.";
  const hasHand = view.status === "your_turn" && !view.legal.includes("wager");
  return !hasHand && "The odds appear when it is your move.";
}

function showMessage(message) {
  renderInto("#odds", html`<${EmptyState}>${message}<//>`);
  renderInto("#mobile-summary", null);
}

/** Fetch and render the odds for `view`. `cover` is the affordable share of a double. */
export async function updateOddsPanel(view, { cover, token, isAllowed }) {
  const unavailableReason = getUnavailableReason(view, isAllowed);
  const query = unavailableReason ? null : buildAdviceQuery(view, cover);
  const requestKey = unavailableReason || JSON.stringify(query);
  if (requestKey === latestRequestKey) return;
  latestRequestKey = requestKey;
  showMessage(unavailableReason || "Working out the odds…");
  if (unavailableReason) return;
  await poll(async () => {
    if (requestKey !== latestRequestKey) return true;
    const advice = await sendRequest("GET /advice", { token, query }).catch((refusal) => ({
      refusal,
    }));
    if (requestKey !== latestRequestKey) return true;
    if (advice.refusal) {
      const { isTransient, message } = advice.refusal;
      showMessage(isTransient ? "The odds did not arrive. Trying again…" : message);
      return !isTransient;
    }
    renderInto("#odds", html`<${Advice} ...${advice} />`);
    renderInto("#mobile-summary", summarizeAdvice(advice));
    return true;
  }, RETRY_DELAY_MS);
}
