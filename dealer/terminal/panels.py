"""The panels around the table: title, sidebar, chart, trainer and key bar."""

import math
from collections.abc import Sequence

from textual.content import Content

from dealer.game.cards import DECK, format_value
from dealer.game.money import Chips
from dealer.odds.chart import MOVES, Chart, Span
from dealer.odds.counting import SYSTEMS
from dealer.odds.cover import compute_view_cover
from dealer.terminal import layout, theme
from dealer.terminal.layout import Block, justify_line
from dealer.terminal.scene import get_visible_values
from dealer.terminal.session import MOVE_KEYS, TOGGLE_KEYS, Session
from dealer.terminal.theme import Glyphs, render_badge, render_signed, style_text
from dealer.terminal.trainer import MoveFeedback

CLOCK_WARNING_SECONDS = 3
"""The clock turns red with this many seconds left."""
MOVE_COLOURS = {
    "H": theme.TEXT,
    "S": theme.GOLD,
    "D": theme.POSITIVE,
    "P": "#87d7ff",
    "X": theme.NEGATIVE,
}
RATING_COLOURS = {"right": theme.POSITIVE, "close": theme.GOLD, "wrong": theme.NEGATIVE}
TOGGLE_LABELS = {"counting": "unseen cards"}
EXIT_MESSAGES = {
    "idle": "You are out: your clock ran down",
    "broke": "You are out: your chips do not cover the smallest wager",
    "removed": "You are out: the host removed you",
}
LEGEND = (" Double/hit: double if you", " may, and otherwise hit.")
SOLVER_STARTING_MESSAGE = "The solver is starting. The first time, it has to compile. Play on"


