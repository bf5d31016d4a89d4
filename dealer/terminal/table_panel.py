"""The table panel: the dealer's cards, the player's hands, other seats and the status line."""

from collections.abc import Sequence

from textual.content import Content

from dealer.game.cards import Card
from dealer.game.hand import compute_total
from dealer.game.money import INSURANCE_COST, INSURANCE_PAYOUT, to_chips
from dealer.game.rules import Rules
from dealer.terminal import layout, theme
from dealer.terminal.cards import (
    EMPTY_SLOT,
    MIN_HEIGHT,
    SIZES,
    iter_hand_layouts,
    render_inline_cards,
    render_ranks,
)
from dealer.terminal.layout import Block, centre_horizontally, create_blank_lines
from dealer.terminal.scene import (
    DisplayedHand,
    DisplayedPlayer,
    Scene,
    format_total,
    get_visible_values,
    sum_chips,
)
from dealer.terminal.session import Session
from dealer.terminal.theme import Glyphs, render_badge, render_signed, style_text

TEXT_ROWS = 4
"""The dealer's total, the message, and a hand's total and wager."""
DEALER_COLUMNS = 19
"""The width of the dealer's area when the other seats are drawn beside it."""
NAME_COLUMNS = 16


def render_table(session: Session, glyphs: Glyphs, width: int, height: int) -> Block:
    scene, own_player = session.scene, session.own_player
    opponents = sorted(
        (player for player in scene.players if player.name != own_player.name),
        key=lambda player: player.seat,
    )
    seat_rows = len(opponents) + 1 if opponents else 0
    if height - seat_rows < 2 * MIN_HEIGHT + TEXT_ROWS:
        seat_rows = 0
    free_rows = height - seat_rows - TEXT_ROWS
    rows = next((size.height for size in SIZES if 2 * size.height + 2 <= free_rows), MIN_HEIGHT)
    free_rows -= 2 * rows

    if opponents and not seat_rows:
        seats = _render_opponents(opponents, scene, glyphs, width - DEALER_COLUMNS - 2)
        dealer = centre_horizontally(
            _render_dealer(scene, glyphs, DEALER_COLUMNS, rows), DEALER_COLUMNS
        )
        top = layout.join_horizontally([dealer, layout.centre_vertically(seats, len(dealer))], 1)
    else:
        top = _render_dealer(scene, glyphs, width, rows)
    middle = [_render_status(session, glyphs, width)]
    if free_rows >= 6:
        middle = [*_render_rules(session.rules, glyphs), Content(), *middle]
    if free_rows >= 2:
        middle = [Content(), *middle, Content()]
    lines = top + middle + _render_own_hands(session, glyphs, width, rows)
    if seat_rows:
        lines += create_blank_lines(1)
        lines += _render_opponents(opponents, scene, glyphs, min(width - 2, 64))
    return layout.centre_vertically(centre_horizontally(lines, width), height)


