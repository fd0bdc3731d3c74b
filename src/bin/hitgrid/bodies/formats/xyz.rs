//! XYZ files, whose frames each have a count, a comment and a line for each atom. In extended XYZ, the
//! comment gives the cell and the columns.

use std::array::from_fn;

use super::words::Words;
use super::{Contents, Framing, Row, RowReader};
use crate::bodies::cell::Cell;
use crate::bodies::fields::Fields;
use crate::bodies::frames::FrameNumber;
use crate::bodies::options::Options;
use crate::bodies::schema::POSITION_NAMES;
use crate::failure::{Failure, quoted};
use crate::input::{Input, Lines};
use crate::table::{MAX_COLUMNS, Name, is_header, looks_numeric};

/// Programs write every number with as many decimals. People write fewer, and leave out the last line end.
const LEAST_FIXED_DECIMALS: usize = 4;
const PLAIN_PROPERTIES: &str = "species:S:1:pos:R:3";

/// A table may have a count above it too, but then its second line is its header or its first row.
pub fn is_xyz(input: &Input, lines: &Lines, options: &Options) -> bool {
    let mut top = lines.ahead().skip_while(|line| line.trim().is_empty());
    let [count, comment, atom] = from_fn(|_| top.next().unwrap_or_default());
    let words = |line: &str| line.split_ascii_whitespace().count();
    let is_row =
        words(comment) == words(atom) && comment.split_ascii_whitespace().all(looks_numeric);
    let is_named = input.has_extension("xyz")
        || input.has_extension("extxyz")
        || value_of("properties", comment).is_some();
    let is_table =
        is_row || words(atom) < 3 || options.with_request(|request| is_header(comment, request));
    count.trim().parse::<usize>().is_ok() && (is_named || !is_table)
}

/// The value of `key=value` in a comment, without its quotes or brackets. Case does not matter in the key.
fn value_of<'a>(key: &str, mut comment: &'a str) -> Option<&'a str> {
    while let Some((before, after)) = comment.split_once('=') {
        // ASE writes an empty text as `key=`, with the next key after the space.
        let is_empty = after.starts_with(' ')
            && after
                .split_whitespace()
                .next()
                .is_some_and(|word| word.split('"').next().is_some_and(|bare| bare.contains('=')));
        let after = if is_empty { after } else { after.trim_start() };
        let closing = [("\"", "\""), ("'", "'"), ("[[", "]]"), ("[", "]"), ("{", "}")]
            .into_iter()
            .find(|(opening, _)| after.starts_with(opening));
        let (value, rest) = match closing {
            Some((opening, closing)) => {
                let inside = &after[opening.len()..];
                let end = inside
                    .match_indices(closing)
                    .map(|(at, _)| at)
                    .find(|&at| !inside[..at].ends_with('\\'));
                inside.split_at(end.unwrap_or(inside.len()))
            }
            None => after.split_once([' ', '\t']).unwrap_or((after, "")),
        };
        if before
            .split_whitespace()
            .next_back()
            .is_some_and(|own| own.trim_matches('"').eq_ignore_ascii_case(key))
        {
            return Some(value);
        }
        comment = rest;
    }
    None
}

/// The items of an array, if there are `N` that parse.
fn items<const N: usize, T>(value: &str, parse: impl Fn(&str) -> Option<T>) -> Option<[T; N]> {
    let words = value.split([' ', '\t', ',', '[', ']']).filter(|word| !word.is_empty());
    words.map(parse).collect::<Option<Vec<T>>>()?.try_into().ok()
}

fn cell_of(comment: &str) -> Result<Cell, String> {
    let Some(lattice) = value_of("lattice", comment) else {
        let is_periodic = value_of("pbc", comment).is_some_and(|pbc| pbc.contains(['T', 't', '1']));
        return if is_periodic {
            Err("pbc is true, but there is no Lattice; give --wrap, or --wrap none".into())
        } else {
            Ok(Cell::default())
        };
    };
    let numbers: [f64; 9] = items(lattice, |word| word.parse().ok()).ok_or_else(|| {
        format!("expected nine numbers in Lattice, but found {}", quoted(lattice))
    })?;
    let flag = |word: &str| match word.to_lowercase().as_str() {
        "t" | "true" | "1" => Some(true),
        "f" | "false" | "0" => Some(false),
        _ => None,
    };
    let pbc = value_of("pbc", comment).unwrap_or("T");
    let periodic = items(pbc, flag).or(flag(pbc).map(|all| [all; 3]));
    let periodic = periodic
        .ok_or_else(|| format!("expected three of T and F in pbc, but found {}", quoted(pbc)))?;
    Cell::new([0.0; 3], from_fn(|vector| from_fn(|axis| numbers[3 * vector + axis])), periodic)
        .map_err(|error| error.to_string())
}

