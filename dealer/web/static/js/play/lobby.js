// The play page without a seat: a practice table, the current tournament, and the kept seats.

import { createAction } from "../actions.js";
import { Refusal, sendRequest } from "../api.js";
import { HeroCards } from "../components/cards.js";
import { $, html, pageData, renderInto, showView } from "../dom.js";
import {
  describeClock,
  describeRules,
  formatCount,
  formatTitle,
  hasMatches,
  joinPhrases,
} from "../format.js";
import { subscribeToTournament } from "../stream.js";
import { listTickets } from "./seats.js";

const PRACTICE_ROUNDS = 1000;
const CODE_REFUSALS = ["wrong_code", "teams_only"];

const describeBotsOnly = (format) =>
  `is a ${format}: bots play many matches at once, so it cannot be played by hand`;

function TournamentOffer({ tournament, teamsOnly }) {
  const { state, entrants, settings, needsCode } = tournament;
  if (state === "finished") return "No tournament is open just now.";
  const title = html`<b><bdi>${formatTitle(tournament)}</bdi></b>`;
  if (hasMatches(tournament)) {
    return html`${title} ${describeBotsOnly(settings.format)}. Enter a bot with
      ${" "}<code>dealer bot</code>, or <a href="/t/${tournament.id}">watch it</a>.`;
  }
  const phrases = [
    formatCount(entrants, "player"),
    ...describeRules(settings.rules).slice(0, 2),
    ...describeClock(settings),
  ];
  let requirement = needsCode && "It needs the join code, or your team's token.";
  if (teamsOnly) requirement = "It is for teams, so give your team's token as the code.";
  if (state !== "open") requirement = "It has started. A team's token takes over the team's seat.";
  return html`${title}<br />${joinPhrases(phrases)}${requirement && html`<br />${requirement}`}`;
}

function renderTournament(state) {
  renderInto("#open-tournament", html`<${TournamentOffer} ...${state} />`);
  $("#practice-hint").hidden = !(pageData.hosted && (state.teamsOnly || state.tournament.needsCode));
  $("#join-tournament").disabled =
    state.tournament.state === "finished" || hasMatches(state.tournament);
}

function renderRulesSummary() {
  const rules = pageData.presets[$("#practice").elements.rules.value];
  renderInto("#rules-summary", joinPhrases(describeRules(rules)));
}

/** Show the lobby, and call `onSeat` with a ticket. Returns a function that closes its stream. */
export function showLobby(onSeat) {
  const createJoinHandler = (endpoint, isPractice, readOptions) =>
    createAction("join", async () => {
      if (!$("#name").reportValidity()) return;
      const code = $("#code").value.trim() || null;
      const body = { name: $("#name").value, code, ...readOptions?.() };
      const ticket = await sendRequest(endpoint, { body }).catch((error) => {
        if (CODE_REFUSALS.includes(error.code)) $("#code").focus();
        throw error;
      });
      // A join code finds its own tournament, which may not be the one shown.
      if (!ticket.table)
        throw new Refusal({ error: `that tournament ${describeBotsOnly("league or a ladder")}` });
      onSeat({ ...ticket, isPractice });
    });
  $("#practice").onsubmit = createJoinHandler("POST /practice", true, () => {
    const formData = new FormData($("#practice"));
    const opponents = formData.getAll("bot");
    return { rules: formData.get("rules"), opponents, rounds: PRACTICE_ROUNDS };
  });
  $("#tournament").onsubmit = createJoinHandler("POST /players", false);

  const createNotice = (ticket) => html`
    <p class="notice">
      <span>
        <bdi>${ticket.name}</bdi> has a seat
        ${ticket.isPractice ? " at a practice table" : " in a tournament"}.
      </span>
      <button class="subtle" onClick=${() => onSeat(ticket)}>Return to it</button>
    </p>
  `;
  renderInto("#kept-seats", listTickets().map(createNotice));
  showView("lobby");
  return subscribeToTournament("current", { onState: renderTournament });
}

$("#practice").onchange = renderRulesSummary;
renderRulesSummary();
renderInto("#hero-cards", html`<${HeroCards} />`);
