// The blackjack table, with the dealer's hand and every seat.

import { html, joinClasses } from "../dom.js";
import {
  capitalize,
  describeSoft17,
  formatNumber,
  formatSigned,
  getSignClass,
  hasMatches,
} from "../format.js";
import { Card } from "./cards.js";
import { ChipStack } from "./chips.js";
import { PlayerName } from "./labels.js";
import { PlayerLink } from "./links.js";

/** The keys make only newly dealt cards play the deal animation. */
const HandCards = ({ codes, round }) => html`
  <div class="hand-cards" key=${round}>
    ${codes.map((code, index) =>
      html`<${Card} key=${code ? `${index}${code}` : "back"} code=${code} />`)}
  </div>
`;

const TotalBadge = ({ total, soft, natural }) => html`
  <span class=${joinClasses("total", total > 21 && "bust")}>
    ${natural ? "Blackjack" : soft ? `Soft ${total}` : total}
  </span>
`;

function DealerHand({ scene: { dealer, dealerTotal, round, settled } }) {
  const total = settled && dealer.length > 0 && dealerTotal.total;
  return html`
    <div class="dealer" role="group" aria-label="Dealer">
      <${HandCards} codes=${dealer.length === 1 ? [...dealer, null] : dealer} round=${round} />
      <div class="labels">
        ${total &&
          html`<${TotalBadge} total=${total} natural=${total === 21 && dealer.length === 2} />`}
      </div>
    </div>
  `;
}

const OutcomeBadge = ({ outcome, net }) => html`
  <span class=${joinClasses("outcome", getSignClass(net))}>
    ${capitalize(outcome)}${net !== 0 && ` ${formatSigned(net)}`}
  </span>
`;

function PlayerHand({ hand: { cards, total, soft, outcome, net }, round, isActive }) {
  const showsTotal = cards.length > 0 && outcome !== "blackjack";
  return html`
    <div class=${joinClasses("hand", isActive && "active")}>
      <${HandCards} codes=${cards} round=${round} />
      <div class="labels">
        ${showsTotal && html`<${TotalBadge} total=${total} soft=${soft && !outcome} />`}
        ${outcome && html`<${OutcomeBadge} outcome=${outcome} net=${net} />`}
      </div>
    </div>
  `;
}

/** A CSS animation counts down from `seconds`, and the key restarts it when that changes. */
function Clock({ seconds, timeout }) {
  const share = Math.min(1, seconds / (timeout || seconds || 1));
  return html`
    <span key=${seconds} role="timer" class=${joinClasses("clock", seconds < 3 && "low")}
      style=${{ "--time-share": share, "--time-left": `${seconds}s` }}>
      ${Math.ceil(seconds)} s
    </span>
  `;
}

/** A house bot in a forfeited or vacant seat has no player page. */
const isSubstitute = (tournament, name) => hasMatches(tournament) && /^substitute \d+$/.test(name);

function Seat({ seat, index, scene, tournament, ownName }) {
  const { name, hands, out, insurance } = seat;
  const status = out ?? (seat.leaving && "leaving");
  const { round, settled, timeLeft } = scene;
  const isActor = name === scene.actor;
  const wager = settled ? seat.nextWager : hands.reduce((sum, hand) => sum + hand.wager, 0);
  const classes = joinClasses(
    "seat",
    isActor && "acting",
    out && "out",
    name === ownName && "own",
    hands.length > 1 && "split",
  );
  const createHand = (hand, handIndex) => html`
    <${PlayerHand} hand=${hand} round=${round}
      isActive=${isActor && !settled && handIndex === seat.activeHand} />
  `;
  const insuranceLabel = settled ? `Insurance ${formatSigned(insurance)}` : "Insured";
  return html`
    <div class=${classes} role="group" aria-label=${isActor ? `${name}, to act` : name}
      style=${{ "--seat-offset": (index + 0.5) / scene.seats.length - 0.5 }}>
      <div class="hands">${hands.map(createHand)}</div>
      <div class="wager-area">
        ${wager > 0 && html`<${ChipStack} wager=${wager} />`}
        ${Boolean(insurance) && html`<span class="insured">${insuranceLabel}</span>`}
      </div>
      <div class="nameplate">
        ${
          ownName || isSubstitute(tournament, name)
            ? html`<${PlayerName} name=${name} />`
            : html`<${PlayerLink} tournamentId=${tournament.id} name=${name} />`
        }
        <span class="balance">${formatNumber(seat.chips)}${status && ` · ${status}`}</span>
        ${isActor && timeLeft != null &&
          html`<${Clock} seconds=${timeLeft} timeout=${tournament.settings.timeout} />`}
      </div>
    </div>
  `;
}

const CurvedText = ({ id, y, text }) => html`
  <path id=${id} d="M0 ${y} Q300 ${y + 96} 600 ${y}" />
  <text class=${id}><textPath href="#${id}" startOffset="50%">${text}</textPath></text>
`;

function FeltText({ rules }) {
  const phrases = [describeSoft17(rules), rules.insurance && "insurance pays 2 to 1"].filter(
    Boolean,
  );
  return html`
    <svg class="felt-text" viewBox="0 0 600 84" aria-hidden="true">
      <${CurvedText} id="payout-text" y=${0}
        text="Blackjack pays ${rules.blackjack_pays.replace(":", " to ")}" />
      <${CurvedText} id="rules-text" y=${24} text=${phrases.join(" · ")} />
    </svg>
  `;
}

/** `scene` comes from scene.js. `ownName` marks the user's seat; without it, names are links. */
export function Felt(props) {
  const { scene, tournament } = props;
  return html`
    <div class="felt" style=${{ "--seat-count": scene.seats.length }}>
      <${DealerHand} scene=${scene} />
      <${FeltText} rules=${tournament.settings.rules} />
      <div class="seats">
        ${scene.seats.map((seat, index) =>
          html`<${Seat} key=${seat.name} seat=${seat} index=${index} ...${props} />`)}
      </div>
    </div>
  `;
}
