//! Parses numbers as spreadsheets write them, with a decimal point or comma and with thousands
//! separators. `1,234` is ambiguous alone, so the file's other numbers decide how it is read.

use crate::failure::quoted;

/// The evidence in one file that a mark, the point or the comma, is its decimal mark.
#[derive(Default)]
struct Evidence {
    /// Some number makes sense only with this as its decimal mark.
    is_decimal: bool,
    /// The first number in which it might separate thousands, and that number's line.
    first_ambiguous: Option<(u64, String)>,
}

/// Reads the numbers of one file. A single point or comma is taken as a decimal mark, and
/// `ambiguity` reports afterwards if the rest of the file does not support that.
#[derive(Default)]
pub struct Numbers {
    point: Evidence,
    comma: Evidence,
}

impl Numbers {
    #[inline]
    pub fn parse(&mut self, text: &str, line: u64) -> Option<f64> {
        match text.parse() {
            Ok(value) if self.point.is_decimal => Some(value),
            Ok(value) if !text.contains('.') => Some(value),
            _ => self.parse_local(text, line),
        }
    }

    /// Parses a number without counting it as evidence for its file's decimal mark.
    pub fn parse_alone(text: &str) -> Option<f64> {
        text.parse().ok().or_else(|| Self::default().parse_local(text, 0))
    }

    fn parse_local(&mut self, text: &str, line: u64) -> Option<f64> {
        let unsigned = text.strip_prefix(['-', '−', '+']).unwrap_or(text);
        let sign = if text.starts_with(['-', '−']) { "-" } else { "" };
        let (digits, exponent) =
            unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
        let last_mark = digits.chars().rfind(|c| matches!(c, '.' | ','));
        // A mark that comes twice separates thousands.
        let decimal = last_mark.filter(|&mark| digits.matches(mark).count() == 1);
        let (whole, fraction) =
            decimal.and_then(|mark| digits.split_once(mark)).unwrap_or((digits, ""));
        let plain = without_grouping(whole)?;
        let value = format!("{sign}{plain}.{fraction}{exponent}").parse().ok()?;

        if let Some(mark) = last_mark {
            let point_is_decimal = (mark == '.') == decimal.is_some();
            let evidence = if point_is_decimal { &mut self.point } else { &mut self.comma };
            if is_leading_group(whole) && fraction.len() == 3 && exponent.is_empty() {
                evidence.first_ambiguous.get_or_insert_with(|| (line, text.to_owned()));
            } else {
                evidence.is_decimal = true;
            }
        }
        Some(value)
    }

    /// The line of a number that could mean two things, and the error message for it. The answer is
    /// final only once all numbers are read.
    pub fn ambiguity(&self, separator: char) -> Option<(u64, String)> {
        let Self { point, comma } = self;
        // Spreadsheets separate with semicolons where the comma is decimal.
        let comma_is_usual =
            separator == ';' && !point.is_decimal && point.first_ambiguous.is_none();
        let (line, text) = match (&point.first_ambiguous, &comma.first_ambiguous) {
            (Some(number), _) if comma.is_decimal && !point.is_decimal => number,
            (_, Some(number)) if !comma.is_decimal && !comma_is_usual => number,
            _ => return None,
        };
        let (decimal, thousands) = (text.replace(',', "."), text.replace([',', '.'], ""));
        let cause = format!(
            "{} is ambiguous: it could be the fraction {decimal} or the whole number {thousands}; \
             save the file with decimal points and no thousands separators",
            quoted(text)
        );
        Some((*line, cause))
    }
}

/// A quick test for telling values from words.
pub fn looks_numeric(text: &str) -> bool {
    text.chars().all(|c| matches!(c, '0'..='9' | '.' | ',' | '+' | '-' | '−' | 'e' | 'E'))
        && text.contains(|c: char| c.is_ascii_digit())
}

fn is_leading_group(text: &str) -> bool {
    (1..=3).contains(&text.len()) && !text.starts_with('0')
}

/// The digits of a whole number, which may be in groups of three.
fn without_grouping(whole: &str) -> Option<String> {
    let Some(mark) = whole.chars().find(|c| !c.is_ascii_digit()) else {
        return Some(whole.to_owned());
    };
    let mut groups = whole.split(mark);
    let is_grouped = ".,'’ \u{A0}\u{2009}\u{202F}".contains(mark)
        && groups.next().is_some_and(is_leading_group)
        && groups.all(|group| group.len() == 3);
    is_grouped.then(|| whole.replace(mark, ""))
}
