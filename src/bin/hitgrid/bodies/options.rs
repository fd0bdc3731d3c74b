//! The options that say how to read a file of bodies, which `pairs` and `bench` share.

use std::ops::Range;

use hitgrid::MAX_COORDINATE;

use crate::failure::Failure;

/// For each axis, the range that it wraps around in. An open axis has none.
pub type Periods = [Option<Range<f64>>; 3];

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Reading the file")]
pub struct Options {
    /// Give every body this radius
    #[arg(long, value_name = "R", allow_negative_numbers = true, value_parser = radius)]
    pub radius: Option<f64>,
    /// Take the rows as points, and pair those less than this far apart
    #[arg(long, value_name = "D", conflicts_with = "radius", allow_negative_numbers = true, value_parser = distance)]
    pub within: Option<f64>,
    /// Read z too; needs --within
    #[arg(long = "3d")]
    pub is_3d: bool,
    /// Wrap space around in these ranges, with a third for --3d; - leaves an axis open
    #[arg(long, value_name = "X0:X1,Y0:Y1", allow_hyphen_values = true, value_delimiter = ',', value_parser = period)]
    pub wrap: Vec<Period>,
    /// Name the file's columns in order, such as id,frame,x,y,-; - skips one
    #[arg(long, value_name = "A,B,C", allow_hyphen_values = true, value_delimiter = ',')]
    pub columns: Vec<String>,
}

/// One axis of `--wrap`.
#[derive(Clone, Debug, PartialEq)]
pub struct Period(Option<Range<f64>>);

impl Options {
    pub fn dimensions(&self) -> usize {
        if self.is_3d { 3 } else { 2 }
    }

    /// Refuses options that do not go together.
    pub fn check(&self) -> Result<(), Failure> {
        let is_short = |range: &Range<f64>| self.within > Some((range.end - range.start) / 2.0);
        let cause = match (self.is_3d, self.wrap.len()) {
            (true, _) if self.within.is_none() => {
                "--3d needs --within: only points have three dimensions"
            }
            _ if self.periods().iter().flatten().any(is_short) => {
                "--within can be at most half of each range of --wrap"
            }
            (_, 0) | (false, 2) | (true, 3) => return Ok(()),
            (false, _) => "--wrap takes two ranges, or three with --3d; - leaves an axis open",
            (true, _) => "with --3d, --wrap takes three ranges; - leaves an axis open",
        };
        Err(Failure::Usage(cause.into()))
    }

    pub fn periods(&self) -> Periods {
        [0, 1, 2].map(|axis| self.wrap.get(axis).and_then(|Period(range)| range.clone()))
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

fn period(text: &str) -> Result<Period, String> {
    if text.trim() == "-" {
        return Ok(Period(None));
    }
    let (start, end) = text.split_once(':').ok_or("expected a range such as 0:30, or -")?;
    let range = coordinate(start)?..coordinate(end)?;
    if range.is_empty() {
        Err("its end must be above its start".into())
    } else {
        Ok(Period(Some(range)))
    }
}
