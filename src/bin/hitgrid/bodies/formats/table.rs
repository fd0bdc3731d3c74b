//! A table with a row for each body.

use super::time::Time;
use super::{Contents, Framing, Row, RowReader};
use crate::bodies::fields::{Cells, Fields};
use crate::bodies::frames::FrameNumber;
use crate::bodies::options::Options;
use crate::bodies::schema::{FRAME, TIME};
use crate::failure::{Failure, quoted};
use crate::input::{Input, Lines};
use crate::table::{Field, Numbers, Table, looks_numeric};

/// The labels of the rows that a spreadsheet or ImageJ puts below a table.
const TOTALS: [&str; 4] = ["total", "totals", "grand total", "sum"];
/// These count only below rows that are labeled by numbers, since a body may be called Max.
const STATISTICS: [&str; 6] = ["mean", "average", "median", "sd", "min", "max"];

impl Cells for Table {
    #[inline]
    fn number(&mut self, field: Field) -> Result<f64, Failure> {
        Table::number(self, field)
    }

    fn text(&mut self, field: Field) -> Result<&str, Failure> {
        Table::text(self, field)
    }

    /// Reports an ambiguous number first, since a misread thousands separator may have caused the error.
    fn error(&self, cause: String) -> Failure {
        self.check_numbers().err().unwrap_or_else(|| Table::error(self, cause))
    }
}

/// A column, and its text in the last row.
struct Watched {
    field: Field,
    last: Option<String>,
}

impl Watched {
    fn new(field: Field) -> Self {
        Self { field, last: None }
    }

    /// Whether the value differs from that in the last row.
    #[inline]
    fn changes(&mut self, table: &Table) -> bool {
        let text = table.record.field(self.field.position);
        if self.last.as_deref() == Some(text) {
            return false;
        }
        let value = Numbers::parse_alone(text);
        self.last
            .replace(text.into())
            .is_some_and(|last| value.is_none() || value != Numbers::parse_alone(&last))
    }
}

pub struct TableRows {
    table: Table,
    fields: Fields,
    /// The column that gives the frame, and then its rivals.
    frames: Vec<Watched>,
    /// Heights that are not read, and so must not vary.
    levels: Vec<Watched>,
    /// Whether the first row, which was read to pass the units, is yet to be given.
    has_first_row: bool,
    /// Whether there have been rows, and all their ids, or else first fields, were numbers.
    has_numeric_labels: Option<bool>,
    /// What to say if the last row turns out to be the last.
    totals: Option<Failure>,
}

impl TableRows {
    pub fn open(
        input: &Input,
        lines: Lines,
        options: &Options,
        time: &mut Time,
    ) -> Result<Self, Failure> {
        if let Some(format) = other_format(&lines) {
            return Err(Failure::in_file(
                &input.name,
                format_args!("this is {format}; convert it to extended XYZ"),
            ));
        }
        let open = |lines| options.with_request(|request| Table::open(lines, request));
        let mut table = open(lines)?;
        let has_frames = table.find(&FRAME)?.is_some();
        if *time == Time::Undecided {
            *time = Time::Ignored;
            if !has_frames && TIME.all(table.names()).next().is_some() {
                *time = Time::of(table)?;
                table = open(input.lines()?)?;
            }
        }
        let column = if *time == Time::Frame { &TIME } else { &FRAME };
        let first = table.find(column)?;
        let rivals = column
            .all(table.names())
            .filter(|field| Some(field.position) != first.map(|first| first.position));
        let frames = first.into_iter().chain(rivals).map(Watched::new).collect();
        let has_first_row = table.next_row()?;
        let mut fields =
            Fields::of(table.names(), options).map_err(|cause| table.header_error(cause))?;
        let levels = fields
            .heights
            .extract_if(.., |_| !options.is_3d)
            .map(|height| Watched::new(height.field))
            .collect();
        Ok(Self {
            table,
            fields,
            frames,
            levels,
            has_first_row,
            has_numeric_labels: None,
            totals: None,
        })
    }

