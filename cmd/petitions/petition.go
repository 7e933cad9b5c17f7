package main

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strconv"

	"github.com/shortlist/shortlist/engine"
)

// A petitionPage is the data for templates/petition.html.
type petitionPage struct {
	petition
	Signatures, Day, Week, Month int

	Signed bool // whether this visitor has signed
	Rank   int  // its position among the open petitions by this week's signatures, from 1; 0 if it is not open
}

func (s *site) showPetition(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	view := s.index.petitions.View()
	p, err := s.requestedPetition(r)
	if err != nil {
		return err
	}
	page := petitionPage{petition: p}
	signer := identifySigner(w, r)
	page.Signatures, page.Signed, err = s.store.signatures(ctx, p.ID, signer)
	if err != nil {
		return err
	}
	counts := map[string]*int{"day": &page.Day, "week": &page.Week, "month": &page.Month}
	for field, count := range counts {
		*count, err = score(ctx, view, p.ID, field)
		if err != nil {
			return err
		}
	}
	position, found, err := view.Rank(ctx, engine.Query{Where: isOpen, Order: engine.Desc("week")}, p.ID)
	if err != nil {
		return err
	}
	if found {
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
		return requestErrorf(http.StatusConflict, "This petition is no longer open for signatures.")
	}
	// The petition's page has set the cookie. Making one up here would let a browser that keeps none sign for ever.
	signer, known := signerOf(r)
	if !known {
		return requestErrorf(http.StatusForbidden, "Signing needs a cookie. Allow cookies for this site, and open the petition again.")
	}
	if err := s.sign(r.Context(), p.ID, signer); err != nil {
		return err
	}
	http.Redirect(w, r, fmt.Sprintf("/petitions/%d", p.ID), http.StatusSeeOther)
	return nil
}

// requestedPetition loads the petition whose id is in the URL's path.
func (s *site) requestedPetition(r *http.Request) (petition, error) {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		return petition{}, requestErrorf(http.StatusBadRequest, "%q is not the number of a petition.", r.PathValue("id"))
	}
	rows, err := s.store.petitions(r.Context(), []int64{id})
	if err != nil {
		return petition{}, err
	}
	if len(rows) == 0 {
		return petition{}, requestErrorf(http.StatusNotFound, "There is no petition %d.", id)
	}
	return rows[0], nil
}

// identifySigner returns the visitor's id from a cookie, and sets a random one if there is none.
// The cookie takes the place of user accounts: it lets each browser sign a petition once.
func identifySigner(w http.ResponseWriter, r *http.Request) string {
	if signer, known := signerOf(r); known {
		return signer
	}
	cookie := &http.Cookie{
		Name:     "signer",
		Value:    rand.Text(),
		Path:     "/",
		MaxAge:   365 * secondsPerDay,
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
	}
	http.SetCookie(w, cookie)
	return cookie.Value
}

func signerOf(r *http.Request) (signer string, known bool) {
	const maxLength = 64
	cookie, err := r.Cookie("signer")
	if err != nil || cookie.Value == "" || len(cookie.Value) > maxLength {
		return "", false
	}
	return cookie.Value, true
}
