"""A slow solver that shares nothing with the real one: it deals the hole card and then each card.

A shoe here is the stock, without the hole card. A player's values average over the hole cards that
they cannot rule out. Once the stock is empty, cards come in a full deck's proportions.
"""

from functools import cache

DECK_COUNTS = (4,) * 9 + (16,)


def compute_total(cards):
    pips = sum(cards)
    return (pips + 10, True) if 1 in cards and pips <= 11 else (pips, False)


def remove_card(shoe, value):
    return (*shoe[: value - 1], shoe[value - 1] - 1, *shoe[value:])


def add_card(cards, value):
    return tuple(sorted((*cards, value)))


def iter_draws(stock):
    source = stock if any(stock) else DECK_COUNTS
    for value, copies in enumerate(source, 1):
        if copies:
            yield value, copies / sum(source), remove_card(stock, value) if any(stock) else stock


class ReferenceSolver:
    def __init__(self, rules, up):
        self.rules, self.up = rules, up
        self.compute_dealer_outcomes = cache(self.compute_dealer_outcomes)
        self.evaluate_moves = cache(self.evaluate_moves)

    def compute_dealer_outcomes(self, cards, stock):
        """The chance of each final total, with 22 for a bust and 99 for a natural."""
        total, soft = compute_total(cards)
        if total > 17 or (total == 17 and not (soft and self.rules.hit_soft_17)):
            return {99 if total == 21 and len(cards) == 2 else min(total, 22): 1.0}
        outcomes = {}
        for value, chance, rest in iter_draws(stock):
            for outcome, share in self.compute_dealer_outcomes(
                add_card(cards, value), rest
            ).items():
                outcomes[outcome] = outcomes.get(outcome, 0) + chance * share
        return outcomes

    def list_scenarios(self, unseen):
        """Each possible hole card, as (chance, hole, stock)."""
        candidates = [
            (chance, hole, stock)
            for hole, chance, stock in iter_draws(unseen)
            if not (self.rules.peek and {hole, self.up} == {1, 10})
        ]
        return tuple(
            (chance / sum(scenario[0] for scenario in candidates), *rest)
            for chance, *rest in candidates
        )

    def iter_next_cards(self, scenarios):
        """Each next card, its chance, and the scenarios that it leaves."""
        by_card = {}
        for weight, hole, stock in scenarios:
            for value, chance, rest in iter_draws(stock):
                by_card.setdefault(value, []).append((weight * chance, hole, rest))
        for value, candidates in by_card.items():
            chance = sum(scenario[0] for scenario in candidates)
            yield (
                value,
                chance,
                tuple((round(weight / chance, 14), *rest) for weight, *rest in candidates),
            )

    def price_stand(self, total, scenarios):
        if total > 21:
            return -1.0
        return sum(
            weight
            * share
            * (
                -1
                if outcome == 99
                else 1
                if outcome == 22
                else (total > outcome) - (total < outcome)
            )
            for weight, hole, stock in scenarios
            for outcome, share in self.compute_dealer_outcomes(
                add_card((self.up,), hole), stock
            ).items()
        )

    def evaluate_moves(self, cards, scenarios):
        values = {"stand": self.price_stand(compute_total(cards)[0], scenarios)}
        if compute_total(cards)[0] <= 21:
            after = [
                (probability, self.evaluate_moves(add_card(cards, value), next_scenarios))
                for value, probability, next_scenarios in self.iter_next_cards(scenarios)
            ]
            values["hit"] = sum(
                probability * max(moves["stand"], moves.get("hit", -1))
                for probability, moves in after
            )
            values["double"] = 2 * sum(probability * moves["stand"] for probability, moves in after)
        return values

    def may_double(self, cards):
        total, soft = compute_total(cards)
        lowest = {"any": None, "9-11": 9, "10-11": 10}[self.rules.double_on]
        return len(cards) == 2 and (lowest is None or (not soft and lowest <= total <= 11))

    def price_hand(self, cards, unseen):
        scenarios = self.list_scenarios(unseen)
        values = dict(self.evaluate_moves(tuple(sorted(cards)), scenarios))
        if not self.may_double(cards):
            del values["double"]
        if len(cards) == 2 and compute_total(cards)[0] == 21:
            wins, stake = map(int, self.rules.blackjack_pays.split(":"))
            ties = sum(weight for weight, hole, _ in scenarios if {hole, self.up} == {1, 10})
            values["stand"] = wins / stake * (1 - ties)
        if len(cards) == 2 and self.rules.surrender != "none":
            values["surrender"] = -0.5
        if len(cards) == 2 and cards[0] == cards[1] and self.rules.max_hands > 1:
            may_resplit = cards[0] != 1 or self.rules.resplit_aces
            resplit_limits = {0, self.rules.max_hands - 2 if may_resplit else 0}
            values["split"] = max(
                self.price_split(cards[0], unseen, 2, resplit_limit)
                for resplit_limit in resplit_limits
            )
        if compute_total(cards)[0] == 21 and self.rules.stand_on_21:
            return {"stand": values["stand"]}
        return values

    def price_split(self, pair, unseen, hands, resplit_limit):
        """Play the hands one after another, each as if it were the first, and then the dealer."""

        @cache
        def choose_move(cards):
            if pair == 1 or compute_total(cards)[0] >= 22 - self.rules.stand_on_21:
                return "stand"
            remaining = unseen
            for value in cards:
                remaining = remove_card(remaining, value)
            remaining = (*remaining[: pair - 1], remaining[pair - 1] + 1, *remaining[pair:])
            values = self.evaluate_moves(cards, self.list_scenarios(remaining))
            doubles = self.may_double(cards) and self.rules.double_after_split
            return max(["stand", "hit", "double"][: 2 + doubles], key=values.get)

        @cache
        def evaluate_split_hand(cards, waiting, resplit_limit, finished_hands, hole, stock):
            def finish_hand(cards, stake, stock):
                ended = tuple(sorted((*finished_hands, (min(compute_total(cards)[0], 22), stake))))
                if waiting:
                    return evaluate_split_hand(
                        (pair,), waiting - 1, resplit_limit, ended, hole, stock
                    )
                return sum(
                    stake * self.price_stand(total, [(1, hole, stock)]) for total, stake in ended
                )

            if cards == (pair, pair) and resplit_limit:
                return evaluate_split_hand(
                    (pair,), waiting + 1, resplit_limit - 1, finished_hands, hole, stock
                )
            choice = "hit" if len(cards) == 1 else choose_move(cards)
            if choice == "stand":
                return finish_hand(cards, 1, stock)
            if choice == "double":
                return sum(
                    probability * finish_hand(add_card(cards, value), 2, rest)
                    for value, probability, rest in iter_draws(stock)
                )
            return sum(
                probability
                * evaluate_split_hand(
                    add_card(cards, value), waiting, resplit_limit, finished_hands, hole, rest
                )
                for value, probability, rest in iter_draws(stock)
            )

        return sum(
            probability * evaluate_split_hand((pair,), hands - 1, resplit_limit, (), *scenario)
            for probability, *scenario in self.list_scenarios(unseen)
        )


def compute_edge(rules, shoe):
    total = 0.0
    for up, up_chance, rest in iter_draws(shoe):
        solver = ReferenceSolver(rules, up)
        for first, first_chance, second_rest in iter_draws(rest):
            for second, second_chance, unseen in iter_draws(second_rest):
                natural = sum(
                    probability
                    for hole, probability, _ in iter_draws(unseen)
                    if {hole, up} == {1, 10}
                )
                ended = natural if rules.peek else 0
                value = 0 if {first, second} == {1, 10} else -ended
                if ended < 1:
                    value += (1 - ended) * max(solver.price_hand((first, second), unseen).values())
                if rules.insurance and up == 1:
                    value += max(0, natural - (1 - natural) / 2)
                total += up_chance * first_chance * second_chance * value
    return total
