//! Deciding which frame each row is in.

use rayon::slice::ParallelSliceMut;

use super::labels::{Key, LabelColumn};
use super::schema::{FRAME, TIME};
use crate::failure::{Failure, quoted, warn};
use crate::table::{Field, Numbers, Table};

/// The source of a file's frame numbers, with the frame of each row read so far.
pub enum Frames {
    Absent,
    /// A dump's `ITEM: TIMESTEP`.
    Steps(LabelColumn),
    Column(Field, LabelColumn),
    /// A time column, which gives the frame only if ids repeat. Until that is known, an error in it
    /// is held back, and its numbers do not count as evidence for the file's decimal mark.
    Time {
        name: String,
        read: Result<(Field, LabelColumn), Failure>,
    },
}

impl Frames {
    pub fn of(table: &Table) -> Result<Self, Failure> {
        if table.dump.is_some() {
            return Ok(Self::Steps(LabelColumn::default()));
        }
        if let Some(field) = table.find(&FRAME)? {
            return Ok(Self::Column(field, LabelColumn::default()));
        }
        Ok(table.find(&TIME).transpose().map_or(Self::Absent, |field| Self::Time {
            name: field.as_ref().map_or(TIME.name, |&field| &table.name(field).text).to_owned(),
            read: field.map(|field| (field, LabelColumn::default())),
        }))
    }

    /// Adds the frame of the table's current row.
    pub fn push(&mut self, table: &mut Table) -> Result<(), Failure> {
        match self {
            Self::Absent | Self::Time { read: Err(_), .. } => Ok(()),
            Self::Steps(labels) => {
                let step = table.dump.as_ref().map_or(0, |dump| dump.step);
                labels.push(itoa::Buffer::new().format(step)).map_err(|cause| table.error(cause))
            }
            Self::Column(field, labels) => push_number(table, *field, labels, Table::number),
            Self::Time { read, .. } => {
                let parse = |table: &mut Table, field| {
                    table.finite(field, Numbers::parse_alone(table.text(field)?))
                };
                if let Ok((field, labels)) = read
                    && let Err(failure) = push_number(table, *field, labels, parse)
                {
                    *read = Err(failure);
                }
                Ok(())
            }
        }
    }

    /// The frame of each row, if the file is a recording.
    pub fn finish(self, file: &str, ids: Option<&[Key]>) -> Result<Option<LabelColumn>, Failure> {
        match self {
            Self::Absent => Ok(None),
            Self::Steps(labels) | Self::Column(_, labels) => Ok(Some(labels)),
            Self::Time { read, .. } if ids.is_some_and(has_repeats) => Ok(Some(read?.1)),
            Self::Time { name, .. } => {
                let (name, why) = (
                    quoted(&name),
                    if ids.is_some() { "no id repeats" } else { "there are no ids" },
                );
                warn(format_args!(
                    "{file}: the column {name} is ignored, since {why}, and all rows are one frame; \
                     to make it the frame, call it frame in the header or with --columns"
                ));
                Ok(None)
            }
        }
    }
}

fn has_repeats(ids: &[Key]) -> bool {
    let mut sorted = ids.to_vec();
    sorted.par_sort_unstable();
    sorted.windows(2).any(|pair| pair[0] == pair[1])
}

/// Gives each frame number one spelling, so that equal numbers are one frame. Integers are not
/// parsed as `f64`, which would merge timestamps in nanoseconds.
fn push_number(
    table: &mut Table,
    field: Field,
    labels: &mut LabelColumn,
    parse: impl FnOnce(&mut Table, Field) -> Result<f64, Failure>,
) -> Result<(), Failure> {
    let pushed = match table.text(field)?.parse::<i64>() {
        Ok(whole) => labels.push(itoa::Buffer::new().format(whole)),
        Err(_) => labels.push(&(parse(table, field)? + 0.0).to_string()),
    };
    pushed.map_err(|cause| table.error(cause))
}