def render_title(session: Session, glyphs: Glyphs, width: int, height: int) -> Block:
    rules, update = session.rules, session.update
    facts = [rules.name, f"{rules.decks} deck{'s' * (rules.decks > 1)}"]
    if session.game.is_remote:
        facts.append(f"round {session.scene.round:,} of {update.view.rounds:,}")
        facts.append(glyphs.sanitize_text(session.own_player.name, width // 4).plain)
    else:
        facts.append("dealer hits soft 17" if rules.hit_soft_17 else "dealer stands on 17")
        facts.append(f"pays {rules.blackjack_pays}")
    left = style_text("Blackjack  ", f"bold {theme.GOLD}")
    left += style_text(f" {glyphs.dot} ".join(facts), theme.MUTED_TEXT)
    right = (
        [style_text(f"{session.own_player.chips:,} chips", theme.GOLD)]
        if session.is_chart_overlaid
        else []
    )
    if update.clock is not None:
        clock = f"clock {math.ceil(update.clock)}s"
        colour = theme.NEGATIVE if update.clock <= CLOCK_WARNING_SECONDS else theme.GOLD
        is_own_clock = update.view.time_left is not None
        right.append(
            render_badge(f"your {clock}", colour)
            if is_own_clock
            else style_text(clock, theme.MUTED_TEXT)
        )
    corner = Content("  ").join(right)
    return [justify_line(left.truncate(width - corner.cell_length - 1), corner, width)]


def render_sidebar(session: Session, glyphs: Glyphs, width: int, height: int) -> Block:
    def render_row(label: str, value: Content | Chips) -> Content:
        value_text = value if isinstance(value, Content) else style_text(f"{value:,}", theme.TEXT)
        is_too_wide = len(label) + value_text.cell_length >= width
        return (
            value_text.right(width)
            if is_too_wide
            else justify_line(style_text(label, theme.MUTED_TEXT), value_text, width)
        )

    scene, own_player, tally = session.scene, session.own_player, session.outcome_counts
    money = [
        render_row("Chips", style_text(f"{own_player.chips:,}", f"bold {theme.GOLD}")),
        render_row("Staked", 0 if scene.settled else own_player.staked),
        render_row("Net", render_signed(session.net)),
    ]
    hands = [
        render_row("Won", tally["win"] + tally["blackjack"]),
        render_row("Lost", tally["lose"] + tally["bust"] + tally["surrender"]),
        render_row("Pushed", tally["push"]),
    ]
    shoe = [
        render_row("Shoe", style_text(f"{scene.cards_left} left", theme.TEXT)),
        _render_shoe_gauge(session, glyphs, width),
    ]
    unseen = scene.shoe.unseen
    if session.is_training and session.options.counting and any(unseen):
        system = session.options.system
        name = system.name.title().replace("Ko", "KO") if system.name in SYSTEMS else "Count"
        shoe.append(render_row(name, render_signed(system.compute_running_count(unseen))))
        if system.is_balanced:
            shoe.append(render_row("True count", render_signed(system.compute_count(unseen))))
    if height >= 19:
        money += [Content(), _render_sparkline(list(session.history)[-width:], glyphs, width)]
        hands = [
            render_row("Rounds", session.rounds),
            *hands,
            render_row("Blackjacks", tally["blackjack"]),
        ]
    return [Content(), *money, Content(), *hands, Content(), *shoe]


def _render_shoe_gauge(session: Session, glyphs: Glyphs, width: int) -> Content:
    size = len(DECK) * session.rules.decks
    left = math.ceil(width * session.scene.cards_left / size)
    behind = min(left, round(width * (size - session.rules.cut) / size))
    ahead_mark, behind_mark, dealt_mark = glyphs.gauge
    return Content.assemble(
        (behind_mark * behind, "#af5f5f"),
        (ahead_mark * (left - behind), theme.TABLE_MARKING),
        (dealt_mark * (width - left), theme.FAINT_TEXT),
    )


def _render_sparkline(chips: Sequence[Chips], glyphs: Glyphs, width: int) -> Content:
    """The chips after each of the latest rounds."""
    low, steps = min(chips), len(glyphs.levels) - 1
    spread = (max(chips) - low) or 1
    bars = "".join(glyphs.levels[round((stack - low) / spread * steps)] for stack in chips)
    return Content.assemble(
        (bars, theme.TABLE_MARKING), (glyphs.levels[0] * (width - len(bars)), "#303030")
    )


def render_chart(session: Session, glyphs: Glyphs, width: int, height: int) -> Block:
    up, chart = session.up, session.chart
    heading = style_text(
        " Chart" + (f" against {format_value(up)}" if up else ""), f"bold {theme.GOLD}"
    )
    if not isinstance(chart, Chart) or up is None:
        placeholder = "The deal shows which column." if chart else f"{SOLVER_STARTING_MESSAGE}."
        text = chart if chart and isinstance(chart, str) else placeholder
        lines = style_text(text, theme.MUTED_TEXT).wrap(width - 2)
        return [Content(), heading, Content(), *(line.pad_left(1) for line in lines)]
    spans, current = chart.get_spans(up), _get_current_row(session, chart, up)
    has_spare_rows = height >= len(spans) + 4
    lines, marked = [], 0
    for previous, span in zip([None, *spans], spans, strict=False):
        new_kind = previous is None or previous.label[:4] != span.label[:4]
        lines += layout.create_blank_lines(has_spare_rows and new_kind)
        marked = len(lines) if current in span.rows else marked
        lines.append(_render_span(span, current in span.rows, glyphs, width))
    skipped = max(0, marked + 2 - height)
    lines = [heading, *lines[skipped:]]
    if height >= len(lines) + 4:
        lines = [
            Content(),
            *lines,
            Content(),
            *(style_text(line, theme.MUTED_TEXT) for line in LEGEND),
        ]
    return lines


def _get_current_row(session: Session, chart: Chart, up: int) -> str | None:
    if "stand" not in session.legal:
        return None
    view = session.update.view
    return chart.select_row(
        get_visible_values(view.hands[view.active_hand].cards), up, session.legal
    )


def _render_span(span: Span, current: bool, glyphs: Glyphs, width: int) -> Content:
    moves = "/".join(MOVES[letter] for letter in span.cell).capitalize()
    colour = MOVE_COLOURS[span.cell[0]]
    if current:
        line = f"{glyphs.pointer}{span.label:<11}{moves}"
        return style_text(line.ljust(width), f"bold {theme.SCREEN_BACKGROUND} on {colour}")
    return Content.assemble((f" {span.label:<11}", theme.MUTED_TEXT), (moves, colour))


def render_trainer(session: Session, glyphs: Glyphs, width: int, height: int) -> Block:
    state, advice = session.trainer, session.update.advice
    shoe = "the unseen cards" if session.options.counting else "a full shoe"
    left = style_text("Trainer ", f"bold {theme.GOLD}")
    left += style_text(f"on {shoe} " if advice else "is off ", theme.MUTED_TEXT)
    right = style_text(f" {state.score}", theme.TEXT if state.decision_count else theme.MUTED_TEXT)
    rule = style_text(
        glyphs.rule * (width - left.cell_length - right.cell_length), theme.FAINT_TEXT
    )
    if not advice:
        body = style_text("This server's advice is off, so no move is graded.", theme.MUTED_TEXT)
    elif state.pending_count and not session.chart:
        body = style_text(
            f"{SOLVER_STARTING_MESSAGE}: your moves will be graded.", theme.MUTED_TEXT
        )
    elif isinstance(state.last_feedback, MoveFeedback):
        return [
            left + rule + right,
            _render_rating(state.last_feedback),
            *_render_reason(state.last_feedback).wrap(width),
        ]
    else:
        text = state.last_feedback or "Make your move, and see how it compares with the best one."
        body = style_text(text, theme.MUTED_TEXT)
    return [left + rule + right, *body.wrap(width)]


def _render_rating(feedback: MoveFeedback) -> Content:
    precision = 4 if feedback.rating == "close" else 3
    chosen, other = (
        f"{move} {feedback.values[move]:+.{precision}f}"
        for move in (feedback.action, feedback.other)
    )
    is_right, colour = feedback.rating == "right", RATING_COLOURS[feedback.rating]
    return Content.assemble(
        render_badge(feedback.rating.upper(), colour),
        (f" {feedback.situation}: ", theme.TEXT),
        (chosen, f"bold {colour}"),
        (", next best " if is_right else ", best is ", theme.TEXT),
        (other, theme.TEXT if is_right else f"bold {theme.POSITIVE}"),
    )


def _render_reason(feedback: MoveFeedback) -> Content:
    prefix = "It barely mattered. " if feedback.rating == "close" else ""
    return Content.assemble(
        (prefix, theme.TEXT),
        (f"{feedback.reason} ", theme.MUTED_TEXT),
        (feedback.chart_note, theme.GOLD),
    )


def render_keys(session: Session, glyphs: Glyphs, width: int, height: int) -> Block:
    toggles = []
    for key, name in TOGGLE_KEYS.items():
        label, is_enabled = TOGGLE_LABELS.get(name, name), getattr(session.options, name)
        if name == "trainer" and is_enabled and not session.has_room_for_trainer:
            label, is_enabled = "trainer (no room)", False
        if name != "counting" or session.is_training:
            toggles.append(_render_toggle(key, label, is_enabled))
    lower = justify_line(Content("   ").join(toggles), _render_toggle("q", "quit", False), width)
    return [_render_move_keys(session, glyphs), lower]


def _render_toggle(key: str, label: str, is_enabled: bool) -> Content:
    return Content.assemble(
        (key, f"bold {theme.GOLD}"),
        (f" {label}", theme.POSITIVE if is_enabled else theme.MUTED_TEXT),
    )


def _render_key(key: str, label: str) -> Content:
    return Content.assemble(
        (f" {key} ", f"bold {theme.GOLD} on #3a3a3a"), (f" {label}", theme.TEXT)
    )


def _render_move_keys(session: Session, glyphs: Glyphs) -> Content:
    view, legal, gap = session.update.view, session.legal, Content("  ")
    if session.frames:
        return _render_key("any key", "finish the deal")
    if session.can_rebuy:
        chips = session.game.initial_update.view.chips
        return style_text("You are broke.  ", f"bold {theme.NEGATIVE}") + _render_key(
            "Enter", f"take {chips:,} new chips"
        )
    if "wager" in legal:
        wager = render_badge(
            f"Wager {session.wager:,}{'_' if session.typed_wager else ''}", theme.GOLD
        )
        return gap.join(
            [
                wager,
                _render_key("Enter", "deal"),
                _render_key(glyphs.arrows, "change"),
                _render_key("0-9", "type"),
            ]
        )
    if legal:
        labels: dict[str, str] = {key: move for key, move in MOVE_KEYS.items() if move in legal}
        if "double" in legal and compute_view_cover(view) < 1:
            labels["d"] = "double for less"
        return gap.join(_render_key(key, label) for key, label in labels.items())
    if view.reason:
        return style_text(EXIT_MESSAGES[view.reason], f"bold {theme.NEGATIVE}")
    if view.status == "finished":
        return style_text("This table has finished", f"bold {theme.TEXT}")
    actor = session.scene.actor
    if actor in (None, session.own_player.name) or session.update.notice:
        return style_text("Waiting", theme.MUTED_TEXT)
    return style_text("Waiting for ", theme.MUTED_TEXT) + glyphs.sanitize_text(actor or "", 40)
