"""What a server prints when it starts."""

import socket

from dealer.web.state import AppState


def format_banner(state: AppState) -> str:
    config, service = state.config, state.service
    summary, url = service.spectators.get_summary("current"), config.url
    is_wildcard = config.host in ("0.0.0.0", "::")
    public_url = f"http://{socket.gethostname()}:{config.port}" if is_wildcard else url
    code_flag, code_path = (" --code CODE", "/c/CODE") if summary.needs_code else ("", "")
    sign_in = " with DEALER_HOST_TOKEN" if config.host_token else f"#token={state.host_token}"
    needs_token = service.spectators.needs_host_token()
    settings, team_count = summary.settings, len(service.teams.list_teams())
    lines: dict[str, object] = {
        "Tournament": f"{summary.number}, {summary.state}: "
        f"{'' if settings.format == 'table' else f'a {settings.format}, '}"
        f"{settings.rules.name} rules, {settings.rounds} rounds, {summary.entrants} entered",
    }
    if team_count or summary.stage:
        lines["Teams"] = team_count or f"dealer host teams import roster.csv --url {url}"
        lines["Join"] = f"dealer bot BOT --url {public_url} --token TOKEN"
    else:
        lines["Join"] = f"dealer bot basic --url {public_url}{code_flag}"
        if settings.format == "table":
            lines["  or"] = f"curl -X POST '{public_url}{code_path}/player?name=me'"
    if summary.state == "open":
        start_command = f"dealer host start --url {url}" if needs_token else f"curl {url}/start"
        lines["Start"] = f"at {settings.start_at}" if settings.start_at else start_command
    lines |= {
        "Watch": f"{public_url}/   (API: /docs)",
        "Host sign-in": f"{url}/host{sign_in}",
        "Journal": config.journal_path,
    }
    mode = "hosted" if service.hosted else "practice"
    heading = f"dealer is listening on {url} ({mode} mode). Ctrl-C stops it."
    rows = (f"  {label:<13}{text}" for label, text in lines.items())
    return "\n".join([*service.launch_notes, heading, *rows])
