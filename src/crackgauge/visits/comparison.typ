#import "parts.typ": *
#show: on-paper

#let captioned(figure, caption, width, height) = stack(spacing: 4pt,
  picture(figure, width, height), text(size: 8.5pt, breakable(caption)))

#let detail(crack) = block(breakable: false, width: 100%, above: 12pt)[
  #place-named(crack.place)
  == #crack.title: #cell(crack.status)
  #if crack.pictures.len() > 0 {
    grid(columns: (1fr, 1fr), column-gutter: 3mm,
      ..crack.pictures.zip(crack.captions).map(pair => captioned(..pair, 85.5mm, 58mm)))
  }
  #text(size: 9pt, crack.facts.map(((label, fact)) => box[#text(fill: faint, label) #fact]).join([ #h(4mm) ]))
  #v(-4pt)
  #grid(columns: (1fr, 1fr), column-gutter: 3mm, ..crack.charts.map(each => chart(each, width: 76mm)))
]

#let section(title, place, rows, remark: "") = if rows.rows.len() > 0 [
  = #title #place-named(place)
  #data-table(rows)
  #if remark != "" { small(remark) }
]

#text(size: 20pt, weight: "bold", breakable(report.title))
#v(-6pt)
#fact-list(report.facts)

= Findings
#text(size: 10.5pt)[#breakable(report.findings) #strong(report.review)]
#if report.warnings.len() > 0 { notice(report.warnings.map(cell).join(linebreak())) }
#section("What changed", "changed", report.changed, remark: report.more_changed)
#signature

#if report.details.len() > 0 [= Before and after]
#report.details.map(detail).join()

#if report.places.len() > 0 [
  = Where the cracks are
  #let (columns, width) = if report.places.len() > 1 { (2, 85mm) } else { (1, 174mm) }
  #grid(columns: (1fr,) * columns, gutter: 4mm, ..report.places.map(place => block(breakable: false,
    captioned(place.picture, place.caption, width, 95mm))))
]
#section("Along the line, at the end", "crossings", report.crossings)
#section("All cracks", "cracks", report.cracks, remark: report.more_cracks)
#section("Places that were not covered", "gaps", report.gaps)
#section("Photos that could not be compared", "failed", report.failed)

= How to read this
#list(..report.cautions)
#small(report.software)
