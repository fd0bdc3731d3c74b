//! LAMMPS's text dumps, in which `ITEM:` lines give each step its number, its box and its header.

use std::array::from_fn;
use std::collections::BTreeSet;
use std::str::FromStr;

use super::words::Words;
use super::{Contents, Framing, Row, RowReader};
use crate::bodies::cell::{Cell, Vector, dot};
use crate::bodies::fields::{Cells, Fields};
use crate::bodies::frames::FrameNumber;
use crate::bodies::options::Options;
use crate::failure::Failure;
use crate::input::Lines;
use crate::table::{Field, Name};

const AXES: [&str; 3] = ["x", "y", "z"];
/// What follows `x`, `y` or `z` in the name of a coordinate, best first: `u` is for unwrapped, and
/// `s` for scaled to run from 0 to 1 across the box.
const SUFFIXES: [&str; 4] = ["", "u", "s", "su"];
/// How far an atom may move between two copies of a step, relative to its coordinates. A dump has six digits.
const COPY_TOLERANCE: f64 = 1e-4;

pub fn is_dump(lines: &Lines) -> bool {
    lines
        .ahead()
        .find(|line| !line.trim().is_empty())
        .is_some_and(|line| line.trim_start().starts_with("ITEM: "))
}

/// A simulation box, which may be tilted.
#[derive(Clone, Copy, Debug)]
struct SimulationBox {
    origin: Vector,
    edges: [Vector; 3],
    cell: Cell,
}

impl SimulationBox {
    /// Reads the three lines below `ITEM: BOX BOUNDS`, which is followed by `heading`.
    fn read(heading: &[&str], words: &mut Words, is_overridden: bool) -> Result<Self, Failure> {
        let (width, boundaries) = match heading {
            ["abc", "origin", rest @ ..] => (4, rest),
            ["xy", "xz", "yz", rest @ ..] => (3, rest),
            _ => (2, heading),
        };
        let is_flag = |flag: &&str| {
            *flag == "pp" || flag.len() == 2 && flag.chars().all(|side| "fsm".contains(side))
        };
        if !(boundaries.len() == 3 && boundaries.iter().all(is_flag) || is_overridden) {
            return Err(words.refusal(
                "the box does not say which axes are periodic; give --wrap, or --wrap none",
            ));
        }
        let mut lines = [[0.0; 4]; 3];
        for line in &mut lines {
            line[..width].copy_from_slice(&values(words, width, "the box")?);
        }
        if !lines.as_flattened().iter().all(|value: &f64| value.is_finite()) {
            return Err(words.refusal("the box is not finite"));
        }
        let (origin, edges) = if width == 4 {
            (lines.map(|line| line[3]), lines.map(|[x, y, z, _]| [x, y, z]))
        } else {
            // For a tilted box, the file gives the axis-aligned bounds around it, so take off the tilt.
            let [xy, xz, yz] = lines.map(|line| line[2]);
            let tilts = [[xy, xz], [yz, 0.0], [0.0; 2]];
            let origin = from_fn(|axis| {
                lines[axis][0] - tilts[axis].map(|it| it.min(0.0)).iter().sum::<f64>()
            });
            let [x, y, z] = from_fn(|axis| {
                lines[axis][1] - lines[axis][0] - tilts[axis][0].abs() - tilts[axis][1].abs()
            });
            (origin, [[x, 0.0, 0.0], [xy, y, 0.0], [xz, yz, z]])
        };
        let cell = Cell::new(origin, edges, from_fn(|axis| boundaries.get(axis) == Some(&"pp")));
        Ok(Self { origin, edges, cell: cell.map_err(|error| words.refusal(error))? })
    }
}

/// The values on the next line.
fn values<T: FromStr>(words: &mut Words, count: usize, what: &str) -> Result<Vec<T>, Failure> {
    if words.advance()? {
        words.values(count, what)
    } else {
        Err(words.refusal(format_args!("the file ends before {what}")))
    }
}

/// What the `ITEM:` lines above some atoms say.
#[derive(Default)]
struct Step {
    number: i64,
    line: u64,
    /// What `NUMBER OF ATOMS` says, and its line.
    declared: Option<(usize, u64)>,
    bounds: Option<SimulationBox>,
    names: Vec<String>,
}