    /// Reads the frame, unless its text is that of the last row.
    fn read_frame(&mut self, row: &mut Row) -> Result<(), Failure> {
        let (table, Some((own, rivals))) = (&mut self.table, self.frames.split_first_mut()) else {
            return Ok(());
        };
        let (is_first, before) = (own.last.is_none(), row.frame);
        if own.last.as_deref() != Some(table.record.field(own.field.position)) {
            let text = own.last.insert(Table::text(table, own.field)?.into());
            row.frame = match text.parse() {
                Ok(whole) => FrameNumber::Whole(whole),
                Err(_) => FrameNumber::of(table.number(own.field)?),
            };
        }
        for rival in rivals {
            if rival.changes(table) != (!is_first && row.frame != before) {
                let [own, rival] =
                    [own.field, rival.field].map(|field| &table.names()[field.position].text);
                let cause = format!(
                    "{own} and {rival} disagree on whether a frame starts here; choose one with --columns"
                );
                return Err(Table::error(table, cause));
            }
        }
        Ok(())
    }

    /// Looks for rows of totals at the end, which would otherwise be read as more bodies.
    fn watch_for_totals(&mut self) {
        let label = self.table.record.field(self.fields.id.map_or(0, |id| id.position));
        let is_among = |words: &[&str]| {
            words.iter().any(|word| label.trim_end_matches(':').eq_ignore_ascii_case(word))
        };
        let is_number = looks_numeric(label);
        if !is_number
            && self.has_numeric_labels.is_some_and(|are_numbers| {
                is_among(&TOTALS) || are_numbers && is_among(&STATISTICS)
            })
        {
            let refusal = || {
                self.table
                    .error(format_args!("{} looks like a row of totals; remove it", quoted(label)))
            };
            self.totals = self.totals.take().or_else(|| Some(refusal()));
        } else {
            (self.totals, self.has_numeric_labels) =
                (None, Some(is_number && self.has_numeric_labels != Some(false)));
        }
    }
}

impl RowReader for TableRows {
    fn contents(&self) -> Contents {
        let framing = if self.frames.is_empty() { Framing::OneFrame } else { Framing::ByRow };
        Contents::new(self.table.record.file(), &self.fields, framing)
    }

    fn advance(&mut self, row: &mut Row) -> Result<bool, Failure> {
        if !(std::mem::take(&mut self.has_first_row) || self.table.next_row()?) {
            return self.totals.take().map_or(Ok(false), Err);
        }
        row.line = self.table.record.line();
        let is_empty = |field: Field| {
            field.position < self.table.record.len()
                && self.table.record.field(field.position).is_empty()
        };
        let coordinates = if self.fields.planar.len() == 4 { 4 } else { 2 };
        if self.fields.planar[..coordinates].iter().all(|measure| is_empty(measure.field)) {
            if self.frames.first().is_some_and(|frame| !is_empty(frame.field)) {
                self.read_frame(row)?;
            }
            row.planar[0] = f64::NAN;
            return Ok(true);
        }
        self.fields.read(&mut self.table, row)?;
        self.read_frame(row)?;
        if let Some(name) = self
            .levels
            .iter_mut()
            .find_map(|level| level.changes(&self.table).then_some(level.field.name))
        {
            return Err(self.table.error(format_args!(
                "{name} varies; give --3d to search in space, or --2d to ignore it"
            )));
        }
        if let Some(line) = self.table.record.frame_comment().filter(|_| self.frames.is_empty()) {
            let cause = "this comment seems to start another frame; give the rows a frame column, or remove the comment";
            return Err(Failure::at_line(self.table.record.file(), line, cause));
        }
        self.watch_for_totals();
        Ok(true)
    }
}

/// The name of a format of structures that is not read, if these lines are in it.
fn other_format(lines: &Lines) -> Option<&'static str> {
    /// The headings of a PDB file come before its atoms.
    const MOST_LINES: usize = 20_000;
    let has_numbers = |line: &str, first: usize| {
        (0..3).all(|axis| {
            line.get(first + 8 * axis..first + 8 * axis + 8)
                .is_some_and(|it| it.trim().parse::<f64>().is_ok() && it.contains('.'))
        })
    };
    let top = Vec::from_iter(lines.ahead().take(MOST_LINES));
    if top.iter().any(|line| {
        (line.starts_with("ATOM  ") || line.starts_with("HETATM")) && has_numbers(line, 30)
    }) {
        Some("a PDB file")
    } else if matches!(top[..], [_, count, atom, ..] if count.trim().parse::<usize>().is_ok() && has_numbers(atom, 20))
    {
        Some("a GROMACS .gro file")
    } else if top.iter().any(|line| line.trim_end().ends_with(" xlo xhi")) {
        Some("a LAMMPS data file")
    } else {
        top.iter().any(|line| line.trim_start().starts_with("_atom_site")).then_some("a CIF file")
    }
}
