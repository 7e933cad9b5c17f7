package ingest

import (
	"errors"
	"strings"

	"github.com/shortlist/shortlist/engine"
)

// checkLanguage refuses a --language that is unknown or would do nothing, before the file is read.
func (p *Plan) checkLanguage(proposing bool) error {
	if p.options.Language == "" {
		return nil
	}
	if !proposing && len(p.options.Columns[wordsKind]) == 0 {
		return errors.New("--language applies to the columns of --words, and there are none")
	}
	// Only the engine knows its languages, so it is given a trial definition.
	db := engine.OpenMemory()
	itself := func(text string) string { return text }
	_, err := engine.Define(db, "items", itself, engine.Words("--language", itself).Language(p.options.Language))
	if err != nil {
		_, cause, _ := strings.Cut(err.Error(), `"--language": `)
		err = errors.New("--language: " + cause)
	}
	return errors.Join(err, db.Close())
}

func (p *Plan) resolveLanguage(f *field, _ locale) error {
	f.language = p.options.Language
	return nil
}
