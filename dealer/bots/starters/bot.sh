#!/usr/bin/env bash
# A blackjack bot for the shell, with curl and jq.
#
#   dealer arena bot.sh basic       how good is it, and what are its costliest mistakes?
#   dealer bot bot.sh --practice    play at a running server, at a table of your own
#   DEALER_URL=URL bash bot.sh      join a tournament
#
# It also reads DEALER_NAME, DEALER_CODE, DEALER_TOURNAMENT and DEALER_PRACTICE.
set -euo pipefail

# A jq program, run for every decision. It turns the view into an action that .legal names.
decide='
  def can($action): any(.legal[]; . == $action);

  if can("wager") then
    # Any whole number from .minWager to .maxWager. To count cards, look at .shoe.unseen:
    # how many aces, twos, ... and tens have not been turned face up.
    {action: "wager", amount: .minWager}
  elif can("insure") then  # Only under some rules: .rules has them all.
    {action: "decline"}
  else
    .hands[.activeHand] as $hand  # {"cards": ["AS", "7H"], "total": 18, "soft": true, "wager": 5}
    | .dealer[0][0:1] as $up      # The rank of the up card: A, 2 to 9, T, J, Q or K.
    # A soft hand has an ace that counts as 11, so one more card cannot bust it.
    | (if $hand.soft then 18 elif ($up | inside("23456")) then 12 else 17 end) as $stand_total
    # It never uses "surrender" or "split". The arena shows what that costs.
    | if can("double") and $hand.total == 11 then {action: "double"}
      elif $hand.total < $stand_total then {action: "hit"}
      else {action: "stand"}
      end
  end
'

# The rest talks to the server. Its API is described at /docs.

url=${DEALER_URL:-http://127.0.0.1:5000}
token=

# A server on this machine is reached without a proxy.
host=${url#*://} && host=${host%%/*} && host=${host##*@}
if [[ $host == \[* ]]; then host=${host:1} && host=${host%%]*}; else host=${host%:*}; fi
loopback='^(127(\.[0-9]+)+|0\.0\.0\.0|::1?|(.*\.)?localhost\.?)$'
shopt -s nocasematch
if [[ $host =~ $loopback || " $HOSTNAME $(hostname -I 2>/dev/null) " == *" $host "* ]]; then
  export no_proxy='*'
fi

exit_with_error() {
  echo "$1" >&2
  exit 1
}

# send_request PATH [BODY]. Sending a move twice is safe, so a seated bot retries after errors.
# --disable ignores ~/.curlrc, whose options could change the route or the output.
send_request() {
  local response
  for _ in {1..300}; do
    response=$(curl --disable --silent --max-time 60 --write-out '%{http_code}' "${url%/}$1" \
      --header 'Content-Type: application/json' ${2:+--data "$2"} \
      --header @- <<<"Authorization: Bearer $token") || response=000
    case $token:${response: -3} in
      :000) break ;;
      ?*:000 | ?*:429 | ?*:5??) sleep 1 ;;
      *) echo "${response%???}" && return ;;
    esac
  done
  exit_with_error "no server responds at $url: start one with \`dealer serve\`, or set DEALER_URL"
}

command -v curl >/dev/null && command -v jq >/dev/null || exit_with_error "this bot needs curl and jq"
export DEALER_NAME=${DEALER_NAME:-bot} DEALER_TOURNAMENT=${DEALER_TOURNAMENT:-current}
if [[ ${DEALER_PRACTICE:-} ]]; then
  seat=$(send_request /v1/practice "$(jq -n '{name: env.DEALER_NAME, code: env.DEALER_CODE}')")
else
  join_body='{name: env.DEALER_NAME, tournament: env.DEALER_TOURNAMENT, code: env.DEALER_CODE}'
  seat=$(send_request /v1/players "$(jq -n "$join_body")")
fi
token=$(jq -er .token <<<"$seat") || exit_with_error "$(jq -r .error <<<"$seat")"
name=$(jq -r .name <<<"$seat")
[[ ${DEALER_PRACTICE:-} ]] || echo "$name has joined, and waits for the start."

view=$(send_request /v1/turn)
while true; do
  next=$(jq -cr 'if .status == "your_turn" then {turn} + ('"$decide"') else .status // .code end' \
    <<<"$view")
  case $next in
    '{'*) move=$next && view=$(send_request /v1/turn "$move") ;; # It answers at your next turn.
    waiting | paused | stale_turn | not_your_turn) view=$(send_request /v1/turn) ;;
    finished | out) break ;;
    *) exit_with_error "${move:-The request} was refused: $(jq -r .error <<<"$view")" ;;
  esac
done
echo "$name is $(jq -r '"\(.reason // "finished"), with \(.chips) chips."' <<<"$view")"
