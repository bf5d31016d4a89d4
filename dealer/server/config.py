"""How a server process is launched."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from dealer.web.config import AppConfig

if TYPE_CHECKING:
    from dealer.web.state import AppState

BACKLOG = 4096


@dataclass(frozen=True, kw_only=True)
class ServerConfig(AppConfig):
    ready_file: Path | None = None
    on_ready: Callable[[AppState], str] | None = None
    """Called once the app is ready. It returns what to print in place of the usual banner."""