def _lay_out_hands(
    hands: Sequence[Sequence[Card]], labels: Sequence[Block], glyphs: Glyphs, width: int, rows: int
) -> Block:
    """The hands side by side, each above its labels, in the largest cards that fit."""
    hands = [(*cards, EMPTY_SLOT, EMPTY_SLOT)[:2] if len(cards) < 2 else cards for cards in hands]
    for rendered in iter_hand_layouts(hands, rows, glyphs):
        blocks = [cards + label for cards, label in zip(rendered, labels, strict=True)]
        free_columns = width - 2 - sum(map(layout.measure_width, blocks))
        if free_columns >= len(blocks) - 1:
            break
    return layout.join_horizontally(blocks, max(1, min(4, free_columns // max(1, len(blocks) - 1))))


def _render_dealer(scene: Scene, glyphs: Glyphs, width: int, rows: int) -> Block:
    values = get_visible_values(scene.dealer)
    total, _ = compute_total(values)
    total_text = "blackjack" if total == 21 and len(values) == 2 else format_total(scene.dealer)
    label = style_text("Dealer", theme.TABLE_TEXT)
    if total_text:
        label += style_text(f" {total_text}{' bust' if total > 21 else ''}", f"bold {theme.TEXT}")
    return [label, *_lay_out_hands([scene.dealer], [[]], glyphs, width, rows)]


def _render_own_hands(session: Session, glyphs: Glyphs, width: int, rows: int) -> Block:
    scene, own_player = session.scene, session.own_player
    if not own_player.hands:
        return _lay_out_hands([()], [create_blank_lines(2)], glyphs, width, rows)
    is_choosing_hand = scene.actor == own_player.name and len(own_player.hands) > 1
    labels = [
        [
            _render_total(hand, glyphs, is_choosing_hand and index == own_player.active),
            _render_stake(hand, glyphs),
        ]
        for index, hand in enumerate(own_player.hands)
    ]
    if own_player.insurance and len(own_player.hands) == 1:
        insurance_net = sum_chips(own_player.net, -own_player.hands[0].net)
        insurance = (
            render_signed(insurance_net)
            if scene.settled
            else style_text(f"{own_player.insurance:,}", theme.GOLD)
        )
        labels[0][1] += style_text("   insurance ", theme.TABLE_TEXT) + insurance
    return _lay_out_hands([hand.cards for hand in own_player.hands], labels, glyphs, width, rows)


def _render_total(hand: DisplayedHand, glyphs: Glyphs, is_active: bool) -> Content:
    total = format_total(hand.cards)
    if is_active:
        return render_badge(f"{glyphs.pointer} {total}", theme.GOLD)
    if hand.outcome == "blackjack":
        return style_text("blackjack", f"bold {theme.GOLD}")
    if compute_total(get_visible_values(hand.cards))[0] > 21:
        return style_text(f"{total} bust", f"bold {theme.NEGATIVE}")
    return style_text(total, f"bold {theme.TEXT}")


def _render_stake(hand: DisplayedHand, glyphs: Glyphs) -> Content:
    if hand.outcome is None:
        return style_text(f"{glyphs.chip}{hand.wager:,}", theme.GOLD)
    return (
        style_text("push", theme.TABLE_TEXT) if hand.outcome == "push" else render_signed(hand.net)
    )


def _render_rules(rules: Rules, glyphs: Glyphs) -> Block:
    payout_text = f"blackjack pays {rules.blackjack_pays.replace(':', ' to ')}".upper()
    details = ["Dealer hits soft 17" if rules.hit_soft_17 else "Dealer stands on 17"]
    if rules.insurance:
        details.append(f"Insurance pays {INSURANCE_PAYOUT} to 1")
    variants = [f"Double on hard {rules.double_on}"] if rules.double_on != "any" else []
    if rules.resplit_aces and rules.max_hands > 2:
        variants.append("Aces split again")
    return [
        style_text(" ".join(payout_text), f"bold {theme.TABLE_MARKING}"),
        *(
            style_text(f" {glyphs.dot} ".join(line), theme.TABLE_MARKING)
            for line in (details, variants)
            if line
        ),
    ]


def _render_status(session: Session, glyphs: Glyphs, width: int) -> Content:
    def format_status(text: str, style: str = theme.TABLE_TEXT) -> Content:
        return glyphs.sanitize_text(text[:1].upper() + text[1:], width).stylize(style)

    scene, own_player = session.scene, session.own_player
    if session.warning:
        return format_status(session.warning, f"bold {theme.GOLD}")
    if session.frames:
        return format_status(scene.note, f"italic {theme.TABLE_TEXT}")
    if session.update.notice:
        return format_status(session.update.notice)
    if scene.settled and own_player.hands:
        note = "  The shoe is shuffled" if scene.shuffled else ""
        return _render_result(own_player) + format_status(note)
    if "wager" in session.legal:
        return format_status("Place your wager")
    if "insure" in session.legal:
        cost = to_chips(session.update.view.hands[0].wager * INSURANCE_COST)
        return format_status(f"Insurance, for {cost:,}?", f"bold {theme.GOLD}")
    if own_player.insurance and session.legal and session.rules.peek:
        return format_status("No blackjack, so the insurance is lost")
    return Content()


def _render_result(own_player: DisplayedPlayer) -> Content:
    outcome = own_player.hands[0].outcome if len(own_player.hands) == 1 else None
    amount = f"{abs(own_player.net):,}"
    if own_player.net > 0:
        natural = outcome == "blackjack"
        return render_badge(
            f"{'Blackjack! ' * natural}You win {amount}", theme.GOLD if natural else theme.POSITIVE
        )
    if own_player.net < 0:
        cause = {"bust": "Bust. You lose", "surrender": "You give up"}.get(
            outcome or "", "You lose"
        )
        return render_badge(f"{cause} {amount}", theme.NEGATIVE)
    return render_badge("Push" if outcome == "push" else "You break even", theme.TABLE_TEXT)


def _render_opponents(
    opponents: Sequence[DisplayedPlayer], scene: Scene, glyphs: Glyphs, width: int
) -> Block:
    """A line for each other player, with as much about their hands as fits."""
    names = [
        glyphs.sanitize_text(player.name, min(NAME_COLUMNS, width // 3)) for player in opponents
    ]
    chips = [style_text(f"{player.chips:,}", theme.TABLE_MARKING) for player in opponents]
    lines = []
    for player, name, stack in zip(opponents, names, chips, strict=True):
        is_actor = player.name == scene.actor
        label = Content.assemble(
            glyphs.pointer if is_actor else " ",
            name.truncate(layout.measure_width(names), pad=True),
            " ",
        ).stylize(f"bold {theme.GOLD}" if is_actor else theme.TABLE_TEXT)
        label += stack.right(layout.measure_width(chips)) + " "
        free_columns = width - label.cell_length
        hands = _render_opponent_hands(player, scene.settled, glyphs, free_columns)
        lines.append(label + hands.truncate(free_columns, pad=True))
    return lines


def _render_opponent_hands(
    player: DisplayedPlayer, settled: bool, glyphs: Glyphs, width: int
) -> Content:
    if not player.hands:
        return Content()
    money = (
        render_signed(player.net)
        if settled
        else style_text(f"{glyphs.chip}{player.staked:,}", theme.GOLD)
    )
    suited = [render_inline_cards(hand.cards, glyphs) for hand in player.hands]
    ranks = [Content(" ") + render_ranks(hand.cards) for hand in player.hands]
    totals = [format_total(hand.cards) for hand in player.hands]
    for rendered in (suited, ranks, create_blank_lines(len(totals))):
        hands = Content(" /").join(
            cards + style_text(f" = {total}" if total else "", theme.TABLE_TEXT)
            for cards, total in zip(rendered, totals, strict=True)
        )
        if hands.cell_length + money.cell_length < width:
            break
    return layout.justify_line(hands, money, width)
