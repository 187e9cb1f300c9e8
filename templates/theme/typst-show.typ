#show: report.with(
  title: [$title$],
  subtitle: [$subtitle$],
$if(byline)$
  byline: [$byline$],
$endif$
$if(emblem)$
  emblem: "theme/$emblem$",
  emblem-alt: "$emblem-alt$",
$endif$
$if(branded)$
  brand: json("theme/brand.json"),
$endif$
  lang: "$lang$",
  accent: rgb("$accent$"),
)
