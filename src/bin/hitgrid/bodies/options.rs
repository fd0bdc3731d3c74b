//! The options that say how to read a file of bodies, which `pairs` and `bench` share.

use std::ops::Range;

use encoding_rs::Encoding;
use hitgrid::MAX_COORDINATE;

use super::cell::Periods;
use super::schema::{self, BOX, CIRCLE, CIRCLE_BY_DIAMETER, POINT};
use crate::failure::{Failure, quoted, warn};
use crate::table::{Name, Request};

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Reading the file")]
pub struct Options {
    /// Give every body this radius
    #[arg(long, value_name = "R", allow_negative_numbers = true, value_parser = radius)]
    pub radius: Option<f64>,
    /// Take the rows as points, and pair those less than this far apart
    #[arg(long, value_name = "D", conflicts_with = "radius", allow_negative_numbers = true, value_parser = distance)]
    pub within: Option<f64>,
    /// Search in space, with z [default: in a dump, an XYZ file or an array, unless z never varies]
    #[arg(long = "3d")]
    pub is_3d: bool,
    /// Search in the plane, and ignore z
    #[arg(long = "2d", conflicts_with = "is_3d")]
    pub is_2d: bool,
    /// Wrap space around in these ranges, with a third in 3D; - leaves an axis open, and none all of them
    /// [default: the file's own cell]
    #[arg(long, value_name = "X0:X1,Y0:Y1", allow_hyphen_values = true, value_parser = wrap)]
    pub wrap: Option<WrapOption>,
    /// Name the file's columns in order, such as id,frame,x,y,-; - skips one
    #[arg(long, value_name = "A,B,C", allow_hyphen_values = true, value_delimiter = ',')]
    pub columns: Vec<String>,
    /// The encoding of a text file with no byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = crate::input::encoding)]
    pub encoding: Option<&'static Encoding>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WrapOption {
    pub periods: Periods,
    /// How many were given: two, three or none.
    pub ranges: usize,
}

impl Options {
    /// Refuses options that do not go together.
    pub fn check(&self) -> Result<(), Failure> {
        match self.wrap.as_ref().map(|wrap| wrap.ranges) {
            Some(2) if self.is_3d => {
                Err("with --3d, --wrap takes three ranges; - leaves an axis open".into())
            }
            Some(3) if self.is_2d => Err("with --2d, --wrap takes two ranges".into()),
            _ => self.names().map_or(Ok(()), |names| {
                names.iter().try_for_each(check_name)?;
                self.with_request(|request| request.layout_in(&names).map(drop))
            }),
        }
        .map_err(Failure::Usage)
    }

    /// The names of `--columns`.
    pub fn names(&self) -> Option<Vec<Name>> {
        (!self.columns.is_empty())
            .then(|| self.columns.iter().map(|name| Name::new(name.trim())).collect())
    }

    /// Calls a function with the columns that a file must have.
    pub fn with_request<T>(&self, call: impl FnOnce(Request) -> T) -> T {
        let given = self.names();
        let (names, advice) = (
            given.as_deref(),
            if given.is_some() { "" } else { "; for other names or no header, give --columns" },
        );
        if self.radius.or(self.within).is_some() {
            return call(Request { layouts: &[POINT], fallbacks: &[], names, advice });
        }
        let advice = &format!("; without radii, give --radius or --within{advice}");
        call(Request { layouts: &[CIRCLE, BOX], fallbacks: &[CIRCLE_BY_DIAMETER], names, advice })
    }
}

/// Refuses a name that looks like a known one misspelled, whose column would be skipped.
fn check_name(name: &Name) -> Result<(), String> {
    /// Shorter names, such as `vx`, differ by a letter from known ones on purpose.
    const LEAST_LETTERS: usize = 4;
    if matches!(name.text.as_str(), "-" | "")
        || schema::all().any(|column| !column.positions(std::slice::from_ref(name)).is_empty())
    {
        return Ok(());
    }
    let (text, lower) = (quoted(&name.text), name.text.to_lowercase());
    match schema::all().find(|column| {
        column.name.len() >= LEAST_LETTERS && strsim::osa_distance(column.name, &lower) == 1
    }) {
        Some(column) => Err(format!(
            "--columns: {text} is not a known name; write {}, or - to skip the column",
            column.name
        )),
        None => {
            warn(format_args!("--columns: {text} is not a known name, so its column is skipped"));
            Ok(())
        }
    }
}

fn coordinate(text: &str) -> Result<f64, String> {
    let value = text.trim().parse().ok().filter(|value: &f64| value.abs() <= MAX_COORDINATE.into());
    value.ok_or_else(|| format!("expected a number within ±{MAX_COORDINATE:e}, such as 0.5"))
}

fn radius(text: &str) -> Result<f64, String> {
    Some(coordinate(text)?).filter(|&value| value >= 0.0).ok_or("it cannot be negative".into())
}

fn distance(text: &str) -> Result<f64, String> {
    Some(coordinate(text)?).filter(|&value| value > 0.0).ok_or("it must be above 0".into())
}

fn wrap(text: &str) -> Result<WrapOption, String> {
    if text.eq_ignore_ascii_case("none") {
        return Ok(WrapOption { periods: Periods::default(), ranges: 0 });
    }
    let ranges = text.split(',').map(period).collect::<Result<Vec<_>, _>>()?;
    if !(2..=3).contains(&ranges.len()) {
        return Err("expected two ranges, or three in 3D, or none; - leaves an axis open".into());
    }
    Ok(WrapOption {
        periods: std::array::from_fn(|axis| ranges.get(axis).cloned().flatten()),
        ranges: ranges.len(),
    })
}

fn period(text: &str) -> Result<Option<Range<f64>>, String> {
    if text.trim() == "-" {
        return Ok(None);
    }
    let (start, end) = text.split_once(':').ok_or("expected a range such as 0:30, or -")?;
    let range = coordinate(start)?..coordinate(end)?;
    if range.is_empty() { Err("its end must be above its start".into()) } else { Ok(Some(range)) }
}
