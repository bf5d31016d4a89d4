// The tickets of this browser's seats. Every tab shares them, and each tab has one active seat.

const TICKETS_KEY = "dealer.seats";
const ACTIVE_TOKEN_KEY = "dealer.activeSeat";
/** Version 1.0.0 stored one ticket, under this key. */
const LEGACY_TICKET_KEY = "dealer.seat";

export function listTickets() {
  const readItem = (key) => JSON.parse(localStorage.getItem(key)) ?? [];
  return [readItem(LEGACY_TICKET_KEY), readItem(TICKETS_KEY)].flat();
}

function writeTickets(tickets) {
  localStorage.setItem(TICKETS_KEY, JSON.stringify(tickets));
  localStorage.removeItem(LEGACY_TICKET_KEY);
}

/** A team that joins again gets a new token for the same seat, which replaces the old ticket. */
export function storeTicket(ticket) {
  const isOtherSeat = ({ tournament, name }) =>
    tournament !== ticket.tournament || name !== ticket.name;
  writeTickets([...listTickets().filter(isOtherSeat), ticket]);
}

export const deleteTicket = ({ token }) =>
  writeTickets(listTickets().filter((ticket) => ticket.token !== token));

/** Null puts this tab in the lobby. */
export const setActiveTicket = (ticket) =>
  sessionStorage.setItem(ACTIVE_TOKEN_KEY, ticket?.token ?? "");

/** This tab's seat. A new tab takes the newest tournament seat, or else the newest practice seat. */
export function getActiveTicket() {
  const [tickets, activeToken] = [listTickets(), sessionStorage.getItem(ACTIVE_TOKEN_KEY)];
  if (activeToken !== null) return tickets.find(({ token }) => token === activeToken);
  return tickets.findLast(({ isPractice }) => !isPractice) ?? tickets.at(-1);
}
