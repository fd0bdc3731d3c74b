//! Writing a collected picture as an SVG document.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter, Write};

use super::role::Role;
use super::svg::{MARGIN, PaintStyle, Svg, rounded};

const ROW_HEIGHT: f64 = 20.0;
/// A generous guess at the width of a character, as the font is the viewer's.
const CHARACTER_WIDTH: f64 = 7.0;
const SWATCH: f64 = 10.0;
/// Room for a title and a legend beside a narrow view.
const MIN_WIDTH: f64 = 320.0;
const TEXT_COLOR: &str = "#222";

impl Display for Svg {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [drawing_width, drawing_height] = self.size();
        let width = drawing_width.max(MIN_WIDTH);
        let top = if self.title.is_empty() { 0.0 } else { ROW_HEIGHT + MARGIN / 2.0 };
        let legend = self.legend(width);
        let height = top
            + drawing_height
            + legend.last().map_or(0.0, |entry| entry.y + ROW_HEIGHT + MARGIN / 2.0);
        write!(f, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" "#)?;
        writeln!(f, r#"viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">"#)?;
        writeln!(f, r#"<rect width="{width}" height="{height}" fill="white"/>"#)?;
        if !self.title.is_empty() {
            write_text(f, [MARGIN, ROW_HEIGHT - 2.0], &self.title, TEXT_COLOR)?;
        }
        // A nested `svg` element clips whatever reaches beyond the view.
        writeln!(
            f,
            r#"<svg y="{top}" width="{width}" height="{drawing_height}" stroke-linecap="round" stroke-linejoin="round">"#
        )?;
        self.write_marks(f, width)?;
        writeln!(f, "</svg>")?;
        for LegendEntry { x, y, role, text } in legend {
            let y = top + drawing_height + y + ROW_HEIGHT * 0.7;
            if let Some(role) = role {
                let (top, color) = (y - SWATCH, Color(role));
                writeln!(
                    f,
                    r#"<rect x="{x}" y="{top}" width="{SWATCH}" height="{SWATCH}" fill="{color}"/>"#
                )?;
            }
            write_text(f, [x + SWATCH * 1.5, y], text, TEXT_COLOR)?;
        }
        writeln!(f, "</svg>")
    }
}

/// An item of the legend, and its place there.
struct LegendEntry {
    x: f64,
    y: f64,
    role: Option<Role>,
    text: &'static str,
}

impl Svg {
    fn write_marks(&self, f: &mut Formatter<'_>, width: f64) -> fmt::Result {
        for (&(role, style), paths) in &self.paths {
            let color = Color(role);
            let stroke_width = match role {
                Role::SolidSide => 3.0,
                Role::Tile | Role::PassableTile | Role::Region | Role::Bounds => 0.6,
                _ => 1.0,
            };
            let fill = format!(r#"fill="{color}" fill-opacity="0.3""#);
            let stroke = format!(r#"stroke="{color}" stroke-width="{stroke_width}""#);
            match style {
                PaintStyle::Fill => writeln!(f, r#"<g color="{color}" {fill}>"#)?,
                PaintStyle::FillAndOutline => {
                    writeln!(f, r#"<g color="{color}" {fill} {stroke}>"#)?
                }
                PaintStyle::Outline => writeln!(f, r#"<g color="{color}" fill="none" {stroke}>"#)?,
            }
            paths.write(f, self.size())?;
            writeln!(f, "</g>")?;
        }
        for ([x, y], text, role) in &self.labels {
            let x = (x + 4.0).min(width - text.chars().count() as f64 * CHARACTER_WIDTH).max(0.0);
            write_text(f, [x, (y - 4.0).max(12.0)], text, Color(*role))?;
        }
        Ok(())
    }

    fn legend(&self, width: f64) -> Vec<LegendEntry> {
        let roles: BTreeSet<Role> = self.paths.keys().map(|&(role, _)| role).collect();
        let note = self.is_cut_short.then_some((None, "too much to draw: some is left out"));
        let (mut x, mut y) = (MARGIN, 0.0);
        let entries = roles.into_iter().map(|role| (Some(role), role.name())).chain(note);
        let placed = entries.map(|(role, text)| {
            let length = SWATCH * 2.5 + text.len() as f64 * CHARACTER_WIDTH;
            if x + length > width {
                (x, y) = (MARGIN, y + ROW_HEIGHT);
            }
            let entry = LegendEntry { x, y, role, text };
            x += length;
            entry
        });
        placed.collect()
    }
}

/// Writes an escaped `text` element. This is the only place where outside text enters the document.
fn write_text(
    f: &mut Formatter<'_>,
    position: [f64; 2],
    text: &str,
    color: impl Display,
) -> fmt::Result {
    let [x, y] = position.map(rounded);
    write!(f, r#"<text x="{x}" y="{y}" fill="{color}">"#)?;
    for character in text.chars() {
        match character {
            '<' => f.write_str("&lt;")?,
            '>' => f.write_str("&gt;")?,
            '&' => f.write_str("&amp;")?,
            '"' => f.write_str("&quot;")?,
            '\t' | '\n' | '\r' => f.write_char(' ')?,
            // XML forbids these even when they are escaped.
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => f.write_char(char::REPLACEMENT_CHARACTER)?,
            _ => f.write_char(character)?,
        }
    }
    writeln!(f, "</text>")
}

struct Color(Role);

impl Display for Color {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0.color();
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}
