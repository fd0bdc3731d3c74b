//! The columns that a command reads, and the names that files give them.

/// A column that a command reads.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// Its documented name.
    pub name: &'static str,
    /// Its other names, best first, in lower case and without punctuation.
    pub aliases: &'static [&'static str],
}

impl Column {
    pub const MIN_X: Self = Self { name: "min_x", aliases: &["xmin"] };
    pub const MIN_Y: Self = Self { name: "min_y", aliases: &["ymin"] };
    pub const MAX_X: Self = Self { name: "max_x", aliases: &["xmax"] };
    pub const MAX_Y: Self = Self { name: "max_y", aliases: &["ymax"] };

    /// Finds the first of this column's names that is present, and returns every position that has
    /// it. A slash is taken to start a unit only if no whole name matches, since `x/L` beside `x`
    /// is another quantity.
    pub fn positions(&self, names: &[Name]) -> Vec<usize> {
        let whole = self.positions_by(names, Name::whole);
        if whole.is_empty() { self.positions_by(names, Name::before_slash) } else { whole }
    }

    fn positions_by(&self, names: &[Name], key: fn(&Name) -> &str) -> Vec<usize> {
        let own = simplified(self.name);
        let named = |name: &str| (0..names.len()).filter(|&at| key(&names[at]) == name).collect();
        let all = std::iter::once(own.as_str()).chain(self.aliases.iter().copied());
        all.map(named).find(|found: &Vec<usize>| !found.is_empty()).unwrap_or_default()
    }
}

/// Columns that together describe a row.
pub type Layout<'a> = &'a [Column];

/// What a command looks for in a file.
#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// A header must have exactly one of these.
    pub layouts: &'a [Layout<'a>],
    /// Layouts to try if the header has none of `layouts`.
    pub fallbacks: &'a [Layout<'a>],
    /// The user's names for the columns, in place of a header's.
    pub names: Option<&'a [Name]>,
    /// What to add to the message for a file without such a header.
    pub advice: &'a str,
}

impl<'a> Request<'a> {
    /// The best layouts that have all of their columns among these names.
    pub fn layouts_in(&self, names: &[Name]) -> Vec<Layout<'a>> {
        let whole = |column: &Column| !column.positions_by(names, Name::whole).is_empty();
        let any = |column: &Column| !column.positions(names).is_empty();
        let tests: [&dyn Fn(&Column) -> bool; 2] = [&whole, &any];
        let ranks = tests.into_iter().flat_map(|has| {
            [self.layouts, self.fallbacks].map(|layouts| -> Vec<_> {
                layouts.iter().copied().filter(|layout| layout.iter().all(has)).collect()
            })
        });
        ranks.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
    }

    pub fn expectation(&self) -> String {
        let layouts: Vec<_> = self.layouts.iter().map(|layout| listed(*layout, ",")).collect();
        format!("expected the columns {}", layouts.join(" or "))
    }
}

pub fn listed<'a>(columns: impl IntoIterator<Item = &'a Column>, between: &str) -> String {
    columns.into_iter().map(|column| column.name).collect::<Vec<_>>().join(between)
}

/// A column's name in a file.
#[derive(Clone, Debug, Default)]
pub struct Name {
    pub text: String,
    /// Empty if none is given.
    pub unit: String,
    whole: String,
    before_slash: String,
}

impl Name {
    pub fn new(text: &str) -> Self {
        let mut parts = text.split(['(', '[']).skip_while(|part| part.is_empty());
        let (name, in_brackets) = (parts.next().unwrap_or_default(), parts.next());
        let (before_slash, after_slash) = name.split_once('/').unwrap_or((name, ""));
        Self {
            text: text.to_owned(),
            unit: without_brackets(in_brackets.unwrap_or(after_slash)).to_owned(),
            whole: simplified(name),
            before_slash: simplified(before_slash),
        }
    }

    fn whole(&self) -> &str {
        &self.whole
    }

    fn before_slash(&self) -> &str {
        &self.before_slash
    }
}

/// A name without case or punctuation: `Min X` gives `minx`.
fn simplified(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub fn without_brackets(unit: &str) -> &str {
    unit.trim_matches(['(', '[', ']', ')', ' '])
}

/// Whether a field is a unit of length. If any word counted as a unit, a first row of bad values
/// would be skipped silently.
pub fn is_length_unit(field: &str) -> bool {
    const UNITS: &str = "m km dm cm mm um µm μm nm pm å angstrom micron px pix pixel in inch \
                         ft feet mi deg degree ° au a.u. pc kpc mpc sigma σ";
    let lower = field.to_lowercase();
    let singular = lower.strip_suffix('s').unwrap_or(&lower);
    let in_brackets = field.starts_with(['(', '['])
        && field.ends_with([')', ']'])
        && !field.contains(char::is_numeric);
    in_brackets
        || UNITS.split(' ').any(|unit| unit == singular || lower.strip_suffix("es") == Some(unit))
        || singular.ends_with("meter")
        || singular.ends_with("metre")
}
