//! Warnings about parts of a file that are ignored.

use super::options::Options;
use super::schema::{self, DIAMETER, RADIUS, Z};
use crate::failure::{quoted, warn};
use crate::table::{Column, Name, Table};

/// Warns of unknown names in `--columns`, since they may be misspellings.
pub fn unknown_names(names: &[Name]) {
    for name in names.iter().filter(|name| !matches!(name.text.as_str(), "-" | "")) {
        if schema::all().all(|column| column.positions(std::slice::from_ref(name)).is_empty()) {
            warn(format_args!(
                "--columns: {} is not a known name, so its column is skipped",
                quoted(&name.text)
            ));
        }
    }
}

/// Call this only after the table has been read to its end.
pub fn unused_facts(table: &Table, options: &Options) {
    let warnings = [
        ignored_z(table, options),
        ignored_radius(table, options),
        mixed_units(table),
        periodic_box(table, options),
    ];
    for warning in warnings.into_iter().flatten() {
        warn(format_args!("{}: {warning}", table.record.file()));
    }
}

fn has(table: &Table, column: &Column) -> bool {
    !matches!(table.find(column), Ok(None))
}

fn ignored_z(table: &Table, options: &Options) -> Option<String> {
    (!options.is_3d && has(table, &Z)).then(|| {
        "z is ignored, so bodies at different heights may pair; to use it, give --3d with --within".into()
    })
}

fn ignored_radius(table: &Table, options: &Options) -> Option<String> {
    let column = [RADIUS, DIAMETER].into_iter().find(|column| has(table, column))?;
    options.radius.map(|_| format!("--radius replaces the file's {}", column.name))
}

fn mixed_units(table: &Table) -> Option<String> {
    let units = table.layout().into_iter().map(|field| (field.name, &table.name(field).unit));
    let mut given = units.filter(|(_, unit)| !unit.is_empty());
    let (name, unit) = given.next()?;
    let (other, other_unit) = given.find(|(_, other)| !other.eq_ignore_ascii_case(unit))?;
    let (unit, other_unit) = (quoted(unit), quoted(other_unit));
    Some(format!("{name} is in {unit} but {other} is in {other_unit}; units are not converted"))
}

fn periodic_box(table: &Table, options: &Options) -> Option<String> {
    let dump = table.dump.as_ref()?;
    let bounds = dump.bounds?;
    let periods: Vec<_> = (0..options.dimensions()).map(|axis| bounds.period(axis)).collect();
    periods.iter().flatten().next()?;
    if dump.has_irregular_period {
        let cause =
            "the periodic box is tilted or changes between steps, which --wrap cannot follow";
        return Some(format!("{cause}, so pairs across its sides may be wrong"));
    }
    let ranges = periods
        .iter()
        .map(|period| period.as_ref().map_or("-".into(), |it| format!("{}:{}", it.start, it.end)));
    let ranges = ranges.collect::<Vec<_>>().join(",");
    options.wrap.is_empty().then(|| {
        format!("the box is periodic; to pair bodies across its sides, give --wrap {ranges}")
    })
}