/// The name of each column. `Properties` lists a name, a type and a number of columns for each property.
fn names_of(properties: &str) -> Option<Vec<Name>> {
    let (parts, mut names) = (Vec::from_iter(properties.split(':')), Vec::new());
    for property in parts.chunks(3) {
        let &[name, _, count] = property else { return None };
        match (
            name.to_lowercase().as_str(),
            count.parse().ok().filter(|&count| count <= MAX_COLUMNS - names.len())?,
        ) {
            (name, count @ 2..=3) if POSITION_NAMES.contains(&name) => {
                names.extend(["x", "y", "z"][..count].iter().map(|axis| Name::new(axis)))
            }
            // `Z` is the atomic number.
            (name, 1) if name != "z" => names.push(Name::new(name)),
            (_, count) => names.resize(names.len() + count, Name::default()),
        }
    }
    Some(names)
}

/// What a frame's first two lines say.
struct Heading {
    count: usize,
    line: u64,
    cell: Cell,
    fields: Fields,
    width: usize,
    /// In plain XYZ, an atom may have more columns than are named.
    has_exact_width: bool,
}

impl Heading {
    fn read(words: &mut Words, options: &Options) -> Result<Self, Failure> {
        let (count, line) =
            (words.values(1, "the number of atoms of a frame")?[0], words.lines.number);
        if !words.next_line()? {
            return Err(words.refusal("the file ends before this frame's comment line"));
        }
        let properties = value_of("properties", &words.line);
        let has_exact_width = properties.is_some() || options.names().is_some();
        let names = options.names().or_else(|| names_of(properties.unwrap_or(PLAIN_PROPERTIES)));
        let names = names.ok_or_else(|| {
            words.refusal("expected name:type:columns for each of the Properties")
        })?;
        let fields = Fields::of(&names, options).map_err(|cause| words.refusal(cause))?;
        let cell = cell_of(&words.line).or_else(|cause| {
            if options.wrap.is_some() { Ok(Cell::default()) } else { Err(words.refusal(cause)) }
        })?;
        Ok(Self { count, line, cell, fields, width: names.len(), has_exact_width })
    }
}

pub struct Xyz {
    words: Words,
    options: Options,
    heading: Heading,
    frame: i64,
    /// The number of this frame's atoms so far.
    atoms: usize,
    /// The digits after the point in the last atom's last number.
    last_decimals: usize,
}

impl Xyz {
    pub fn open(lines: Lines, options: &Options) -> Result<Self, Failure> {
        let mut words = Words::new(lines);
        words.advance()?;
        let heading = Heading::read(&mut words, options)?;
        Ok(Self { words, options: options.clone(), heading, frame: 0, atoms: 0, last_decimals: 0 })
    }
}

impl RowReader for Xyz {
    fn contents(&self) -> Contents {
        Contents::new(&self.words.lines.name, &self.heading.fields, Framing::Whole)
    }

    fn advance(&mut self, row: &mut Row) -> Result<bool, Failure> {
        while self.atoms == self.heading.count {
            if !self.words.advance()? {
                return Ok(false);
            }
            let contents = self.contents();
            self.heading = Heading::read(&mut self.words, &self.options)?;
            (self.frame, self.atoms) = (self.frame + 1, 0);
            if self.contents() != contents {
                return Err(self.words.refusal(
                    "this frame has other columns for its positions, sizes or ids than the first",
                ));
            }
        }
        let Self {
            words,
            heading: Heading { count, line, fields, width, has_exact_width, .. },
            frame,
            atoms,
            last_decimals,
            ..
        } = self;
        if !words.advance()? || words.len() == 1 {
            return Err(words.lines.error(
                *line,
                format_args!("frame {frame} should have {count} atoms, but has {atoms}"),
            ));
        }
        if words.len() < *width || *has_exact_width && words.len() > *width {
            let cause = format_args!(
                "expected {width} fields, but this atom has {}; for others, give --columns",
                words.len()
            );
            return Err(words.refusal(cause));
        }
        let species = words.word(0);
        if !*has_exact_width
            && looks_numeric(species)
            && !species.parse::<u32>().is_ok_and(|kind| kind > 0 || words.len() > 4)
        {
            return Err(words.refusal(format_args!(
                "expected a species, but found {}; name the columns with --columns",
                quoted(species)
            )));
        }
        let decimals =
            words.word(words.len() - 1).rsplit_once('.').map_or(0, |(_, digits)| digits.len());
        if words.lines.was_cut_short()
            && decimals < *last_decimals
            && *last_decimals >= LEAST_FIXED_DECIMALS
        {
            return Err(words.refusal("the file ends in the middle of a line, and its last number seems cut short; if it is whole, add a line end"));
        }
        (*atoms, *last_decimals) = (*atoms + 1, decimals);
        (row.frame, row.line) = (FrameNumber::Whole(*frame), words.lines.number);
        fields.read(words, row).map(|()| true)
    }

    fn cell(&self) -> Cell {
        self.heading.cell
    }
}
