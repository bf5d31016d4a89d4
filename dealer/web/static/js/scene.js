// Conversion of API data to a scene, the input of the `Felt` component:
// `{ round, dealer, dealerTotal, seats, actor, timeLeft, settled }`.

export const countFinishedRounds = ({ phase, round }) => (phase === "over" ? round : round - 1);

/** The scene of a finished round, with every card and each hand's outcome. */
export function createSettledScene({ round, dealer, dealerTotal, players }) {
  return { round, dealer, dealerTotal, seats: players, settled: true };
}

/** The scene of a live `table`. Until the next deal it shows the last round, with new wagers. */
export function createLiveScene(table) {
  const { lastRound } = table;
  if (table.dealer.length || !lastRound) return table;
  const seats = table.seats.map((seat) => {
    const result = lastRound.players.find(({ name }) => name === seat.name);
    const nextWager = seat.hands[0]?.wager;
    return { ...seat, hands: result?.hands ?? [], insurance: result?.insurance, nextWager };
  });
  return { ...table, ...createSettledScene(lastRound), seats };
}

/** The scene of a replay just before the step at `stepIndex`, or after its last step. */
export function createReplayScene({ round: record, moments, dealerTotal }, stepIndex) {
  const moment = moments.find(({ step }) => step >= stepIndex);
  if (!moment) return createSettledScene({ ...record, dealerTotal });
  // A moment omits the players who did not wager.
  const seats = record.players.map(({ name, chips, net }) => {
    const seat = moment.seats.find((candidate) => candidate.name === name);
    return { name, hands: [], ...seat, insurance: seat?.insured, chips: chips - net };
  });
  return { ...moment, round: record.round, seats, actor: record.steps[stepIndex].name };
}
