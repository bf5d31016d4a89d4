// A blackjack bot for Java 17 or later, with no libraries.
//
//   dealer arena Bot.java basic       how good is it, and what are its costliest mistakes?
//   dealer bot Bot.java --practice    play at a running server, at a table of your own
//   dealer bot Bot.java --url URL     join a tournament
//
// It reads one view a line, as JSON, and prints one move a line. Log to System.err.
// In a league the views of many matches alternate, so keep any state by view.get("match").text().

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

class Bot {
    // Called for every decision. Return one of the actions that "legal" names.
    static String decide(Json view) {
        Json legal = view.get("legal");
        if (legal.contains("wager")) {
            // Any whole number from minWager to maxWager. To count cards, look at
            // view.get("shoe").get("unseen"): how many aces, twos, ... and tens are not yet seen.
            return "wager " + view.get("minWager").integer();
        }
        // Only under some rules: view.get("rules") has them all.
        if (legal.contains("insure")) return "decline";

        // {"cards": ["AS", "7H"], "total": 18, "soft": true, "wager": 5}
        Json hand = view.get("hands").get(view.get("activeHand").integer());
        int total = hand.get("total").integer();
        char up = view.get("dealer").get(0).text().charAt(0); // A, 2 to 9, T, J, Q or K.

        if (legal.contains("double") && total == 11) return "double";
        // It never uses "surrender" or "split". The arena shows what that costs.

        // A soft hand has an ace that counts as 11, so one more card cannot bust it.
        int standTotal = hand.get("soft").bool() ? 18 : up >= '2' && up <= '6' ? 12 : 17;
        return total < standTotal ? "hit" : "stand";
    }

    public static void main(String[] args) throws IOException {
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            System.out.println(decide(new Parser(line).readValue()));
        }
    }

    // A JSON value: a Map, a List, a String, a Double, a Boolean or null.
    @SuppressWarnings("unchecked")
    record Json(Object value) {
        Json get(String key) { return ((Map<String, Json>) value).get(key); }
        Json get(int index) { return list().get(index); }
        List<Json> list() { return (List<Json>) value; }
        String text() { return (String) value; }
        double number() { return (Double) value; }
        int integer() { return (int) number(); }
        boolean bool() { return (Boolean) value; }
        boolean isNull() { return value == null; }

        boolean contains(String text) {
            for (Json item : list()) if (text.equals(item.value)) return true;
            return false;
        }
    }

    // Reads JSON that is known to be valid.
    static class Parser {
        private final String source;
        private int index;

        Parser(String source) { this.source = source; }

        Json readValue() {
            char first = peekToken();
            if (first == '"') return new Json(readString());
            if (first == '[') {
                var items = new ArrayList<Json>();
                for (index++; peekToken() != ']'; ) items.add(readValue());
                index++;
                return new Json(items);
            }
            if (first == '{') {
                var fields = new HashMap<String, Json>();
                for (index++; peekToken() != '}'; ) fields.put(readString(), readValue());
                index++;
                return new Json(fields);
            }
            int start = index;
            while (",]} ".indexOf(source.charAt(index)) < 0) index++;
            if (first == 'n') return new Json(null);
            if (first == 't' || first == 'f') return new Json(first == 't');
            return new Json(Double.valueOf(source.substring(start, index)));
        }

        private char peekToken() {
            while (",: ".indexOf(source.charAt(index)) >= 0) index++;
            return source.charAt(index);
        }

        private String readString() {
            var text = new StringBuilder();
            index++;
            for (char next; (next = source.charAt(index++)) != '"'; ) {
                if (next != '\\') {
                    text.append(next);
                } else if ((next = source.charAt(index++)) == 'u') {
                    text.append((char) Integer.parseInt(source, index, index += 4, 16));
                } else {
                    text.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(next)));
                }
            }
            return text.toString();
        }
    }
}
