"""The Textual application: panel layout, animation timing and solver calls."""

import asyncio
import signal
from collections.abc import Callable
from contextlib import closing
from typing import Any, ClassVar

from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from dealer.errors import DealerError
from dealer.execution.pool import ProcessPool
from dealer.odds.decision import DecisionContext
from dealer.odds.derive import derive_chart
from dealer.terminal import layout, panels, theme
from dealer.terminal.animation import Timings
from dealer.terminal.layout import Block
from dealer.terminal.scene import Game, GameUpdate
from dealer.terminal.session import DisplayOptions, Session
from dealer.terminal.table_panel import render_table
from dealer.terminal.theme import Glyphs
from dealer.terminal.trainer import create_feedback

MIN_COLUMNS = 76
MIN_ROWS = 22
TRAINER_ROWS = 23
DOCK_COLUMNS = 92
WIDE_COLUMNS = 110

type SolverCall = Callable[..., Any]
"""Calls a function with arguments and returns its result, as `ProcessPool.call` does."""


class Panel(Widget):
    """Shows the lines that a function draws from the session."""

    def __init__(
        self,
        panel_id: str,
        session: Session,
        render_lines: Callable[[Session, Glyphs, int, int], Block],
    ) -> None:
        super().__init__(id=panel_id)
        self._session = session
        self._render_lines = render_lines
        self._rendered = Content()

    def render(self) -> Content:
        self._rendered = self._build_content()
        return self._rendered

    def redraw(self) -> None:
        """Painting costs far more than drawing, so it is done only when something has changed."""
        if self.display and self.size and not self._build_content().is_same(self._rendered):
            self.refresh()

    def _build_content(self) -> Content:
        glyphs = theme.ASCII if self._session.options.ascii else theme.UNICODE
        return Content("\n").join(self._render_lines(self._session, glyphs, *self.size))


def render_size_warning(session: Session, glyphs: Glyphs, width: int, height: int) -> Block:
    text = (
        f"The terminal is too small: it is {width}x{height}, and the table needs"
        f" {MIN_COLUMNS}x{MIN_ROWS}. Enlarge it, or press q to quit."
    )
    return layout.centre_vertically(
        layout.centre_horizontally(Content(text).wrap(width), width), height
    )


