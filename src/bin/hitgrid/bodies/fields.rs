//! Which of a file's columns give a body, and reading a row through them.

use super::formats::Row;
use super::options::Options;
use super::schema::{DIAMETER, HEIGHTS, ID, RADIUS, Z};
use crate::failure::Failure;
use crate::input::check_decoded;
use crate::table::{Column, Field, Name, Scale, check_coordinate, scales};

/// How far two columns for a size may differ, since a radius and a diameter are rounded apart.
const SIZE_TOLERANCE: f64 = 0.01;
/// How far two columns for a coordinate may differ, as when one went through `f32`.
const COORDINATE_TOLERANCE: f64 = 1e-6;

/// The current row of a file.
pub trait Cells {
    /// A finite number.
    fn number(&mut self, field: Field) -> Result<f64, Failure>;
    /// Text that is not empty.
    fn text(&mut self, field: Field) -> Result<&str, Failure>;
    fn error(&self, cause: String) -> Failure;
}

/// A column of lengths.
#[derive(Clone, Copy)]
pub struct Measure {
    pub field: Field,
    scale: Scale,
}

impl Measure {
    #[inline]
    fn read(self, cells: &mut impl Cells) -> Result<f64, Failure> {
        let value = self.scale.apply(cells.number(self.field)?);
        check_coordinate(self.field, value).map_err(|cause| cells.error(cause))
    }

    fn is_size(self) -> bool {
        [RADIUS.name, DIAMETER.name].contains(&self.field.name)
    }

    /// Turns a diameter into a radius.
    fn halved(self, value: f64) -> f64 {
        if self.field.name == DIAMETER.name { value / 2.0 } else { value }
    }
}

/// Another column for what `chosen` gives.
struct Rival {
    chosen: Measure,
    other: Measure,
    /// The two names, as the file has them.
    names: String,
}

pub struct Fields {
    /// A center and perhaps a size, or the four edges of a box.
    pub planar: Vec<Measure>,
    /// A center's z, or a box's two. With `--2d` there are none.
    pub heights: Vec<Measure>,
    pub id: Option<Field>,
    rivals: Vec<Rival>,
}

impl Fields {
    pub fn of(names: &[Name], options: &Options) -> Result<Self, String> {
        let layout = options.with_request(|request| request.layout_in(names))?;
        let found = |columns: &[Column]| -> Result<Vec<Field>, String> {
            columns.iter().filter_map(|column| column.find(names).transpose()).collect()
        };
        let wanted: &[Column] = if layout.len() == 4 { HEIGHTS } else { &[Z] };
        let heights = if options.is_2d { Vec::new() } else { found(wanted)? };
        let has = |column: &&Column| heights.iter().any(|field| field.name == column.name);
        if let Some(missing) = wanted
            .iter()
            .find(|column| !has(column))
            .filter(|_| options.is_3d || !heights.is_empty())
        {
            return Err(format!(
                "the header has no {} column; to search in the plane, give --2d",
                missing.name
            ));
        }
        let chosen: Vec<Field> = found(layout)?.into_iter().chain(heights).collect();
        let mut measures: Vec<_> = chosen
            .iter()
            .zip(scales(&chosen, names)?)
            .map(|(&field, scale)| Measure { field, scale })
            .collect();
        let mut rivals = Vec::new();
        for (column, &measure) in layout.iter().chain(wanted).zip(&measures) {
            let kin =
                if measure.is_size() { &[RADIUS, DIAMETER] } else { std::slice::from_ref(column) };
            for field in kin
                .iter()
                .flat_map(|column| column.all(names))
                .filter(|field| field.position != measure.field.position)
            {
                // A column in a unit that is no length holds something else.
                if let Ok([_, scale]) = scales(&[chosen[0], field], names).as_deref() {
                    let names = [measure.field, field]
                        .map(|field| names[field.position].text.as_str())
                        .join(" and ");
                    rivals.push(Rival {
                        chosen: measure,
                        other: Measure { field, scale: *scale },
                        names,
                    });
                }
            }
        }
        let heights = measures.split_off(layout.len());
        Ok(Self { planar: measures, heights, id: ID.find(names)?, rivals })
    }

    /// Reads a row's geometry and id.
    #[inline]
    pub fn read(&self, cells: &mut impl Cells, row: &mut Row) -> Result<(), Failure> {
        for (value, measure) in
            row.planar.iter_mut().zip(&self.planar).chain(row.heights.iter_mut().zip(&self.heights))
        {
            *value = measure.read(cells)?;
        }
        self.check(row).map_err(|cause| cells.error(cause))?;
        if let [_, _, size] = self.planar[..] {
            row.planar[2] = size.halved(row.planar[2]);
        }
        self.rivals.iter().try_for_each(|rival| rival.check(cells))?;
        if let Some(field) = self.id {
            row.id.clear();
            row.id.push_str(cells.text(field)?);
            check_decoded(field.name, &row.id).map_err(|cause| cells.error(cause))?;
        }
        Ok(())
    }

    /// The library checks these values too, but it cannot name the line.
    fn check(&self, &Row { planar, heights, .. }: &Row) -> Result<(), String> {
        let in_order = |axis: &str, min: f64, max: f64| {
            if min <= max {
                Ok(())
            } else {
                Err(format!("min_{axis} ({min}) is above max_{axis} ({max})"))
            }
        };
        match self.planar[..] {
            [_, _, size] if planar[2] < 0.0 => {
                Err(format!("{} is negative ({})", size.field.name, planar[2]))
            }
            [_, _, _, _] => in_order("x", planar[0], planar[2])
                .and(in_order("y", planar[1], planar[3]))
                .and(in_order("z", heights[0], heights[1])),
            _ => Ok(()),
        }
    }
}

impl Rival {
    fn check(&self, cells: &mut impl Cells) -> Result<(), Failure> {
        // A column of text is no rival for a number.
        let Ok(other) = self.other.read(cells) else { return Ok(()) };
        let chosen = self.chosen.read(cells)?;
        let (first, second) = (self.chosen.halved(chosen), self.other.halved(other));
        let tolerance = if self.chosen.is_size() { SIZE_TOLERANCE } else { COORDINATE_TOLERANCE };
        if (first - second).abs() <= tolerance * first.abs().max(second.abs()) {
            return Ok(());
        }
        Err(cells.error(format!(
            "{} disagree ({chosen} and {other}); choose one with --columns",
            self.names
        )))
    }
}
