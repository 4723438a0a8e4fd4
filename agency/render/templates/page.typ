// The PDF's layout. as_pdf.py gives the text in page.json.
#let data = json("page.json")
#let (ink, faint, accent, line-colour, tint) = ("22201c", "655f55", "1a5a96", "d5d0c5", "f4f1e9").map(rgb)
#let indent = 1.6em

// By its keyword, a piece that is given as a source is read without its citations.
#set document(title: data.title, keywords: data.keywords, date: if "dated" in sys.inputs { datetime.today() })
#set page(
  width: data.size.at(0) * 1mm,
  height: data.size.at(1) * 1mm,
  margin: (x: 28mm, y: 26mm),
  footer: context if counter(page).final().first() > 1 { align(center, text(9pt, faint, counter(page).display())) },
)
#set text(
  font: ("Libertinus Serif", ..data.fonts),
  size: 11.5pt,
  fill: ink,
  lang: data.language,
  dir: if data.right_to_left { rtl } else { ltr },
)
// Typst would fall back on its maths font, which has these letters but does not join them.
// Libertinus lacks them. It comes last so that a missing font is an error, and not a blank.
#show regex("\p{Devanagari}[\p{Devanagari}\u{200c}\u{200d}]*"): set text(fallback: false, font: (
  "Noto Serif Devanagari", "Noto Sans Devanagari", "Kohinoor Devanagari", "Nirmala UI", "Mangal", "Lohit Devanagari",
  "Libertinus Serif",
))
#show regex("\p{Arabic}[\p{Arabic}\p{Mn}\u{640}\u{200c}\u{200d}]*"): set text(fallback: false, font: (
  "Noto Naskh Arabic", "Noto Sans Arabic", "Geeza Pro", "Segoe UI", "Arial", "DejaVu Sans", "Libertinus Serif",
))
#set par(leading: 0.7em, spacing: 1.25em)
#show heading: set block(above: 1.6em, below: 0.9em)
#show heading.where(level: 1): set text(24pt)
#show heading.where(level: 2): set text(15pt)
#show heading.where(level: 3): set text(12.5pt)
#show raw: set text(9pt)
#show link: set text(accent)

#let picture(run) = layout(room => {
  let (width, height) = run.inches.map(side => side * 1in)
  image(run.file, alt: run.alt, width: width * calc.min(1, room.width / width, 8in / height))
})

// A very long word may break anywhere instead of running off the page.
#show regex("[A-Za-z0-9_]{60,}"): word => word.text.clusters().join(sym.zws)

// A line must not break after the dashes of an option.
#let code(text) = text.split(" ").map(word => if word.len() < 30 { box(raw(word)) } else { raw(word) }).join(raw(" "))

#let inline(runs) = for run in runs {
  if "file" in run { box(picture(run)); continue }
  let shown = if "code_inline" in run.styles { code(run.text) } else { run.text }
  for (name, style) in (strong: strong, em: emph, s: strike) {
    if name in run.styles { shown = style(shown) }
  }
  if run.url == "" { shown } else { link(run.url, shown) }
}

#let rows(part) = {
  set text(10pt)
  show table.cell.where(y: 0): strong
  table(
    columns: part.align.len(),
    align: part.align.map(side => (center: center, right: right).at(side, default: start)),
    inset: (x: 7pt, y: 6pt),
    stroke: (_, y) => (bottom: if y == 0 { 0.8pt + ink } else { 0.5pt + line-colour }),
    table.header(..part.rows.first().map(cell => [#inline(cell)])),
    ..part.rows.slice(1).join(default: ()).map(cell => [#inline(cell)]),
  )
}

#for (index, part) in data.parts.enumerate() {
  let runs = part.rows.first().first()
  if part.look == "heading" {
    heading(level: part.level, inline(runs))
  } else if part.look == "item" {
    let marker = if part.number == none { ("•", "–").at(calc.rem(part.level - 1, 2)) } else [#part.number.]
    let (above, below) = (index - 1, index + 1).map(at => {
      if data.parts.at(at, default: (look: "")).look == "item" { 0.85em } else { auto }
    })
    block(above: above, below: below, grid(
      columns: (indent * part.level, 1fr),
      align(end, box(inset: (x: 0.25em), marker) + h(0.25em)), [#inline(runs)],
    ))
  } else {
    grid(columns: (indent * part.level, 1fr), [], if part.look == "header" {
      rows(part)
    } else if part.look == "code" {
      block(width: 100%, fill: tint, inset: 9pt, radius: 3pt, text(dir: ltr, raw(runs.first().text, block: true)))
    } else if part.look == "quote" {
      grid(columns: (1em, 1fr), inset: (y: 3pt), grid.vline(stroke: 2pt + line-colour), [], text(faint)[#inline(runs)])
    } else if part.look == "rule" {
      line(length: 100%, stroke: 0.5pt + line-colour)
    } else if part.look == "figure" {
      block(breakable: false, spacing: 0pt, {
        picture(runs.first())
        if "caption" in part { block(above: 0.8em, text(9.5pt, faint, inline(part.caption))) }
      })
    } else {
      par([#inline(runs)])
    })
  }
}
