//! Lines of words between spaces, as simulation programs write them.

use std::fmt::Display;
use std::ops::Range;
use std::str::FromStr;

use crate::bodies::fields::Cells;
use crate::failure::{Failure, quoted};
use crate::input::Lines;
use crate::table::Field;

pub struct Words {
    pub lines: Lines,
    /// The current line.
    pub line: String,
    places: Vec<Range<usize>>,
}

impl Words {
    pub fn new(lines: Lines) -> Self {
        Self { lines, line: String::new(), places: Vec::new() }
    }

    /// Moves to the next line, if there is one.
    pub fn next_line(&mut self) -> Result<bool, Failure> {
        let Some(line) = self.lines.next()? else { return Ok(false) };
        line.clone_into(&mut self.line);
        self.places.clear();
        let start = |word: &str| word.as_ptr().addr() - line.as_ptr().addr();
        self.places.extend(
            line.split_ascii_whitespace().map(|word| start(word)..start(word) + word.len()),
        );
        Ok(true)
    }

    /// Moves to the next line that is not empty, if there is one.
    pub fn advance(&mut self) -> Result<bool, Failure> {
        while self.next_line()? {
            if !self.places.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Empty if the line is too short.
    pub fn word(&self, position: usize) -> &str {
        self.places.get(position).map_or("", |place| &self.line[place.clone()])
    }

    /// The line's words, which must be `count` values.
    pub fn values<T: FromStr>(&self, count: usize, what: &str) -> Result<Vec<T>, Failure> {
        let values: Option<Vec<T>> = (0..self.len()).map(|at| self.word(at).parse().ok()).collect();
        let refusal = || {
            self.refusal(format_args!("expected {what}, but found {}", quoted(self.line.trim())))
        };
        values.filter(|values| values.len() == count).ok_or_else(refusal)
    }

    pub fn refusal(&self, cause: impl Display) -> Failure {
        self.lines.error(self.lines.number, cause)
    }
}

impl Cells for Words {
    #[inline]
    fn number(&mut self, field: Field) -> Result<f64, Failure> {
        let text = self.word(field.position);
        // Fortran writes the exponent of a double with a D.
        let value = text.parse().or_else(|_| text.replace(['D', 'd'], "e").parse());
        let refusal = || {
            self.refusal(format_args!(
                "{} is {}, which is not a finite number",
                field.name,
                quoted(text)
            ))
        };
        value.ok().filter(|value: &f64| value.is_finite()).ok_or_else(refusal)
    }

    fn text(&mut self, field: Field) -> Result<&str, Failure> {
        Ok(self.word(field.position))
    }

    fn error(&self, cause: String) -> Failure {
        self.refusal(cause)
    }
}
