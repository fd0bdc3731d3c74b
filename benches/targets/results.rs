//! What was measured, as Markdown. The verdict on each target goes to standard error.

use std::path::Path;
use std::{fs, io};

use hitgrid::SimdLevel;

use crate::figures::milliseconds;
use crate::peers::Peer;
use crate::race::{Time, fastest};
use crate::{Options, machine};

const BEGIN: &str = "<!-- figures:begin -->";
const END: &str = "<!-- figures:end -->";

/// The comparisons that docs/performance.md shows beside the programs.
const IN_THE_MANUAL: [&str; 9] = [
    "`World` against rapier",
    "The horde against rapier",
    "Single queries against the faster tree",
    "A batch after every body has moved",
    "Rays among full tiles",
    "The melt's forces",
    "Memory for each circle",
    "Points: memory for each, in 3D",
    "A tracker's memory for each grain",
];

/// The least that counts, and the aim.
#[derive(Clone, Copy)]
pub enum Target {
    /// Our side is this many times as fast as the other.
    Faster(f64, f64),
    /// Our side takes at most this many times as long as the other.
    Within(f64, f64),
}

/// The times of all contenders on one workload.
pub struct Heat {
    pub label: String,
    pub times: Vec<Time>,
}

impl Heat {
    /// What stands in place of the time of a contender that did not run.
    pub fn absence_of(&self, name: &str) -> String {
        let peer = Peer::ALL.into_iter().find(|peer| peer.name() == name);
        let reason = peer.and_then(|peer| peer.reason_not_to_run(self.label.parse().ok()?));
        reason.map_or("not run".into(), |reason| format!("{reason}, not run"))
    }
}

/// A whole step of a program, with hitgrid and with the fastest alternative.
pub struct Program {
    pub label: String,
    pub ours: Time,
    pub other: Time,
}

impl Program {
    /// How many times as fast hitgrid is. Below 1, it loses.
    pub fn lead(&self) -> f64 {
        self.other.ms / self.ours.ms
    }

    pub fn verdict(&self) -> String {
        match self.lead() {
            lead if lead >= 1.0 => format!("{lead:.1}× as fast"),
            lead => format!("{:.1}× as slow", lead.recip()),
        }
    }
}

#[derive(Default)]
pub struct Results {
    pub programs: Vec<Program>,
    pub scenes: Vec<Heat>,
    pub sizes: Vec<Heat>,
    pub workloads: Vec<Heat>,
    /// Rows of the table of comparisons, with the name of the group that each belongs to.
    comparisons: Vec<(&'static str, String)>,
}

impl Results {
    /// Adds a row to the README's chart.
    pub fn program(&mut self, label: String, ours: Time, other: Time) {
        self.programs.push(Program { label, ours, other });
    }

    pub fn compare(
        &mut self,
        name: &'static str,
        case: &str,
        ours: Time,
        other: Time,
        target: Target,
    ) {
        let (ratio, unit) = match target {
            Target::Faster(..) => (other.ms / ours.ms, "× as fast"),
            Target::Within(..) => (ours.ms / other.ms, "× as long"),
        };
        let side = |time: Time| format!("{} {}", time.name, milliseconds(time.ms));
        self.judge(name, case, &format!("{}, {}", side(ours), side(other)), (ratio, unit), target);
    }

    pub fn judge(
        &mut self,
        name: &'static str,
        case: &str,
        times: &str,
        (figure, unit): (f64, &str),
        target: Target,
    ) {
        let (sign, least, aim, meets): (_, _, _, fn(&f64, &f64) -> bool) = match target {
            Target::Faster(least, aim) => ("≥", least, aim, f64::ge),
            Target::Within(least, aim) => ("≤", least, aim, f64::le),
        };
        let verdict = match (meets(&figure, &least), meets(&figure, &aim)) {
            (false, _) => "MISSED",
            (true, true) if aim != least => "aim met",
            (true, _) => "met",
        };
        let aim = if aim == least { String::new() } else { format!(" (aim {aim})") };
        let row = format!("{case} | {times} | {figure:.2}{unit}");
        eprintln!("{name} | {row} | {sign} {least}{aim} | {verdict}");
        self.comparisons.push((name, row));
    }