class TableApp(App[None], inherit_bindings=False):
    TITLE = "dealer"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c,ctrl+q", "quit", priority=True),
        Binding("ctrl+z", "suspend_process", priority=True),
    ]
    CSS = f"""
    Screen {{
        background: {theme.SCREEN_BACKGROUND}; color: {theme.TEXT};
        overflow: hidden; layers: table overlay;
    }}
    Panel {{ text-wrap: nowrap; text-overflow: clip; }}
    #title {{ height: 1; padding: 0 1; }}
    #main {{ height: 1fr; }}
    #table {{ width: 1fr; background: {theme.TABLE_BACKGROUND}; }}
    #sidebar {{ width: 18; padding: 0 1; background: {theme.PANEL_BACKGROUND}; }}
    .wide #sidebar {{ width: 22; padding: 0 2; }}
    #chart {{ width: 28; background: #262626; }}
    .overlaid #chart {{ layer: overlay; dock: right; }}
    .overlaid #table {{ padding-right: 10; }}
    #trainer {{ height: 6; padding: 0 1; }}
    #keys {{ height: 2; padding: 0 1; background: {theme.PANEL_BACKGROUND}; }}
    #size-warning {{ layer: overlay; height: 100%; background: {theme.SCREEN_BACKGROUND}; }}
    """

    class UpdateReceived(Message):
        def __init__(self, update: GameUpdate) -> None:
            super().__init__()
            self.update = update

    def __init__(
        self, game: Game, options: DisplayOptions, call_solver: SolverCall, timings: Timings
    ) -> None:
        super().__init__()
        self.session = Session(game, options, timings, self._request_feedback)
        self._call_solver = call_solver
        self._solver_lock = asyncio.Lock()
        self._is_chart_requested = False
        self._frame_timer: asyncio.TimerHandle | None = None
        self._is_confirming_quit = False

    def compose(self) -> ComposeResult:
        yield Panel("title", self.session, panels.render_title)
        with Horizontal(id="main"):
            yield Panel("table", self.session, render_table)
            yield Panel("sidebar", self.session, panels.render_sidebar)
            yield Panel("chart", self.session, panels.render_chart)
        yield Panel("trainer", self.session, panels.render_trainer)
        yield Panel("keys", self.session, panels.render_keys)
        yield Panel("size-warning", self.session, render_size_warning)

    def on_mount(self) -> None:
        self.session.game.subscribe(lambda update: self.post_message(self.UpdateReceived(update)))
        self._redraw()

    def on_unmount(self) -> None:
        self.session.game.close()
        if self._frame_timer:
            self._frame_timer.cancel()

    def on_resize(self) -> None:
        self.call_later(self._redraw)

    def on_table_app_update_received(self, message: UpdateReceived) -> None:
        self.session.apply_update(message.update)
        self._redraw()

    def on_key(self, event: events.Key) -> None:
        session, key = self.session, event.key.lower().removeprefix("shift+")
        is_seated = session.game.is_remote and session.update.view.status in (
            "your_turn",
            "waiting",
        )
        if key == "q" and (self._is_confirming_quit or not is_seated or self._is_too_small):
            self.exit()
        elif not self._is_too_small:
            session.handle_key(key)
        self._is_confirming_quit = key == "q" and is_seated
        if self._is_confirming_quit:
            session.warning = "Press q again to give up your seat"
        self._redraw()

    @property
    def _is_too_small(self) -> bool:
        return self.size.width < MIN_COLUMNS or self.size.height < MIN_ROWS

    def _redraw(self) -> None:
        session, (columns, rows) = self.session, self.size
        session.has_room_for_trainer = rows >= TRAINER_ROWS
        visibility = {
            "size-warning": self._is_too_small,
            "chart": session.options.chart,
            "trainer": session.options.trainer and session.has_room_for_trainer,
        }
        session.is_chart_overlaid = session.options.chart and columns < DOCK_COLUMNS
        for container in self.query("#main"):
            container.set_class(session.is_chart_overlaid, "overlaid")
            container.set_class(columns >= WIDE_COLUMNS, "wide")
        for panel in self.query(Panel):
            panel.display = visibility.get(panel.id or "", True)
            panel.redraw()
        self._update_frame_timer()
        if (session.is_training or session.options.chart) and not self._is_chart_requested:
            self._is_chart_requested = True
            self.call_after_refresh(self.run_worker, self._derive_chart)

    def _update_frame_timer(self) -> None:
        frames = self.session.frames
        if self._frame_timer and not frames:
            self._frame_timer.cancel()
            self._frame_timer = None
        elif frames and not self._frame_timer:
            self._schedule_frame(asyncio.get_running_loop().time() + frames[0].delay)

    def _schedule_frame(self, deadline: float) -> None:
        self._frame_timer = asyncio.get_running_loop().call_at(
            deadline, self._advance_animation, deadline
        )

    def _advance_animation(self, deadline: float) -> None:
        """On a slow terminal frames are skipped, so that a deal takes no longer."""
        session, now = self.session, asyncio.get_running_loop().time()
        self._frame_timer = None
        while session.frames:
            session.advance_frame()
            if session.frames and (deadline := deadline + session.frames[0].delay) > now:
                self._schedule_frame(deadline)
                break
        self._redraw()

    async def _run_solver(self, function: Callable[..., Any], argument: object) -> Any:
        """Run solver calls one at a time, so that results arrive in request order."""
        async with self._solver_lock:
            return await asyncio.to_thread(self._call_solver, function, argument)

    async def _derive_chart(self) -> None:
        session = self.session
        try:
            session.chart = await self._run_solver(derive_chart, session.rules)
        except DealerError:
            session.chart = "There is no chart: the solver stopped."
        self._redraw()

    def _request_feedback(self, context: DecisionContext) -> None:
        self.session.trainer.pending_count += 1
        self.run_worker(self._record_feedback(context))

    async def _record_feedback(self, context: DecisionContext) -> None:
        trainer = self.session.trainer
        try:
            trainer.record_feedback(await self._run_solver(create_feedback, context))
        except DealerError as error:
            trainer.last_feedback = f"Not graded: {error}."
        trainer.pending_count -= 1
        self._redraw()


def run_app(game: Game, options: DisplayOptions) -> TableApp:
    """Run the UI until the player quits or a signal arrives, then restore the terminal."""

    async def run_until_exit() -> TableApp:
        loop = asyncio.get_running_loop()
        with closing(ProcessPool(1, quiet=True)) as solver:
            app = TableApp(game, options, solver.call, Timings())

            def handle_signal(signal_number: int, _: object) -> None:
                loop.call_soon_threadsafe(app.exit, None, 128 + signal_number)

            for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"):
                if hasattr(signal, name):
                    signal.signal(getattr(signal, name), handle_signal)
            await app.run_async(mouse=False)
        return app

    return asyncio.run(run_until_exit())
