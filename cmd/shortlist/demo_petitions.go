package main

import (
	"math/rand/v2"
	"time"

	"github.com/shortlist/shortlist/engine"
)

type petition struct {
	id              int64
	locale, country string
	cause           *cause
	inCampaign      bool
	active          bool
	weekly          int
	created         time.Time
}

// A cause is what petitions ask for, and the campaign that some of them join.
type cause struct{ campaign, english, french string }

var causes = []cause{
	{"plastic-bags", "Ban plastic bags", "Interdire les sacs en plastique"},
	{"bike-lanes", "Build safe bike lanes", "Créer des pistes cyclables"},
	{"libraries", "Keep the library open", "Garder la bibliothèque ouverte"},
	{"night-buses", "Run buses at night", "Faire rouler les bus la nuit"},
	{"street-trees", "Plant street trees", "Planter des arbres"},
	{"school-meals", "Serve free school meals", "Offrir les repas scolaires"},
	{"clean-rivers", "Clean up the river", "Nettoyer la rivière"},
}

var (
	countries = []string{"US", "CA", "GB", "FR", "BE"}
	cities    = map[string][]string{
		"US": {"Denver", "Portland", "Boston", "Austin"}, "CA": {"Montréal", "Québec", "Ottawa", "Gatineau", "Moncton"},
		"GB": {"Leeds", "Cardiff", "Glasgow"}, "FR": {"Lyon", "Nantes", "Lille"}, "BE": {"Liège", "Namur"},
	}
	frenchShare = map[string]float64{"US": 0.01, "CA": 0.3, "GB": 0.01, "FR": 0.95, "BE": 0.8}
)

func (p petition) title() string {
	city := cities[p.country][p.id%int64(len(cities[p.country]))]
	if p.locale == "fr-FR" {
		return p.cause.french + " à " + city
	}
	return p.cause.english + " in " + city
}

// generatePetitions returns the same petitions every time, with ids from 1.
func generatePetitions(n int) []petition {
	random := rand.New(rand.NewPCG(1, 1))
	country := rand.NewZipf(random, 1.2, 1, uint64(len(countries)-1))
	weekly := rand.NewZipf(random, 1.8, 1, 999_999)
	const years = 5 * 365 * 24 * time.Hour
	first := time.Date(2021, 1, 1, 0, 0, 0, 0, time.UTC)
	petitions := make([]petition, n)
	for i := range petitions {
		p := petition{
			id:         int64(i + 1),
			locale:     "en-US",
			country:    countries[country.Uint64()],
			cause:      &causes[random.IntN(len(causes))],
			inCampaign: random.Float64() < 0.3,
			active:     random.Float64() < 0.7,
			weekly:     int(weekly.Uint64()),
			created:    first.Add(years / time.Duration(n) * time.Duration(i)),
		}
		inFrench := random.Float64() < frenchShare[p.country]
		if inFrench {
			p.locale = "fr-FR"
		}
		petitions[i] = p
	}
	return petitions
}

func definePetitions(db *engine.DB) (*engine.Collection[petition, int64], error) {
	return engine.Define(db, "petitions", func(p petition) int64 { return p.id },
		engine.Tag("locale", func(p petition) string { return p.locale }),
		engine.Tag("country", func(p petition) string { return p.country }),
		engine.Tag("campaign", func(p petition) string { return p.cause.campaign }).If(func(p petition) bool { return p.inCampaign }),
		engine.Flag("active", func(p petition) bool { return p.active }),
		engine.Number("weekly", func(p petition) int { return p.weekly }),
		engine.Time("created", func(p petition) time.Time { return p.created }),
	)
}
