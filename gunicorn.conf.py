"""gunicorn reads this file, so `gunicorn application:application` gets the server's settings."""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

from dealer.server.gunicorn_worker import SETTINGS, get_bind_address

globals().update(SETTINGS)
bind = get_bind_address(os.environ)
