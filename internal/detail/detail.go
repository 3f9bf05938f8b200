// Package detail holds what is known of a report beyond the fields of an analysis.Diagnostic.
//
// A rule's result is a [Detail] for each of its diagnostics, in their order.
package detail

import (
	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/settings"
)

// A Detail travels beside one diagnostic.
type Detail struct {
	Level checks.Level
	// Function and Operation say what the report is about, wherever the code moves.
	Function, Operation string
	// Silenced reports that a directive covers the report.
	Silenced bool `json:",omitempty"`
	// Note says why nothing shows that the fault does harm, whatever level the settings give it.
	Note string `json:",omitempty"`
	// Advice says what to change, and why retryvet cannot. It is empty if there is a fix.
	Advice string `json:",omitempty"`
	// Refusal is the kind of reason that Advice gives, if it gives one.
	Refusal reason.Code `json:",omitempty"`
	// NeedsReview reports that a run which succeeded could fail after the fix.
	NeedsReview bool   `json:",omitempty"`
	Cause       *Cause `json:",omitempty"`
	// Elsewhere holds the edits that the fix needs in other packages.
	Elsewhere []settings.Request `json:",omitempty"`
}

// NotePrefix begins the message of a note wherever there is no field for its level.
const NotePrefix = "note: "

// IsNote reports whether the report fails nothing.
func (d Detail) IsNote() bool { return d.Level == checks.Note }

// Message completes the description of a fault.
func (d Detail) Message(fault string) string {
	if d.Advice != "" {
		fault += "; " + d.Advice
	}
	if d.IsNote() && d.Note != "" {
		fault += "; only a note, since " + d.Note
	}
	return fault
}

// ByHand says what to change, and then why retryvet cannot.
func ByHand(advice, refusal string) string {
	if advice == "" {
		return "no automatic fix, because " + refusal
	}
	return advice + " (no automatic fix, because " + refusal + ")"
}
