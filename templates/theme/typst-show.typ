#show: report.with(
  title: [$title$],
  subtitle: [$subtitle$],
$if(byline)$
  byline: [$byline$],
$endif$
$if(emblem)$
  emblem: "theme/$emblem$",
$endif$
  accent: rgb("$accent$"),
)
