package main

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strconv"

	"github.com/shortlist/shortlist/engine"
)

type petitionPage struct {
	entry
	Signed bool
	Rank   int // among the open petitions this week, from 1; 0 if it is not one
}

func (s *site) showPetition(w http.ResponseWriter, r *http.Request) error {
	ctx, view := r.Context(), s.index.petitions.View()
	p, err := s.requestedPetition(r)
	if err != nil {
		return err
	}
	page := petitionPage{entry: entry{petition: p}}
	if page.Signed, err = s.store.hasSigned(ctx, p.ID, signer(w, r)); err != nil {
		return err
	}
	for field, count := range map[string]*int{"day": &page.Day, "week": &page.Week, "month": &page.Month} {
		if *count, err = score(ctx, view, p.ID, field); err != nil {
			return err
		}
	}
	position, found, err := view.Rank(ctx, engine.Query{Where: isOpen, Order: engine.Desc("week")}, p.ID)
	if err != nil {
		return err
	} else if found {
		page.Rank = position + 1
	}
	return render(w, http.StatusOK, petitionTemplate, page)
}

func (s *site) signPetition(w http.ResponseWriter, r *http.Request) error {
	p, err := s.requestedPetition(r)
	if err != nil {
		return err
	}
	if p.Status != "open" {
		return refuse(http.StatusConflict, "This petition is no longer open for signatures.")
	}
	if err := s.sign(r.Context(), p.ID, signer(w, r)); err != nil {
		return err
	}
	http.Redirect(w, r, fmt.Sprintf("/petitions/%d", p.ID), http.StatusSeeOther)
	return nil
}

func (s *site) requestedPetition(r *http.Request) (petition, error) {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		return petition{}, refuse(http.StatusBadRequest, "%q is not the number of a petition.", r.PathValue("id"))
	}
	rows, err := s.store.petitions(r.Context(), []int64{id})
	if err != nil {
		return petition{}, err
	} else if len(rows) == 0 {
		return petition{}, refuse(http.StatusNotFound, "There is no petition %d.", id)
	}
	return rows[0], nil
}

// signer stands in for accounts: a random cookie lets each browser sign a petition once.
func signer(w http.ResponseWriter, r *http.Request) string {
	if cookie, err := r.Cookie("signer"); err == nil && cookie.Value != "" && len(cookie.Value) <= 64 {
		return cookie.Value
	}
	cookie := &http.Cookie{Name: "signer", Value: rand.Text(), Path: "/", MaxAge: 365 * 86400, HttpOnly: true, SameSite: http.SameSiteLaxMode}
	http.SetCookie(w, cookie)
	return cookie.Value
}
