package main

var towns = []struct{ name, country, locale string }{
	{"Denver", "US", "en"}, {"Portland", "US", "en"}, {"Boston", "US", "en"}, {"Chicago", "US", "en"},
	{"Tucson", "US", "en"}, {"Seattle", "US", "en"}, {"Miami", "US", "es"},
	{"Ottawa", "CA", "en"}, {"Halifax", "CA", "en"}, {"Calgary", "CA", "en"}, {"Montréal", "CA", "fr"}, {"Québec", "CA", "fr"},
	{"Leeds", "GB", "en"}, {"Cardiff", "GB", "en"}, {"Glasgow", "GB", "en"}, {"Bristol", "GB", "en"},
	{"Lyon", "FR", "fr"}, {"Nantes", "FR", "fr"}, {"Besançon", "FR", "fr"},
	{"Málaga", "ES", "es"}, {"Bilbao", "ES", "es"}, {"Mérida", "MX", "es"},
}

// titleFormats holds, for each locale, the formats that make a title from a demand and a town.
var titleFormats = map[string][]string{
	"en": {"%s in %s", "%s across %s", "%s in central %s", "%s in north %s", "%s in south %s", "%s in east %s", "%s in west %s"},
	"fr": {"%s à %s", "%s au centre de %s", "%s au nord de %s", "%s au sud de %s", "%s autour de %s"},
	"es": {"%s en %s", "%s en el centro de %s", "%s en el norte de %s", "%s en el sur de %s"},
}

// A wording is the text for one topic in one language: demands for titles, and a reason for the summary.
type wording struct {
	demands []string
	reason  string
}

var topics = []struct {
	name    string
	wording map[string]wording // by locale
}{
	{"nature", map[string]wording{
		"en": {[]string{"Plant street trees", "Ban plastic bags", "Clean up the river", "Let the verges grow wild"},
			"Shade, clean water and birdsong should be a short walk from every door. We ask the council to act this year."},
		"fr": {[]string{"Planter des arbres", "Interdire les sacs en plastique", "Nettoyer la rivière"},
			"L’ombre et l’eau propre devraient être à deux pas de chaque porte. Nous demandons au conseil d’agir cette année."},
		"es": {[]string{"Plantar árboles", "Prohibir las bolsas de plástico", "Limpiar el río"},
			"La sombra y el agua limpia deberían estar a un paso de cada puerta. Pedimos al ayuntamiento que actúe este año."},
	}},
	{"transport", map[string]wording{
		"en": {[]string{"Build safe bike lanes", "Run buses at night", "Make every station step-free", "Slow the traffic"},
			"Getting to work or school should not need a car, or courage. We ask for streets that serve everyone who uses them."},
		"fr": {[]string{"Créer des pistes cyclables", "Faire rouler les bus la nuit", "Rendre les gares accessibles"},
			"Aller au travail ou à l’école ne devrait exiger ni voiture ni courage. Nous demandons des rues pour tout le monde."},
		"es": {[]string{"Crear carriles bici", "Poner autobuses nocturnos", "Calmar el tráfico"},
			"Ir al trabajo o a la escuela no debería exigir coche ni valor. Pedimos calles para todo el mundo."},
	}},
	{"education", map[string]wording{
		"en": {[]string{"Serve free school meals", "Repair school roofs", "Bring back evening classes", "Fund music lessons"},
			"What people can learn should not depend on their address. We ask for a place in next year’s budget."},
		"fr": {[]string{"Offrir les repas scolaires", "Rénover les écoles", "Rétablir les cours du soir"},
			"Ce qu’on apprend ne devrait pas dépendre de son adresse. Nous demandons une place dans le prochain budget."},
		"es": {[]string{"Ofrecer comedor escolar gratuito", "Reformar las escuelas", "Recuperar las clases nocturnas"},
			"Lo que se aprende no debería depender del barrio. Pedimos un lugar en el próximo presupuesto."},
	}},
	{"health", map[string]wording{
		"en": {[]string{"Open a walk-in clinic", "Install drinking fountains", "Reopen the swimming pool", "Monitor air quality"},
			"Staying well costs less than getting better. We ask for the simple things that keep a neighborhood healthy."},
		"fr": {[]string{"Ouvrir un centre de santé", "Installer des fontaines", "Rouvrir la piscine"},
			"Prévenir coûte moins cher que guérir. Nous demandons les choses simples qui gardent un quartier en bonne santé."},
		"es": {[]string{"Abrir un centro de salud", "Instalar fuentes de agua", "Reabrir la piscina"},
			"Prevenir cuesta menos que curar. Pedimos las cosas sencillas que mantienen sano a un barrio."},
	}},
	{"housing", map[string]wording{
		"en": {[]string{"Build affordable homes", "Insulate public housing", "Turn empty offices into homes", "Open a winter shelter"},
			"People who keep this town running should be able to live in it. We ask for a plan with dates."},
		"fr": {[]string{"Construire des logements abordables", "Isoler les logements sociaux", "Ouvrir un refuge d’hiver"},
			"Ceux qui font vivre la ville devraient pouvoir y habiter. Nous demandons un plan et un calendrier."},
		"es": {[]string{"Construir vivienda asequible", "Rehabilitar las casas vacías", "Abrir un albergue de invierno"},
			"Quienes hacen funcionar la ciudad deberían poder vivir en ella. Pedimos un plan con fechas."},
	}},
	{"culture", map[string]wording{
		"en": {[]string{"Keep the library open", "Save the old cinema", "Make museums free on Sundays", "Protect the street market"},
			"A town needs places to meet that cost nothing to enter. We ask that ours are kept for those who come next."},
		"fr": {[]string{"Garder la bibliothèque ouverte", "Sauver le vieux cinéma", "Protéger le marché"},
			"Une ville a besoin de lieux de rencontre ouverts à tous. Nous demandons que les nôtres soient préservés."},
		"es": {[]string{"Mantener abierta la biblioteca", "Salvar el viejo cine", "Proteger el mercado"},
			"Una ciudad necesita lugares de encuentro abiertos a todos. Pedimos que se conserven los nuestros."},
	}},
}