impl Step {
    /// Reads from the current line to `ITEM: ATOMS`.
    fn read(words: &mut Words, is_overridden: bool) -> Result<Self, Failure> {
        let mut step = Self::default();
        loop {
            let line = words.line.clone();
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["ITEM:", "TIMESTEP"] => {
                    (step.number, step.line) =
                        (values(words, 1, "the step")?[0], words.lines.number)
                }
                ["ITEM:", "NUMBER", "OF", "ATOMS"] => {
                    step.declared =
                        Some((values(words, 1, "the number of atoms")?[0], words.lines.number));
                }
                ["ITEM:", "BOX", "BOUNDS", ref rest @ ..] => {
                    step.bounds = Some(SimulationBox::read(rest, words, is_overridden)?)
                }
                ["ITEM:", "ATOMS", ..] if step.line == 0 => {
                    return Err(words.refusal("these atoms have no ITEM: TIMESTEP"));
                }
                ["ITEM:", "ATOMS", ref names @ ..] => {
                    return Ok(Self {
                        names: names.iter().map(|&name| name.into()).collect(),
                        ..step
                    });
                }
                _ => {}
            }
            if !words.advance()? {
                let cause = format_args!(
                    "the file ends before the atoms of step {}: it has no ITEM: ATOMS line",
                    step.number
                );
                return Err(words.refusal(cause));
            }
        }
    }
}

/// The axis and the suffix of a coordinate's name.
fn coordinate(name: &str) -> Option<(usize, &str)> {
    (0..3).find_map(|axis| {
        Some((axis, name.strip_prefix(AXES[axis]).filter(|suffix| SUFFIXES.contains(suffix))?))
    })
}

/// The current line, with its scaled coordinates placed in the box.
struct Atom<'a> {
    words: &'a mut Words,
    bounds: &'a Option<SimulationBox>,
    /// The position of each axis's scaled column, for `s` and for `su`.
    scaled: &'a [[Option<usize>; 3]; 2],
}

impl Cells for Atom<'_> {
    #[inline]
    fn number(&mut self, field: Field) -> Result<f64, Failure> {
        let Some(at) = self
            .scaled
            .as_flattened()
            .iter()
            .position(|&position| position == Some(field.position))
        else {
            return self.words.number(field);
        };
        let bounds = self
            .bounds
            .ok_or_else(|| self.words.refusal("scaled coordinates need ITEM: BOX BOUNDS"))?;
        let (positions, axis) = (self.scaled[at / 3], at % 3);
        let mut coordinate = bounds.origin[axis];
        for (edge, position) in
            bounds.edges.iter().zip(positions).filter(|(edge, _)| edge[axis] != 0.0)
        {
            let missing = || {
                self.words.refusal("in a tilted box, scaled coordinates need all of xs, ys and zs")
            };
            let position = position.ok_or_else(missing)?;
            coordinate += edge[axis] * self.words.number(Field { position, ..field })?;
        }
        Ok(coordinate)
    }

    fn text(&mut self, field: Field) -> Result<&str, Failure> {
        self.words.text(field)
    }

    fn error(&self, cause: String) -> Failure {
        self.words.refusal(cause)
    }
}

pub struct Dump {
    words: Words,
    fields: Fields,
    width: usize,
    scaled: [[Option<usize>; 3]; 2],
    /// The file's axes that are read as x, y and z.
    axes: [usize; 3],
    is_overridden: bool,
    /// Whether some coordinates are wrapped and others not. In a tilted box, they are then of different images.
    mixes_images: bool,
    step: Step,
    numbers: BTreeSet<i64>,
    /// The ids and positions of this step's atoms so far.
    atoms: Vec<(i64, Vector)>,
    /// Those of the step before, if this one has the same number. A run that is continued writes its first
    /// step again.
    first_copy: Option<Vec<(i64, Vector)>>,
}

impl Dump {
    pub fn open(lines: Lines, options: &Options) -> Result<Self, Failure> {
        let (mut words, is_overridden) = (Words::new(lines), options.wrap.is_some());
        words.advance()?;
        let step = Step::read(&mut words, is_overridden)?;
        let mut names = options
            .names()
            .unwrap_or_else(|| step.names.iter().map(|name| Name::new(name)).collect());
        // The file's own names tell the axis and the scaling, so that `--columns` cannot hide them.
        let (mut axes, mut are_unwrapped) = ([None; 3], BTreeSet::new());
        for axis in 0..3 {
            let named = |suffix| {
                names.iter().position(|name| coordinate(&name.text) == Some((axis, suffix)))
            };
            if let Some(at) = SUFFIXES.into_iter().find_map(named) {
                names[at] = Name::new(AXES[axis]);
                are_unwrapped.extend(
                    step.names
                        .get(at)
                        .and_then(|name| coordinate(name))
                        .map(|(_, suffix)| suffix.ends_with('u')),
                );
                let own = step
                    .names
                    .get(at)
                    .and_then(|name| coordinate(name))
                    .map_or(axis, |(own, _)| own);
                axes[axis] = Some(own).filter(|own| !axes.contains(&Some(*own)));
            }
        }
        let mut unused = (0..3).filter(|axis| !axes.contains(&Some(*axis)));
        let axes = axes.map(|axis| axis.or_else(|| unused.next()).unwrap_or_default());
        let scaled = ["s", "su"].map(|suffix| {
            from_fn(|axis| {
                step.names.iter().position(|name| coordinate(name) == Some((axis, suffix)))
            })
        });
        let fields = Fields::of(&names, options).map_err(|cause| words.refusal(cause))?;
        let (width, numbers) = (names.len(), BTreeSet::from([step.number]));
        Ok(Self {
            words,
            fields,
            width,
            scaled,
            axes,
            is_overridden,
            mixes_images: are_unwrapped.len() > 1,
            step,
            numbers,
            atoms: Vec::new(),
            first_copy: None,
        })
    }

