// How the parts of parts.py look on paper.
#let report = json("report.json")
#let faint = rgb("#57606a")
#let small(body) = text(size: 7.5pt, fill: faint, weight: "regular", body)

#let on-paper(body) = {
  set document(title: report.title)
  set text(font: ("Helvetica", "Arial", "Liberation Sans", "DejaVu Sans", "Libertinus Serif"), size: 9.5pt)
  set page(paper: report.paper, margin: (x: 18mm, top: 15mm, bottom: 17mm), footer: context small[
    #report.title #h(1fr) #counter(page).display("1 / 1", both: true)
  ])
  set table(stroke: (x, y) => (bottom: 0.4pt + rgb("#d0d7de")), inset: (x: 4pt, y: 3.2pt))
  show heading.where(level: 1): set text(size: 12.5pt)
  show heading.where(level: 2): set text(size: 10.5pt)
  show heading: set block(above: 13pt, below: 7pt)
  body
}

// A long file name has no spaces to break at.
#let breakable(text) = if text.len() <= 24 { text } else {
  text.replace("/", "/" + sym.zws).replace(regex("[^\s/]{24,}"), word => word.text.clusters().chunks(12).map(array.join).join(sym.zws))
}
#let place-named(name) = [#metadata(none)#label(name)]
#let chart(svg, width: 100%) = image(bytes(svg), format: "svg", width: width)

// As large as fits the width and the height.
#let picture(figure, width, height) = if figure != none {
  let zoom = calc.min(width / figure.width, height / figure.height)
  image(figure.jpeg, width: zoom * figure.width, height: zoom * figure.height)
}

#let cell(it, between: " ") = {
  let body = breakable(it.text)
  if it.colour != "" { body = box(text(fill: rgb(it.colour), body)) }
  if it.bold or it.colour != "" { body = strong(body) }
  body
  if it.link != "" [ #link(label(it.link), box(context small[p. #locate(label(it.link)).page()]))]
  if it.small != "" { between; small(breakable(it.small)) }
}

#let data-table(it, size: 8.5pt) = if it.rows.len() > 0 {
  set text(size: size)
  set par(leading: 0.45em)
  let kinds = it.layout.clusters()
  let column(kind, head) = if kind == "w" or head.small != "" { 1fr } else { auto }
  let entry(kind, each) = if kind == "w" { cell(each, between: linebreak()) } else {
    cell(each + (small: ""))
    if each.small != "" [ #box(small(each.small))]
  }
  table(
    columns: kinds.zip(it.heads).map(pair => column(..pair)),
    align: (x, y) => (if kinds.at(x) == "n" { right } else { left }) + top,
    table.header(..it.heads.map(head => cell(head + (bold: true), between: linebreak()))),
    ..it.rows.map(row => kinds.zip(row).map(pair => entry(..pair))).flatten(),
  )
}

#let fact-list(facts) = grid(columns: (22mm, 1fr), row-gutter: 5pt,
  ..facts.map(((label, fact)) => (text(fill: faint, label), breakable(fact))).flatten())

#let notice(body) = block(width: 100%, inset: 6pt, fill: rgb("#fff8e6"), stroke: (left: 3pt + rgb("#a36a00")), body)

// Shrunk a little if that keeps it on one page.
#let one-page(body) = layout(room => {
  let share = room.height / measure(block(width: room.width, body)).height
  if share >= 1 or share < 0.65 { body } else {
    scale(share * 99%, reflow: true, block(width: room.width / share, breakable: false, body))
  }
})

#let signature = grid(columns: (1fr, 1fr), column-gutter: 16mm, inset: (top: 12mm), ..("Place and date", "Signature").map(
  label => block(width: 100%, stroke: (top: 0.5pt), inset: (top: 3pt), small(label))))
