//! Units of length.

use super::names::{Field, Name};
use crate::failure::quoted;
use crate::input::check_decoded;

/// The spellings of each unit, and its length in femtometers, which `f64` holds exactly.
const UNITS: [(&str, Option<f64>); 17] = [
    ("km kilometer kilometre", Some(1e18)),
    ("m meter metre", Some(1e15)),
    ("dm decimeter decimetre", Some(1e14)),
    ("cm centimeter centimetre", Some(1e13)),
    ("mm millimeter millimetre", Some(1e12)),
    ("um µm μm micron micrometer micrometre", Some(1e9)),
    ("nm nanometer nanometre", Some(1e6)),
    ("å angstrom ångström", Some(1e5)),
    ("pm picometer picometre", Some(1e3)),
    ("in inch inches", Some(254e11)),
    ("ft foot feet", Some(3048e11)),
    ("mi mile", Some(1_609_344e12)),
    ("px pix pixel", None),
    ("deg degree °", None),
    ("sigma σ", None),
    ("au a.u.", None),
    ("pc parsec", None),
];

/// The row of [`UNITS`] that has this spelling, or its plural.
fn known(unit: &str) -> Option<usize> {
    let lower = unit.to_lowercase();
    // Short words that end in s, such as ms, are units of time.
    let singular =
        lower.strip_suffix('s').filter(|word| word.chars().count() > 2).unwrap_or(&lower);
    UNITS
        .iter()
        .position(|(spellings, _)| spellings.split(' ').any(|it| it == lower || it == singular))
}

pub fn is_convertible(unit: &str) -> bool {
    known(unit).is_some_and(|row| UNITS[row].1.is_some())
}

/// Whether a field is a unit of length. If any word counted as a unit, a first row of bad values
/// would be skipped silently.
pub fn is_length_unit(field: &str) -> bool {
    let in_brackets = field.starts_with(['(', '['])
        && field.ends_with([')', ']'])
        && !field.contains(char::is_numeric);
    // The last two are µm and Å in an encoding that was not named.
    in_brackets
        || known(field).is_some()
        || ["kpc", "mpc", "\u{FFFD}m", "\u{FFFD}"].contains(&field.to_lowercase().as_str())
}

/// From one unit to another. Multiplying and then dividing makes 5 mm the same number as 0.005 m.
#[derive(Clone, Copy, Debug)]
pub struct Scale(Option<[f64; 2]>);

impl Scale {
    #[inline]
    pub fn apply(self, value: f64) -> f64 {
        self.0.map_or(
            value,
            |[from, to]| if from > to { value * (from / to) } else { value / (to / from) },
        )
    }
}

/// For each field, the scale to the unit of the first. If only one unit is named, all fields have it.
pub fn scales(fields: &[Field], names: &[Name]) -> Result<Vec<Scale>, String> {
    let unit = |field: &Field| names[field.position].unit.as_str();
    let is_same =
        |a: &str, b: &str| a.eq_ignore_ascii_case(b) || known(a).is_some() && known(a) == known(b);
    let mut named = fields.iter().filter(|field| !unit(field).is_empty());
    let first = named.next();
    let Some((first, other)) = first
        .and_then(|first| Some((first, named.find(|other| !is_same(unit(first), unit(other)))?)))
    else {
        return Ok(vec![Scale(None); fields.len()]);
    };
    let length = |field: &Field| {
        check_decoded(&format!("the unit of {}", field.name), unit(field))?;
        known(unit(field)).and_then(|row| UNITS[row].1).ok_or_else(|| {
            let [own, theirs] = [first, other].map(|field| quoted(unit(field)));
            format!(
                "{} is in {own} but {} is in {theirs}, and the unit of {} is not a known length; save the file in one \
                 unit, or name the columns with --columns, as in x[m],y[m],radius[mm]",
                first.name, other.name, field.name
            )
        })
    };
    fields.iter().map(|field| Ok(Scale(Some([length(field)?, length(&fields[0])?])))).collect()
}
