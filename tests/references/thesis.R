# Writes thesis.json: what psych 2.2.9 and vegan 2.6 give for the wine and iris data that scikit-learn ships.
# Run it in a folder with wine.csv and iris.csv, as saved by load_wine(as_frame=True).frame.to_csv(index=False).
library(psych)
wine <- read.csv("wine.csv")[, 1:13]
flowers <- read.csv("iris.csv")
plain <- function(x) unname(unclass(x)[, ])

solution <- function(rotate, ...) {
  found <- principal(wine, 3, rotate = rotate, ...)
  list(loadings = plain(found$loadings), structure = plain(found$Structure), coefficients = plain(found$weights),
       communalities = unname(found$communality), values = found$values)
}
scaled <- scale(flowers[, 1:4])
species <- factor(flowers$target)
overall <- vegan::adonis2(dist(scaled) ~ species)

jsonlite::write_json(list(
  kmo = KMO(wine)$MSA, bartlett = cortest.bartlett(cor(wine), nrow(wine)),
  none = solution("none"), varimax = solution("varimax", eps = 1e-14),
  oblimin = solution("oblimin", normalize = TRUE, eps = 1e-7),
  promax = solution("promax"),
  permanova = list(r2 = overall$R2[1], f = overall$F[1])
), "thesis.json", digits = 8, auto_unbox = TRUE)
