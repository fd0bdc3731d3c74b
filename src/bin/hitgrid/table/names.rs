//! The columns that a command reads, and the names that files give them.

/// A column that a command reads.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// Its documented name.
    pub name: &'static str,
    /// Its other names, best first, in lower case and without punctuation.
    pub aliases: &'static [&'static str],
}

/// Where a [`Column`] is in one file.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: &'static str,
    pub position: usize,
}

impl Column {
    pub const MIN_X: Self = Self { name: "min_x", aliases: &["xmin"] };
    pub const MIN_Y: Self = Self { name: "min_y", aliases: &["ymin"] };
    pub const MAX_X: Self = Self { name: "max_x", aliases: &["xmax"] };
    pub const MAX_Y: Self = Self { name: "max_y", aliases: &["ymax"] };

    /// Finds the first of this column's names that is present, and returns every position that has
    /// it. A slash or an underscore is taken to start a unit only if no whole name matches, since `x/L` beside `x`
    /// is another quantity.
    pub fn positions(&self, names: &[Name]) -> Vec<usize> {
        let whole = self.positions_by(names, Name::whole);
        if whole.is_empty() { self.positions_by(names, Name::before_unit) } else { whole }
    }

    fn positions_by(&self, names: &[Name], key: fn(&Name) -> &str) -> Vec<usize> {
        self.each_name(names, key).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// The positions that have each of this column's names.
    fn each_name(
        &self,
        names: &[Name],
        key: fn(&Name) -> &str,
    ) -> impl Iterator<Item = Vec<usize>> {
        let all = std::iter::once(simplified(self.name))
            .chain(self.aliases.iter().map(|&alias| alias.into()));
        all.map(move |name| {
            (0..names.len())
                .filter(|&at| key(&names[at]) == name && !is_something_else(names, at))
                .collect()
        })
    }

    /// Finds a column that may be absent.
    pub fn find(&self, names: &[Name]) -> Result<Option<Field>, String> {
        match self.positions(names)[..] {
            [] => Ok(None),
            [position] => Ok(Some(Field { name: self.name, position })),
            [first, second, ..] => Err(format!(
                "columns {} and {} are both {}; choose one with --columns",
                first + 1,
                second + 1,
                self.name
            )),
        }
    }

    /// Every field that has one of this column's names.
    pub fn all(&self, names: &[Name]) -> impl Iterator<Item = Field> + use<> {
        let mut positions = Vec::from_iter(self.each_name(names, Name::whole).flatten());
        positions.extend(
            self.positions(names).into_iter().filter(|_| positions.is_empty()).collect::<Vec<_>>(),
        );
        let name = self.name;
        positions.into_iter().map(move |position| Field { name, position })
    }
}

/// Whether a name only looks like that of a length. Beside `g` and `b`, `r` is red. And R calls a first column of
/// row numbers `X`.
fn is_something_else(names: &[Name], at: usize) -> bool {
    let has = |key: &str| names.iter().any(|name| name.whole == key);
    match names[at].text.as_str() {
        "r" | "R" => has("g") && has("b"),
        "X" => {
            at == 0
                && !names.iter().any(|name| name.whole == "y" && name.text.starts_with('Y'))
                && names[1..].iter().any(|name| {
                    let twin = name.whole.replacen('x', "y", 1);
                    twin != name.whole && has(&twin) && (name.whole == "x" || !has("y"))
                })
        }
        _ => false,
    }
}

/// Columns that together describe a row.
pub type Layout = &'static [Column];

/// What a command looks for in a file.
#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// A header must have exactly one of these.
    pub layouts: &'a [Layout],
    /// Layouts to try if the header has none of `layouts`.
    pub fallbacks: &'a [Layout],
    /// The user's names for the columns, in place of a header's.
    pub names: Option<&'a [Name]>,
    /// What to add to the message for a file without such a header.
    pub advice: &'a str,
}

impl Request<'_> {
    /// The best layouts that have all of their columns among these names.
    pub fn layouts_in(&self, names: &[Name]) -> Vec<Layout> {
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

    /// The one layout that these names have.
    pub fn layout_in(&self, names: &[Name]) -> Result<Layout, String> {
        match self.layouts_in(names)[..] {
            [layout] => Ok(layout),
            [] => Err(self.lack(&self.closest(names).1)),
            ref several => {
                let both =
                    Vec::from_iter(several.iter().map(|layout| listed(*layout, ","))).join(" and ");
                Err(format!("the header has both {both}; choose one set with --columns"))
            }
        }
    }

    /// Of the layout that has the most columns among these names: their number, and the others.
    pub fn closest(&self, names: &[Name]) -> (usize, Vec<&'static Column>) {
        let split = |layout: &Layout| {
            let missing =
                Vec::from_iter(layout.iter().filter(|column| column.positions(names).is_empty()));
            (layout.len() - missing.len(), missing)
        };
        self.layouts.iter().rev().map(split).max_by_key(|(found, _)| *found).unwrap_or_default()
    }

    pub fn lack(&self, missing: &[&Column]) -> String {
        let (source, missing) = (
            if self.names.is_some() { "--columns" } else { "the header" },
            listed(missing.iter().copied(), " or "),
        );
        format!("{source} has no {missing} column; {}{}", self.expectation(), self.advice)
    }

    pub fn expectation(&self) -> String {
        let layouts: Vec<_> = self.layouts.iter().map(|layout| listed(*layout, ",")).collect();
        format!("expected the columns {}", layouts.join(" or "))
    }
}

pub fn listed<'a>(columns: impl IntoIterator<Item = &'a Column>, between: &str) -> String {
    columns.into_iter().map(|column| column.name).collect::<Vec<_>>().join(between)
}

/// The units that may follow an underscore, as in `z_um`. Others have more meanings there, as in `x_sigma`.
const SUFFIXED_UNITS: &str = "nm um µm μm mm cm m km px ns us ms s sec";

/// A column's name in a file.
#[derive(Clone, Debug, Default)]
pub struct Name {
    pub text: String,
    /// Empty if none is given.
    pub unit: String,
    whole: String,
    before_unit: String,
}

impl Name {
    pub fn new(text: &str) -> Self {
        let mut parts = text.split(['(', '[']).skip_while(|part| part.is_empty());
        let (name, in_brackets) = (parts.next().unwrap_or_default(), parts.next());
        let suffixed = name
            .rsplit_once('_')
            .filter(|(_, unit)| SUFFIXED_UNITS.split(' ').any(|known| known == *unit));
        let (before_unit, unit) = name.split_once('/').or(suffixed).unwrap_or((name, ""));
        Self {
            text: text.to_owned(),
            unit: without_brackets(in_brackets.unwrap_or(unit)).to_owned(),
            whole: simplified(name),
            before_unit: simplified(before_unit),
        }
    }

    fn whole(&self) -> &str {
        &self.whole
    }

    fn before_unit(&self) -> &str {
        &self.before_unit
    }
}

/// A name without case or punctuation: `Min X` gives `minx`.
fn simplified(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub fn without_brackets(unit: &str) -> &str {
    unit.trim_matches(['(', '[', ']', ')', ' '])
}
