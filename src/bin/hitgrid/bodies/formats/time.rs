//! Deciding whether a table's time column gives the frame, or a property of each body.

use crate::bodies::labels::LabelColumn;
use crate::bodies::schema::{ID, TIME};
use crate::failure::{Failure, quoted, warn};
use crate::table::{Numbers, Table};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Time {
    #[default]
    Undecided,
    Frame,
    Ignored,
}

/// The most rows that are read to decide.
const MOST_ROWS: usize = 1 << 24;

impl Time {
    /// Reads a table with a time column and no frame column, until an id repeats.
    pub fn of(mut table: Table) -> Result<Self, Failure> {
        let Some(time) = TIME.all(table.names()).next() else { return Ok(Self::Ignored) };
        let (id, name) = (table.find(&ID)?, quoted(&table.names()[time.position].text));
        let advice = "name the columns with --columns, with frame for it if it is the frame, or - if it is not";
        let (mut ids, mut rows, mut last) =
            (LabelColumn::default(), 0usize, None::<(String, Option<f64>)>);
        let (mut first_change, mut is_shared, mut rises) = (None, false, true);
        while rows < MOST_ROWS && table.next_row()? {
            let text = table.record.field(time.position);
            let value = Numbers::parse_alone(text);
            if text.is_empty() {
                continue;
            } else if let Some((last_text, last_value)) = last.replace((text.into(), value)) {
                let is_same = last_text == text || value.is_some() && value == last_value;
                first_change = first_change.or((!is_same).then(|| table.record.line()));
                is_shared |= is_same;
                rises &= is_same
                    || if value.is_some() {
                        value > last_value
                    } else {
                        last_value.is_none() && *text > *last_text
                    };
            }
            rows += 1;
            match id.map(|id| table.record.field(id.position)) {
                Some("") => {}
                Some(id) => ids.push(id).map_err(|cause| table.error(cause))?,
                None if first_change.is_some() => {
                    return Err(table.error(format_args!(
                        "the column {name} may be the frame, and there are no ids to tell; {advice}"
                    )));
                }
                None => {}
            }
            if rows.is_power_of_two() && ids.has_repeats() {
                return Ok(Self::Frame);
            }
        }
        match first_change {
            _ if ids.has_repeats() => return Ok(Self::Frame),
            Some(line) if is_shared && rises => {
                let cause = format_args!(
                    "the column {name} rises as a frame does, but no id repeats; {advice}"
                );
                return Err(Failure::at_line(table.record.file(), line, cause));
            }
            Some(_) => warn(format_args!(
                "{}: the column {name} is ignored, since no id repeats; {advice}",
                table.record.file()
            )),
            None => {}
        }
        Ok(Self::Ignored)
    }
}
