//! Printing pairs as CSV.

use std::io::{self, Write};

use crate::bodies::{Description, Frame, Recording};
use crate::failure::{Failure, note};
use crate::output::Stdout;
use crate::search::{FoundPair, Visitor};

#[derive(Default)]
pub struct Printer {
    has_frames: bool,
    with_contacts: bool,
    out: Stdout,
    frames: usize,
    rows: usize,
    unplaced: usize,
    pairs: usize,
}

impl Visitor for Printer {
    fn visit<P: FoundPair>(
        &mut self,
        recording: &Recording,
        frame: &Frame,
        pairs: &[P],
    ) -> Result<(), Failure> {
        (self.frames, self.rows, self.pairs) =
            (self.frames + 1, self.rows + frame.len(), self.pairs + pairs.len());
        let start = if self.has_frames { format!("{},", frame.number) } else { String::new() };
        let (out, ids, cutoff) = (
            &mut self.out,
            recording.ids(frame),
            recording.description.options.within.unwrap_or_default(),
        );
        let mut row = |pair: &P| -> io::Result<()> {
            let [a, b] = pair.bodies().map(|body| ids[body.get()]);
            out.write_all(start.as_bytes())?;
            recording.id_labels.write(a, out)?;
            out.write_all(b",")?;
            recording.id_labels.write(b, out)?;
            if self.with_contacts {
                pair.write_contact(cutoff, out)?;
            }
            out.write_all(b"\n")
        };
        sorted_order(pairs, frame.len()).try_for_each(|at| row(&pairs[at])).map_err(Failure::stdout)
    }
}

impl Printer {
    /// Creates a printer and writes the header row.
    pub fn new(description: &Description, with_contacts: bool) -> Result<Self, Failure> {
        let mut printer =
            Self { has_frames: description.has_frames(), with_contacts, ..Self::default() };
        let frame = if printer.has_frames { "frame," } else { "" };
        let contact = match (with_contacts, description.space.is_3d) {
            (false, _) => "",
            (true, false) => ",normal_x,normal_y,depth",
            (true, true) => ",normal_x,normal_y,normal_z,depth",
        };
        writeln!(printer.out, "{frame}a,b{contact}").map_err(Failure::stdout)?;
        Ok(printer)
    }

    pub fn count_unplaced(&mut self, recording: &Recording) {
        self.unplaced += recording.unplaced;
    }

    /// Prints what is still held, and the summary.
    pub fn finish(self) -> Result<(), Failure> {
        let Self { has_frames, out, frames, rows, unplaced, pairs, .. } = self;
        out.finish()?;
        let read = if has_frames {
            format!("frames: {frames}, rows: {rows}")
        } else {
            format!("bodies: {rows}")
        };
        let skipped = if unplaced > 0 {
            format!(", rows without a position: {unplaced}")
        } else {
            String::new()
        };
        note(format_args!("{read}, pairs: {pairs}{skipped}"));
        Ok(())
    }
}

/// The indices of the pairs, sorted by (a, b). That is also the order of their ids, since a frame's
/// bodies are sorted by id.
///
/// This is a counting sort by `a`, then a comparison sort by `b` within each run. Sorting indices
/// takes a fifth of the memory of a sorted copy.
fn sorted_order(pairs: &[impl FoundPair], bodies: usize) -> impl Iterator<Item = usize> {
    let mut next = vec![0u32; bodies];
    pairs.iter().for_each(|pair| next[pair.bodies()[0]] += 1);
    let mut start = 0;
    next.iter_mut().for_each(|count| start += std::mem::replace(count, start));
    let mut order = vec![0u32; pairs.len()];
    for (at, [a, _]) in (0..).zip(pairs.iter().map(FoundPair::bodies)) {
        order[next[a] as usize] = at;
        next[a] += 1;
    }
    let pair = |at: &u32| pairs[*at as usize].bodies();
    for partners in order.chunk_by_mut(|first, second| pair(first)[0] == pair(second)[0]) {
        partners.sort_unstable_by_key(|at| pair(at)[1]);
    }
    order.into_iter().map(|at| at as usize)
}