    /// Everything that was measured.
    pub fn markdown(&self, options: &Options) -> String {
        conditions(options)
            + &heats("Milliseconds a frame by scene", "Scene", &self.scenes)
            + &heats("Milliseconds a frame by size", "Bodies", &self.sizes)
            + &heats("Milliseconds a frame by workload, on `uniform`", "Bodies", &self.workloads)
            + &self.comparisons("Comparisons", |_| true)
    }

    /// What docs/performance.md shows.
    pub fn summary(&self, options: &Options) -> String {
        let mut text = conditions(options) + "\n### Whole steps\n\n";
        text += "| Program | hitgrid, ms | The fastest alternative | Its ms | hitgrid is |\n|---|---:|---|---:|---:|\n";
        for program @ Program { label, ours, other } in &self.programs {
            let [ours, theirs] = [ours.ms, other.ms].map(milliseconds);
            text += &format!(
                "| {label} | {ours} | {} | {theirs} | {} |\n",
                other.name,
                program.verdict()
            );
        }
        text + &heats("Milliseconds a frame by strategy and scene", "Scene", &self.scenes)
            + &self.comparisons("Parts of a step, and memory", |name| IN_THE_MANUAL.contains(&name))
    }

    fn comparisons(&self, title: &str, is_shown: fn(&str) -> bool) -> String {
        if self.comparisons.is_empty() {
            return String::new();
        }
        let mut text =
            format!("\n### {title}\n\nEach result is the first side against the second.\n\n");
        text += "| Comparison | Case | Milliseconds | Result |\n|---|---|---|---:|\n";
        let mut rows: Vec<_> = self.comparisons.iter().filter(|(name, _)| is_shown(name)).collect();
        rows.sort_by_key(|(name, _)| self.comparisons.iter().position(|(first, _)| first == name));
        for group in rows.chunk_by(|a, b| a.0 == b.0) {
            for (at, (name, row)) in group.iter().enumerate() {
                text += &format!("| {} | {row} |\n", if at == 0 { name } else { "" });
            }
        }
        text
    }
}

fn conditions(options: &Options) -> String {
    let mut text = format!("Measured on {}, with {}.\n", machine::describe(), SimdLevel::best());
    if options.shrink > 1 || cfg!(debug_assertions) {
        text += "\n**A trial run, with reduced sizes or a debug build.**\n";
    }
    text
}

fn heats(title: &str, first_column: &str, heats: &[Heat]) -> String {
    let Some(fullest) = heats.iter().max_by_key(|heat| heat.times.len()) else {
        return String::new();
    };
    let names: Vec<&str> = fullest.times.iter().map(|time| time.name).collect();
    let (heading, rule) = (names.join(" | "), "---:|".repeat(names.len()));
    let mut text = format!("\n### {title}\n\n| {first_column} | {heading} |\n|---|{rule}\n");
    for heat in heats {
        let cell = |name| {
            fastest(&heat.times, &[name])
                .map_or_else(|| heat.absence_of(name), |time| milliseconds(time.ms))
        };
        let cells: Vec<String> = names.iter().copied().map(cell).collect();
        text += &format!("| {} | {} |\n", heat.label, cells.join(" | "));
    }
    text
}

/// Replaces what lies between the markers of a page.
pub fn replace_figures(page: &Path, figures: &str) -> io::Result<()> {
    let blame = |cause: String| io::Error::other(format!("{}: {cause}", page.display()));
    let text = fs::read_to_string(page).map_err(|error| blame(error.to_string()))?;
    let (before, after) = text
        .split_once(BEGIN)
        .and_then(|(before, rest)| Some((before, rest.split_once(END)?.1)))
        .ok_or_else(|| blame(format!("no block from {BEGIN} to {END}")))?;
    fs::write(page, format!("{before}{BEGIN}\n{figures}{END}{after}"))
}
