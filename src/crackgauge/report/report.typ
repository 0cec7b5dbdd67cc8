#let report = json("report.json")
#let faint = rgb("#57606a")
#let rule = 0.4pt + rgb("#d0d7de")
#let small(body) = text(size: 8pt, fill: faint, body)

#set document(title: report.title)
#set text(font: ("Helvetica", "Arial", "Liberation Sans", "DejaVu Sans", "Libertinus Serif"), size: 9.5pt)
#set page(paper: report.paper, margin: (x: 18mm, y: 18mm), footer: context small[
  #report.title #h(1fr) #counter(page).display("1 / 1", both: true)
])
#set table(stroke: (x, y) => (bottom: rule), inset: (x: 4pt, y: 3.5pt))
#show heading.where(level: 1): set text(size: 13pt)
#show heading: set block(above: 16pt, below: 8pt)

// A long file name has no spaces to break at.
#let name(text) = if text.len() > 28 { text.clusters().chunks(12).map(array.join).join(sym.zws) } else { text }
#let chart(svg, width: 100%) = image(bytes(svg), format: "svg", width: width)
#let badge(label, colour) = if label != "" { text(fill: rgb(colour), weight: "bold", label) }
#let notice(colour, title, items) = if items.len() > 0 {
  block(width: 100%, inset: 8pt, fill: rgb(colour).lighten(90%), stroke: (left: 3pt + rgb(colour)))[
    #strong(title)
    #list(..items.map(((photo, why)) => [#name(photo)#if why != "" [: #why]]))
  ]
}

#let spot(crack, with-photo: false, side: 54mm) = block(breakable: false, width: side, stack(spacing: 4pt,
  if crack.close_ups != "" {
    box(width: side, height: side * 0.72, clip: true, place(top + left, dx: -side * (crack.rank - 1), dy: -side * 0.14,
      box(width: side * crack.of, height: side, image(report.files.at(crack.close_ups), width: 100%))))
  },
  [Crack #crack.id: *#crack.max_width* #small(crack.max_interval)],
  ..if crack.grade != "" { (badge(crack.grade, crack.colour),) },
  ..if with-photo { (small(name(crack.photo)),) },
  chart(crack.plot),
))

#let crack-table(cracks, graded, with-photo: false) = {
  let columns = (
    ..if with-photo { (("Photo", 1fr, left, crack => [#crack.number. #name(crack.photo)]),) },
    ("Crack", auto, right, crack => [#crack.id]),
    ("Maximum width", auto, right, crack => [*#crack.max_width* #small(crack.max_interval)]),
    ("Mean width", auto, right, crack => [#crack.mean_width #if not with-photo { small(crack.mean_interval) }]),
    ("Length", auto, right, crack => crack.length),
    (if graded { "Grade" } else { "" }, 1.3fr, left, crack => [#badge(crack.grade, crack.colour) #small(crack.remark)]),
  )
  set text(size: 8.5pt)
  table(
    columns: columns.map(column => column.at(1)),
    align: columns.map(column => column.at(2)),
    table.header(..columns.map(column => strong(column.at(0)))),
    ..cracks.map(crack => columns.map(column => column.at(3)(crack))).flatten(),
  )
}
#let unlisted(count) = if count > 0 { small[The other #count cracks are in the tables of the survey.] }

#text(size: 22pt, weight: "bold", report.title)

#grid(columns: (24mm, 1fr), row-gutter: 6pt, ..report.facts.map(((label, fact)) => (text(fill: faint, label), fact)).flatten())
#v(6pt)
#grid(columns: (1fr,) * 4, column-gutter: 6pt, ..report.summary.map(((figure, label)) =>
  block(width: 100%, inset: 8pt, radius: 3pt, fill: rgb("#f0f3f6"))[#text(size: 13pt, weight: "bold", figure) \ #small(label)]))

#notice("#c4162a", "Not inspected. Nothing is known of the cracks in these photos.", report.failed)
#notice("#c4162a", "Not fit to measure. Take these photos again.", report.unfit)
#if report.unscaled.len() == report.photos.len() and report.unscaled.len() > 10 {
  notice("#a36a00", "No scale. Sizes are in pixels, and nothing is graded.", (("All photos", ""),))
} else {
  notice("#a36a00", "No scale. In these photos, sizes are in pixels and nothing is graded.", report.unscaled)
}

#if report.attention.len() > 0 [
  = What needs attention first
  #grid(columns: (1fr,) * 3, ..report.attention.map(spot.with(with-photo: true)))
]
#if report.grades.len() > 0 [
  = Suggested grades
  #table(columns: (auto, 1fr, auto, auto, auto), align: (left, left, right, right, right),
    table.header([*Grade*], strong(report.graded_by), [*Cracks*], [*“Between”*], [*Length*]),
    ..report.grades.map(row => (badge(row.name, row.colour), row.range, [#row.cracks], [#row.between], row.length)).flatten())
]
#if report.histograms.len() > 0 [
  = Length by mean width of segment
  #for svg in report.histograms { chart(svg, width: 115mm) }
]

#block(breakable: false, above: 16pt)[
  = How to read this report
  #list(..report.cautions)
  #v(14mm)
  #grid(columns: (1fr, 1fr), column-gutter: 16mm, ..("Place and date", "Signature").map(label =>
    block(width: 100%, stroke: (top: 0.5pt), inset: (top: 3pt), small(label))))
]

#if report.cracks.len() > 0 and report.photos.len() > 1 [
  #pagebreak()
  = Cracks, worst first
  #crack-table(report.cracks, report.graded, with-photo: true)
  #unlisted(report.unlisted)
]

#for photo in report.photos {
  if photo.cracks.len() > 0 { pagebreak(weak: true) }
  block(breakable: false, width: 100%, above: 16pt)[
    = #photo.number. #name(photo.name)
    #photo.found \ #small(photo.method)
    #if photo.message != "" [\ #text(fill: rgb("#a36a00"), photo.message)]
    #if photo.preview != "" {
      let (width, height) = photo.size
      let tallest = if photo.cracks.len() > 0 { 98mm } else { 55mm }
      align(center, image(report.files.at(photo.preview), width: calc.min(174mm, tallest * width / height)))
    }
  ]
  for note in photo.notes { block(inset: (left: 6pt, y: 2pt), stroke: (left: 2pt + faint))[*Note:* #note] }
  if photo.cracks.len() > 0 {
    grid(columns: (1fr,) * 3, ..photo.spots.map(spot.with(side: 46mm)))
    crack-table(photo.cracks, photo.graded)
    unlisted(photo.unlisted)
  }
}
