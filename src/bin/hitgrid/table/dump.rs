//! LAMMPS's text dumps, in which `ITEM:` lines give each step its number, its box and its header.

use std::collections::BTreeSet;
use std::ops::Range;

use super::header::{Header, Line};
use super::lines::Lines;
use super::names::Name;
use super::record::Records;
use super::width::WidthRule;
use crate::failure::{Failure, quoted};

/// What follows `x`, `y` or `z` in the name of a coordinate, best first: `u` is for unwrapped, and
/// `s` for scaled to run from 0 to 1 across the box.
const SUFFIXES: [&str; 4] = ["", "u", "s", "su"];

/// A simulation box, which may be tilted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SimulationBox {
    origin: [f64; 3],
    edges: [[f64; 3]; 3],
    periodic: [bool; 3],
}

impl SimulationBox {
    /// Reads the three lines below `ITEM: BOX BOUNDS`, which is followed by `words`.
    fn read(words: &[&str], rows: &mut Records) -> Result<Self, Failure> {
        let (width, boundaries) = match words {
            ["abc", "origin", rest @ ..] => (4, rest),
            ["xy", "xz", "yz", rest @ ..] => (3, rest),
            _ => (2, words),
        };
        let mut lines = [[0.0; 4]; 3];
        for line in &mut lines {
            line[..width].copy_from_slice(&values(rows, width, "the box")?);
        }
        if !lines.as_flattened().iter().all(|value: &f64| value.is_finite()) {
            return Err(rows.error("the box is not finite"));
        }
        let periodic = [0, 1, 2].map(|axis| boundaries.get(axis) == Some(&"pp"));
        if width == 4 {
            let (origin, edges) = (lines.map(|line| line[3]), lines.map(|[x, y, z, _]| [x, y, z]));
            return Ok(Self { origin, edges, periodic });
        }
        // For a tilted box, the file gives the axis-aligned bounds around it, so take off the tilt.
        let [xy, xz, yz] = lines.map(|line| line[2]);
        let tilts = [[xy, xz], [yz, 0.0], [0.0; 2]];
        let origin = [0, 1, 2]
            .map(|axis| lines[axis][0] - tilts[axis].map(|it| it.min(0.0)).iter().sum::<f64>());
        let [x, y, z] = [0, 1, 2].map(|axis| {
            lines[axis][1] - lines[axis][0] - tilts[axis][0].abs() - tilts[axis][1].abs()
        });
        Ok(Self { origin, edges: [[x, 0.0, 0.0], [xy, y, 0.0], [xz, yz, z]], periodic })
    }

    /// The range that an axis wraps around in, if it does.
    pub fn period(&self, axis: usize) -> Option<Range<f64>> {
        self.periodic[axis].then(|| self.origin[axis]..self.origin[axis] + self.edges[axis][axis])
    }

    fn is_tilted(&self) -> bool {
        (0..3).any(|edge| {
            self.periodic[edge] && (0..3).any(|axis| axis != edge && self.edges[edge][axis] != 0.0)
        })
    }
}

/// The parser's state within a dump: the current step, its box and its columns.
#[derive(Debug, Default)]
pub struct Dump {
    pub step: i64,
    pub bounds: Option<SimulationBox>,
    /// Whether, in any step, the periodic axes are tilted or differ from the step before.
    pub has_irregular_period: bool,
    /// The column names, as the first step gives them.
    names: Vec<String>,
    /// For x, y and z, the position of the column that is read, if it is scaled.
    scaled: [Option<usize>; 3],
    steps: BTreeSet<i64>,
    /// Whether `step` was given since the last atoms.
    step_is_new: bool,
    /// What `NUMBER OF ATOMS` says, and its line.
    declared: Option<(usize, u64)>,
    /// The number of rows so far under `ITEM: ATOMS`, or `None` under any other item.
    atoms: Option<usize>,
}

impl Dump {
    /// If the file is a dump, returns its parser and header. In the header, the preferred
    /// coordinate columns are renamed to `x`, `y` and `z`.
    pub fn open(
        file: &Lines,
        lines: &[Line],
        given: Option<&[Name]>,
    ) -> Result<Option<(Self, Header)>, Failure> {
        let Some(&(first, _)) = lines.first().filter(|(_, text)| text.starts_with("ITEM: ")) else {
            return Ok(None);
        };
        let found =
            lines.iter().find_map(|&(line, text)| Some((line, text.strip_prefix("ITEM: ATOMS")?)));
        let (line, text) =
            found.ok_or_else(|| file.error(first, "this LAMMPS dump has no ITEM: ATOMS line"))?;
        let own = Records::split(text, ' ');
        let mut names =
            given.map_or_else(|| own.iter().map(|name| Name::new(name)).collect(), <[_]>::to_vec);
        let mut scaled = [None; 3];
        for (axis, letter) in ["x", "y", "z"].into_iter().enumerate() {
            let named = |suffix| {
                names.iter().position(|name| name.text.strip_prefix(letter) == Some(suffix))
            };
            if let Some(at) = SUFFIXES.into_iter().find_map(named) {
                // Go by the column's name in the file, so that `--columns` cannot hide the scaling.
                let suffix = own.get(at).and_then(|name| name.strip_prefix(letter));
                scaled[axis] = matches!(suffix, Some("s" | "su")).then_some(at);
                names[at] = Name::new(letter);
            }
        }
        let header = Header { lines_above: 0, ..Header::new(line, ' ', names, WidthRule::Exact) };
        Ok(Some((Self { names: own, scaled, ..Self::default() }, header)))
    }

