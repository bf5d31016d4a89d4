// A blackjack bot for Go, with no packages beyond the standard library.
//
//	dealer arena bot.go basic       how good is it, and what are its costliest mistakes?
//	dealer bot bot.go --practice    play at a running server, at a table of your own
//	dealer bot bot.go --url URL     join a tournament
//
// It reads one view a line, as JSON, and prints one move a line. Log with log.Println.
// In a league the views of many matches alternate, so keep any state by view.Match.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
)

// decide is called for every decision. It returns one of the actions that view.Legal names.
func decide(view View) string {
	if view.isLegal("wager") {
		// Any whole number from view.MinWager to view.MaxWager. To count cards, look at
		// view.Shoe.Unseen: how many aces, twos, ... and tens have not been turned face up.
		return fmt.Sprint("wager ", view.MinWager)
	}
	if view.isLegal("insure") { // Only under some rules: view.Rules has them.
		return "decline"
	}

	hand := view.Hands[view.ActiveHand]
	up := view.Dealer[0][:1] // The rank of the dealer's card: A, 2 to 9, T, J, Q or K.

	if view.isLegal("double") && hand.Total == 11 {
		return "double"
	}
	// It never uses "surrender" or "split". The arena shows what that costs.

	standTotal := 17
	if hand.Soft { // An ace counts as 11, so one more card cannot bust the hand.
		standTotal = 18
	} else if strings.Contains("23456", up) {
		standTotal = 12
	}
	if hand.Total < standTotal {
		return "hit"
	}
	return "stand"
}

// View has the commonly used fields. To read another, add it under its name in the JSON.
type View struct {
	Match              string
	Legal              []string
	Round, Rounds      int
	Position           int // 0 acts first in this round.
	Chips              float64
	MinWager, MaxWager int
	Hands              []Hand
	ActiveHand         int
	Dealer             []string
	Others             []Opponent
	Shoe               struct {
		Number int
		Unseen [10]int
	}
	Rules struct {
		Decks     int
		Insurance bool
	}
}

type Hand struct {
	Cards []string // Such as "AS" and "7H".
	Total int
	Soft  bool
	Wager int
}

type Opponent struct {
	Name     string
	Chips    float64
	Hands    []Hand
	Position int
}

func (view View) isLegal(action string) bool {
	for _, legal := range view.Legal {
		if legal == action {
			return true
		}
	}
	return false
}

func main() {
	decoder := json.NewDecoder(os.Stdin)
	for {
		var view View
		if err := decoder.Decode(&view); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		fmt.Println(decide(view))
	}
}
