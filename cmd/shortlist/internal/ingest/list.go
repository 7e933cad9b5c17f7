package ingest

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
)

const quotedElement = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`

var (
	// arrayText matches an array as PostgreSQL, JSON or Python writes one in a cell.
	arrayText    = regexp.MustCompile(`^(?:\{(?:(?:` + quotedElement + `|[^{}",]+)(?:,|\}$))*\}?|\[(?: *(?:` + quotedElement + `|[-\d.]+|None|null)(?:,|\]$))*\]?)$`)
	arrayElement = regexp.MustCompile(`(` + quotedElement + `)|[^ ,][^,]*`)
	escaped      = regexp.MustCompile(`\\(["'\\/])`)
	// commaPiece leaves a comma in brackets alone, as in "Social media (Facebook, X)".
	commaPiece = regexp.MustCompile(`(?:\([^()]*\)|[^,])+`)
	// notList finds what has a separator for another reason: a number such as "$10,000", HTML, or a media type.
	notList = regexp.MustCompile(`\d,\d{3}\b|&#?\w+;|<\w.*>|;\w+=`)
)

func isArray(text string) bool {
	return (strings.HasSuffix(text, "}") || strings.HasSuffix(text, "]")) && arrayText.MatchString(text)
}

// appendPieces splits a text at a separator, and appends the trimmed pieces that are not empty. With
// no separator it appends the whole text.
func appendPieces(pieces []string, text, separator string) []string {
	if separator == "" {
		return append(pieces, text)
	}
	split := strings.Split(text, separator)
	if separator == "," && isArray(text) {
		split = elementsOf(text)
	} else if separator == "," && strings.Contains(text, "(") {
		split = commaPiece.FindAllString(text, -1)
	}
	for _, piece := range split {
		if piece = table.Trim(piece); piece != "" {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

func elementsOf(array string) (elements []string) {
	nulls := []string{"NULL", "null"}
	if array[0] == '[' {
		nulls = append(nulls, "None") // In PostgreSQL's braces it is an ordinary word.
	}
	for _, found := range arrayElement.FindAllStringSubmatch(array[1:len(array)-1], -1) {
		if quoted := found[1]; quoted != "" {
			elements = append(elements, unquote(quoted))
		} else if !slices.Contains(nulls, found[0]) {
			elements = append(elements, found[0])
		}
	}
	return elements
}

// unquote reads JSON's escapes, such as \u00e9, or else the simpler ones of PostgreSQL and Python.
func unquote(quoted string) string {
	var text string
	if err := json.Unmarshal([]byte(quoted), &text); err == nil {
		return text
	}
	return escaped.ReplaceAllString(quoted[1:len(quoted)-1], "$1")
}

// inferSeparator returns the separator of the lists in a column, or "" if its cells are single values.
func (c *profile) inferSeparator() string {
	if c.hasArray {
		return ""
	}
	distinct := distinctOf(c.sample)
	notArray := func(text string) bool { return !isArray(text) && len(text) < maxSampleBytes }
	hasList := func(text string) bool { // One bare element, as in {6B29FC40}, proves nothing.
		return isArray(text) && (len(elementsOf(text)) != 1 || strings.ContainsAny(text, `"'`))
	}
	if !slices.ContainsFunc(distinct, notArray) && slices.ContainsFunc(distinct, hasList) {
		return ","
	}
	for _, separator := range []string{"|", ";", ",", " "} {
		if splitsLikeLists(distinct, separator) {
			return separator
		}
	}
	return ""
}

// splitsLikeLists reports whether a separator splits some distinct cells into lists.
//
// The sign of a list is that one piece turns up at different places: first in "Juice, Water" and second in
// "Tea, Juice". Punctuation does not do that: "No" is first in both "No" and "No, never".
func splitsLikeLists(cells []string, separator string) bool {
	var lists [][]string // those of several pieces
	firstPlace := map[string]int{}
	moves := map[string]bool{}
	tight := 0
	for _, text := range cells {
		list := appendPieces(nil, text, separator)
		if strings.Contains(text, separator) && isSingleValue(text, separator) {
			continue
		}
		for place, piece := range list {
			if _, met := firstPlace[piece]; !met {
				firstPlace[piece] = place
			}
			moves[piece] = moves[piece] || firstPlace[piece] != place
		}
		if len(list) > 1 {
			lists = append(lists, list)
		}
		if strings.Contains(text, separator) && !strings.Contains(text, separator+" ") {
			tight++
		}
	}
	evidence := func(piece string) bool { return moves[piece] }
	if separator == " " {
		evidence = func(piece string) bool { return piece[0] == '#' }
	}
	listed := 0
	for _, list := range lists {
		if slices.ContainsFunc(list[1:], evidence) || separator != " " && evidence(list[0]) {
			listed++
		}
	}
	// Nobody writes prose with a bar, or with a semicolon that has no space after it.
	notProse := separator == "|" && 10*len(lists) > len(cells) || separator == ";" && 10*tight > len(cells)
	return notProse || 2*listed > len(lists) && 10*len(lists) > len(cells)
}

// isSingleValue reports whether a text has the separator for a reason other than being a list.
func isSingleValue(text, separator string) bool {
	if separator == "|" || separator == " " {
		return false
	}
	return cell.IsNumberOrTime(text) || notList.MatchString(text)
}

// noteListsKeptWhole warns of a column that is not split, although some of its cells share a piece.
// "Laptop, Phone" beside "Laptop" is a list, "No, never" beside "No" is not, and only the user can tell.
func (p *Plan) noteListsKeptWhole(column int, flag string) {
	cells := distinctOf(p.profiles[column].sample)
	for _, separator := range []string{"|", ";", ",", "\n"} {
		uses := map[string]int{}
		for _, text := range cells {
			for _, piece := range appendPieces(nil, text, separator) {
				uses[piece]++
			}
		}
		shared := func(piece string) bool { return uses[piece] > 1 }
		for _, text := range cells {
			list := appendPieces(nil, text, separator)
			if len(list) > 1 && !isSingleValue(text, separator) && slices.ContainsFunc(list, shared) {
				p.note("Column %s keeps cells such as %.200q whole. If they are lists, split them at %q with --%s COL=SEP.",
					p.table.Label(column), text, separator, flag)
				return
			}
		}
	}
}

// resolveSeparator splits lists at commas, unless they have another separator or are JSON arrays.
func (p *Plan) resolveSeparator(f *field, _ locale) error {
	if f.separator == "" && !p.profiles[f.column].hasArray {
		f.separator = ","
	}
	return nil
}

// resolveTickBoxes splits a measure's cells if they hold several answers each.
func (p *Plan) resolveTickBoxes(f *field, _ locale) error {
	if f.separator != "" {
		return nil
	}
	p.noteDatabaseNulls(f.column)
	f.separator = p.profiles[f.column].inferSeparator()
	if f.separator != "" {
		p.note("Column %s has several answers in a cell, split at %q. To keep its cells whole, name it with --tag.", p.table.Label(f.column), f.separator)
	} else {
		p.noteListsKeptWhole(f.column, "measure")
	}
	return nil
}