    fn next_step(&mut self) -> Result<(), Failure> {
        let step = Step::read(&mut self.words, self.is_overridden)?;
        if step.names != self.step.names {
            return Err(self.words.refusal("the columns differ from those of the first step"));
        }
        self.first_copy = (step.number == self.step.number).then(|| self.atoms.clone());
        self.atoms.clear();
        self.step = step;
        if self.first_copy.is_none() && !self.numbers.insert(self.step.number) {
            return Err(self.repeated("; give each run a file of its own"));
        }
        Ok(())
    }

    fn repeated(&self, how: &str) -> Failure {
        self.words
            .lines
            .error(self.step.line, format_args!("step {} is repeated{how}", self.step.number))
    }

    /// Refuses a step that was cut short, as by a simulation that is still running, and a copy that differs.
    fn end_step(&mut self) -> Result<(), Failure> {
        let (found, cell) = (self.atoms.len(), self.cell());
        if self.mixes_images && cell.periods().is_none() {
            let cause = "in a tilted box, the coordinates must be all wrapped or all unwrapped; choose them with --columns";
            return Err(self.words.lines.error(self.step.line, cause));
        }
        if let Some((declared, line)) =
            self.step.declared.filter(|&(declared, _)| declared != found)
        {
            let cause =
                format!("step {} should have {declared} atoms, but has {found}", self.step.number);
            return Err(self.words.lines.error(line, cause));
        }
        let Some(mut first) = self.first_copy.take() else { return Ok(()) };
        // Between the copies, LAMMPS may sort the atoms and wrap them into the box.
        first.sort_by_key(|&(id, _)| id);
        self.atoms.sort_by_key(|&(id, _)| id);
        let is_same = |(&(id, before), &(other, after)): (&(i64, Vector), &(i64, Vector))| {
            let moved = cell.shortened(from_fn(|axis| after[axis] - before[axis]));
            id == other
                && dot(moved, moved)
                    <= COPY_TOLERANCE.powi(2) * dot(before, before).max(dot(after, after))
        };
        if first.len() == found
            && (self.fields.id.is_none() || first.iter().zip(&self.atoms).all(is_same))
        {
            return Ok(());
        }
        Err(self.repeated(" with other atoms or positions; give each run a file of its own"))
    }
}

impl RowReader for Dump {
    fn contents(&self) -> Contents {
        Contents::new(&self.words.lines.name, &self.fields, Framing::Whole)
    }

    fn advance(&mut self, row: &mut Row) -> Result<bool, Failure> {
        while self.words.advance()? {
            if self.words.word(0) == "ITEM:" {
                self.end_step()?;
                self.next_step()?;
                continue;
            }
            if self.words.len() != self.width {
                let cause = format_args!(
                    "the header has {} fields and this row has {}",
                    self.width,
                    self.words.len()
                );
                return Err(self.words.refusal(cause));
            }
            if self.words.lines.was_cut_short() {
                let cause = "the file ends in the middle of a line, so its last number may be cut short; if it is \
                             whole, add a line end";
                return Err(self.words.refusal(cause));
            }
            self.fields.read(
                &mut Atom {
                    words: &mut self.words,
                    bounds: &self.step.bounds,
                    scaled: &self.scaled,
                },
                row,
            )?;
            self.atoms.push((
                row.id.parse().unwrap_or_default(),
                [row.planar[0], row.planar[1], row.heights[0]],
            ));
            if self.first_copy.is_none() {
                (row.frame, row.line) =
                    (FrameNumber::Whole(self.step.number), self.words.lines.number);
                return Ok(true);
            }
        }
        self.end_step().map(|()| false)
    }

    fn cell(&self) -> Cell {
        self.step.bounds.map_or_else(Cell::default, |bounds| bounds.cell.permuted(self.axes))
    }
}
