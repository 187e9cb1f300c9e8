#show: report.with(
  title: [$title$],
  subtitle: [$subtitle$],
$if(byline)$
  byline: [$byline$],
$endif$
$if(emblem)$
  emblem: "theme/$emblem$",
$endif$
$if(branded)$
  brand: json("theme/brand.json"),
$endif$
  accent: rgb("$accent$"),
)