    /// Takes in the current row, and says whether it is an atom.
    pub fn take(&mut self, rows: &mut Records) -> Result<bool, Failure> {
        if rows.field(0) != "ITEM:" {
            self.atoms = self.atoms.map(|atoms| atoms + 1);
            return Ok(self.atoms.is_some());
        }
        self.end_atoms(rows)?;
        let words: Vec<String> = rows.fields().skip(1).map(String::from).collect();
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["TIMESTEP"] => {
                (self.step, self.step_is_new) = (values(rows, 1, "the step")?[0], true);
                if !self.steps.insert(self.step) {
                    return Err(rows.error(format_args!("step {} is repeated", self.step)));
                }
            }
            ["NUMBER", "OF", "ATOMS"] => {
                self.declared = Some((values(rows, 1, "the number of atoms")?[0], rows.line()));
            }
            ["BOX", "BOUNDS", ref rest @ ..] => {
                let new = SimulationBox::read(rest, rows)?;
                let differs =
                    |old: SimulationBox| (0..3).any(|axis| old.period(axis) != new.period(axis));
                self.has_irregular_period |= new.is_tilted() || self.bounds.is_some_and(differs);
                self.bounds = Some(new);
            }
            ["ATOMS", ref names @ ..] => {
                if names != self.names {
                    return Err(rows.error("the columns differ from those of the first step"));
                }
                if !std::mem::take(&mut self.step_is_new) {
                    return Err(rows.error("these atoms have no ITEM: TIMESTEP"));
                }
                self.atoms = Some(0);
            }
            _ => {}
        }
        Ok(false)
    }

    /// Refuses a step that was cut short, as by a simulation that is still running.
    fn end_atoms(&mut self, rows: &Records) -> Result<(), Failure> {
        match (self.atoms.take(), self.declared) {
            (Some(found), Some((declared, line))) if found != declared => {
                let cause =
                    format!("step {} should have {declared} atoms, but has {found}", self.step);
                Err(Failure::at_line(rows.file(), line, cause))
            }
            _ => Ok(()),
        }
    }

    /// Checks the last step, once the file has ended.
    pub fn finish(&mut self, rows: &Records) -> Result<(), Failure> {
        if self.step_is_new {
            return Err(
                rows.error(format_args!("the file ends before the atoms of step {}", self.step))
            );
        }
        self.end_atoms(rows)
    }

    /// The axis of the column at this position, if it is scaled.
    pub fn scaled_axis(&self, position: usize) -> Option<usize> {
        self.scaled.iter().position(|&scaled| scaled == Some(position))
    }

    /// The current row's coordinate on a scaled axis.
    pub fn unscaled(&self, axis: usize, row: &Records) -> Result<f64, Failure> {
        let bounds =
            self.bounds.ok_or_else(|| row.error("scaled coordinates need ITEM: BOX BOUNDS"))?;
        let mut coordinate = bounds.origin[axis];
        for (edge, position) in
            bounds.edges.iter().zip(self.scaled).filter(|(edge, _)| edge[axis] != 0.0)
        {
            let text = row.field(position.ok_or_else(|| {
                row.error("in a tilted box, scaled coordinates need all of xs, ys and zs")
            })?);
            let share = text.parse().ok().filter(|share: &f64| share.is_finite());
            coordinate += edge[axis]
                * share.ok_or_else(|| {
                    row.error(format_args!("{} is not a finite number", quoted(text)))
                })?;
        }
        Ok(coordinate)
    }
}

/// The values on the next line.
fn values<T: std::str::FromStr>(
    rows: &mut Records,
    count: usize,
    what: &str,
) -> Result<Vec<T>, Failure> {
    if !rows.advance()? {
        return Err(rows.error(format_args!("the file ends before {what}")));
    }
    let values: Option<Vec<T>> = rows.fields().map(|field| field.parse().ok()).collect();
    values.filter(|values| values.len() == count).ok_or_else(|| {
        let found = quoted(&rows.fields().collect::<Vec<_>>().join(" "));
        rows.error(format_args!("expected {what}, but found {found}"))
    })
}
