# Prints what R's survey package finds in the survey of non-voters by FiveThirtyEight and Ipsos.
# Each line is a name and some numbers, which TestFiguresAgreeWithR compares with ours.
suppressMessages(library(survey))
people <- read.csv(commandArgs(TRUE)[1])
design <- function(rows) svydesign(ids = ~1, weights = ~weight, data = rows)
say <- function(name, ...) cat(name, sprintf("%.15g", c(...)), "\n")
all <- design(people)

share <- function(name, formula, within) {
  p <- svyciprop(formula, within, method = "xlogit")
  say(name, p, SE(p), confint(p))
}
share("always", ~ I(voter_category == "always"), all)
share("top-two", ~ I(Q2_1 %in% 1:2), all)
share("always-of-young", ~ I(voter_category == "always"), design(subset(people, ppage < 30)))
share("skipped-question", ~ I(Q22 == 1), design(subset(people, !is.na(Q22))))

average <- function(name, formula, within) {
  m <- svymean(formula, within)
  say(name, m, SE(m), confint(m, df = degf(within)), svytotal(formula, within))
}
average("age", ~ppage, all)
average("age-of-college", ~ppage, design(subset(people, educ == "College")))
average("scale", ~Q2_4, all)

independence <- function(name, formula, within) {
  test <- svychisq(formula, within)
  say(name, test$statistic, test$p.value)
}
independence("voting-by-gender", ~ voter_category + gender, all)
independence("income-by-race", ~ income_cat + race, all)
independence("trust-by-gender", ~ Q8_4 + gender, all)

# The scope is black women, and the benchmark all women.
women <- design(transform(subset(people, gender == "Female"), scope = race == "Black"))
difference <- function(name, formula) {
  test <- svyttest(formula, women)
  say(name, test$estimate, test$statistic, test$p.value, test$conf.int)
}
difference("compared-share", as.numeric(voter_category == "sporadic") ~ scope)
difference("compared-mean", ppage ~ scope)
independence("compared-whole", ~ voter_category + scope, women)

# The columns are the races and a net of two, which overlaps them. For each pair of columns in each row, this
# gives 1 if the first is significantly higher, -1 if it is lower, and otherwise 0.
races <- sort(unique(people$race))
columns <- c(as.list(races), list(c("Black", "Hispanic")))
pairs <- combn(length(columns), 2, simplify = FALSE)
for (question in c("voter_category", "income_cat", "educ")) for (value in unique(people[[question]])) {
  marks <- sapply(pairs, function(pair) {
    rows <- transform(people, a = 1 * (race %in% columns[[pair[1]]]), b = 1 * (race %in% columns[[pair[2]]]))
    rows$y <- 1 * (rows[[question]] == value)
    rows <- subset(transform(rows, ya = y * a, yb = y * b), a + b > 0)
    d <- svycontrast(svytotal(~ ya + a + yb + b, design(rows)), quote(ya / a - yb / b))
    p <- 2 * pt(-abs(coef(d) / SE(d)), nrow(rows) - 2)
    sign(coef(d)) * (p < 0.05 / length(pairs))
  })
  say(gsub(" ", "_", paste("pairs", question, value)), marks)
}
