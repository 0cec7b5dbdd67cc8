#import "parts.typ": *
#show: on-paper

#let worst(crack) = stack(spacing: 5pt,
  grid(columns: 2, column-gutter: 1mm, picture(crack.close_up, 32mm, 32mm), picture(crack.locator, 23mm, 32mm)),
  par(leading: 0.5em, text(size: 8.5pt)[
    #cell(crack.width) #box(cell(crack.grade)) \
    #crack.what \
    #if crack.element != "" [#breakable(crack.element): ]#cell(crack.where) \
    #emph(crack.review)
  ]),
)

#let about(photo) = par(leading: 0.5em)[#photo.found \ #small(breakable(photo.facts))]

#let detail(photo, is-map) = block(breakable: false, width: 100%, above: 12pt)[
  #place-named(photo.place)
  == #breakable(photo.title)
  #if is-map { picture(photo.overlay, 174mm, 140mm) }
  #grid(columns: (1fr, 70mm), column-gutter: 3mm,
    if is-map { about(photo) } else { picture(photo.overlay, 101mm, 76mm) },
    [
      #set par(spacing: 6pt, leading: 0.5em)
      #if not is-map { about(photo) }
      #data-table(photo.cracks, size: 8pt)
      #small(photo.rest)
    ],
  )
  #v(-4pt)
  #grid(columns: (34.6mm,) * 3 + (1fr,), align: (left, left, left, right),
    ..range(3).map(index => if index < photo.spots.len() {
      let spot = photo.spots.at(index)
      stack(spacing: 3pt, picture(spot.close_up, 31.5mm, 31.5mm), text(size: 8pt)[Crack #spot.id: *#spot.width.text*])
    }),
    if photo.plot != "" { chart(photo.plot, width: 68mm) },
  )
]

#one-page[
  #text(size: 20pt, weight: "bold", breakable(report.title))
  #v(-6pt)
  #fact-list(report.facts)

  = Findings
  #text(size: 10.5pt)[#breakable(report.findings) #strong(report.review)]
  #if report.warnings.len() > 0 { notice(report.warnings.map(cell).join(linebreak())) }

  #if report.summary != none [
    = Quantities
    #data-table(report.summary)
    #v(-5pt)
    #small(cell(report.summary_remark))
  ]
  #if report.worst.len() > 0 [
    = The worst #if report.worst.len() > 1 [cracks] else [crack]
    #grid(columns: (1fr,) * 3, column-gutter: 3mm, ..report.worst.map(worst))
  ]
  #signature
]
#if report.summary != none { pagebreak(weak: true) }

#place-named("quantities")
#for (title, quantities) in report.quantities [
  = #title
  #data-table(quantities)
]

= Photos #place-named("photos")
#data-table(report.photos)

#if report.notes.rows.len() > 0 [
  = Notes #place-named("notes")
  #data-table(report.notes)
]
#for (title, svg) in report.charts { block(breakable: false)[
  = #title
  #chart(svg, width: 125mm)
] }

#block(breakable: false)[
  = How to read this report
  #data-table(report.grades)
  #set text(size: 8.5pt)
  #list(..report.cautions)
  #fact-list(report.method)
]

#for (index, photo) in (report.maps + report.details).enumerate() {
  detail(photo, index < report.maps.len())
  if photo.remarks != "" { notice(breakable(photo.remarks)) }
  for note in photo.notes { block(inset: (left: 6pt, y: 2pt), stroke: (left: 2pt + faint))[*Note:* #breakable(note)] }
}

#if report.small.len() > 0 [
  = #if report.details.len() > 0 [The other photos] else [The photos]
  #set text(size: 7.5pt)
  #set par(leading: 0.45em)
  #for row in report.small.chunks(4) {
    block(breakable: false, above: 7pt, below: 7pt, grid(columns: (1fr,) * 4, column-gutter: 2mm, ..row.map(photo => stack(
      spacing: 3pt,
      place-named(photo.place),
      picture(photo.overlay, 42mm, 32mm),
      [*#breakable(photo.title)* \ #photo.found #cell(photo.grade)],
    ))))
  }
]

#if report.cracks.rows.len() > 0 [
  = Cracks, worst first
  #data-table(report.cracks, size: 8pt)
  #small(report.unlisted)
]
